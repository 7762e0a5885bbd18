// One sparse term with dense ones, in one pass over its entries. The dense terms' labels that the
// sparse one lacks are "free": flattened, they make the width of the factors' rows.
#include <algorithm>

#include <sparsor/binary.hpp>

#include "backend/index.hpp"
#include "dense/access.hpp"
#include "dense/reduce/folds.hpp"
#include "dense/views.hpp"
#include "einsum/dense.hpp"
#include "einsum/sparse.hpp"
#include "sparse/access.hpp"
#include "sparse/pattern/match.hpp"
#include "sparse/products.hpp"

namespace sparsor::detail {
namespace {

class MixedProduct {
 public:
  MixedProduct(const SparseTerm& sparse, const std::vector<DenseTerm>& dense,
               const LabelSet& needed, const Summation& summation)
      : summation_(summation),
        subscripts_(summation.subscripts),
        pattern_(pattern_of(sparse.tensor)),
        values_(sparse.tensor.values()),
        labels_(sparse.labels) {
    for (const DenseTerm& term : dense)
      free_ = concatenated({free_, among(term.labels, ~(set_of(labels_) | set_of(free_)))});
    free_ = concatenated({among(free_, needed), among(free_, ~needed)});
    const LabelSet free = set_of(free_);
    const bool stays_real = dense.size() == 1 && values_.dtype() == real_dtype(summation.dtype);
    if (!stays_real) values_ = astype(std::move(values_), summation.dtype);
    std::vector<Factor> factors;
    for (const DenseTerm& term : dense) {
      if (free.any() && (set_of(term.labels) & free).none()) {
        const ReadFactors scale =
            read_as(summation.dtype, pattern_, std::array{factor_of(term, {})});
        values_ = values_ * sddmm(scale.pattern, scale.factors);
      } else {
        factors.push_back(factor_of(term, free_));
      }
    }
    read_ = read_as(summation.dtype, pattern_, factors);
  }

  bool keeps_free_label(const LabelSet& needed) const { return (set_of(free_) & needed).any(); }
  /// True for a product like SpMV, where summing each entry's row first would only add a pass.
  bool only_scales() const { return free_.empty() && !read_.factors.empty(); }

  /// Every free label summed, on the sparse term's own pattern.
  SparseTerm sampled() const {
    return {make_sparse(pattern_, read_.factors.empty()
                                      ? values_
                                      : values_ * sddmm(read_.pattern, read_.factors)),
            labels_};
  }

  /// Dense over these labels of the sparse term and over the free ones.
  DenseTerm dense_over(const Labels& rows) const {
    const Labels labels = concatenated({rows, free_});
    const Tensor matrix =
        spmm(read_.pattern, values_, read_.factors, axes_of(rows, labels_), count_of(free_));
    return {reshaped(matrix, subscripts_.shape_of(labels)), labels};
  }

  /// Sparse over the needed labels of the sparse term, and full over the needed free ones.
  SparseTerm sparse_over(const LabelSet& needed) const {
    const Labels rows = among(labels_, needed);
    const Labels kept = among(free_, needed);
    const AxisList row_axes = axes_of(rows, labels_);
    const Grouping groups = group_by(*pattern_, row_axes);
    const Index count = groups.pattern->count;
    require_valid(summation_.call, subscripts_.shape_of(concatenated({rows, kept})));
    require_room_for_entries(summation_.call,
                             static_cast<double>(count) * subscripts_.size_of(set_of(kept)), 0);
    std::vector<Factor> shifted = read_.factors;
    for (Factor& factor : shifted) {
      for (int& axis : factor.axes) ++axis;
    }
    Tensor values =
        spmm(numbered_by_group(row_axes), reorder(values_, groups), shifted, {0}, count_of(free_));
    if (kept != free_) {
      values = fold_axes(
          Fold::sum, reshaped(values, {count, count_of(kept), count_of(free_) / count_of(kept)}),
          {2}, values.dtype());
    }
    const Coordinates places = unflatten(counting(values.size()), {count, count_of(kept)});
    return {make_sparse(
                make_pattern(side_by_side(of_entries(*groups.pattern, places.axes[0]),
                                          unflatten(places.axes[1], subscripts_.shape_of(kept)))),
                flattened(values)),
            concatenated({rows, kept})};
  }

 private:
  Index count_of(const Labels& labels) const { return subscripts_.count_of(labels); }

  Factor factor_of(const DenseTerm& term, const Labels& free) const {
    // In the order of memory, the axes of a transposed view merge without a copy.
    Labels rows = among(term.labels, set_of(labels_));
    std::ranges::sort(rows, {}, [&](int label) {
      return std::pair(-term.tensor.strides()[axes_of({label}, term.labels)[0]], label);
    });
    const Labels labels = concatenated({rows, free});
    const Tensor full =
        broadcasted(aligned(term, labels, subscripts_), subscripts_.shape_of(labels));
    return {reshaped(full, {count_of(rows), count_of(free)}), axes_of(rows, labels_)};
  }

  /// The pattern in the order of its groups, with each entry's group as a new first axis.
  PatternPtr numbered_by_group(const AxisList& axes) const {
    const Pattern& pattern = *read_.pattern;
    return pattern.cached_pattern<struct NumberedByGroup>(axes, [&] {
      const Grouping groups = group_by(*pattern_, axes);
      const Coordinates numbers{{groups.pattern->count},
                                pattern_->count,
                                {backend::ids_from_starts(group_starts(groups))}};
      return make_pattern(side_by_side(
          numbers, groups.order ? of_entries(pattern, *groups.order) : Coordinates(pattern)));
    });
  }

  const Summation& summation_;
  const Subscripts& subscripts_;
  PatternPtr pattern_;
  Tensor values_;
  Labels labels_, free_;
  ReadFactors read_;
};

}  // namespace

DenseTerm contract_to_dense(const SparseTerm& sparse, const std::vector<DenseTerm>& dense,
                            const LabelSet& needed, const Summation& summation) {
  const MixedProduct product(sparse, dense, needed, summation);
  if (product.keeps_free_label(needed) || product.only_scales())
    return summed(product.dense_over(among(sparse.labels, needed)), needed);
  const SparseTerm total = summed(product.sampled(), needed, summation);
  return {to_dense(total.tensor), total.labels};
}

SparseTerm contract_to_sparse(const SparseTerm& sparse, const std::vector<DenseTerm>& dense,
                              const LabelSet& needed, const Summation& summation) {
  const MixedProduct product(sparse, dense, needed, summation);
  return product.keeps_free_label(needed) ? product.sparse_over(needed)
                                          : summed(product.sampled(), needed, summation);
}

}  // namespace sparsor::detail
