// One sparse term with dense ones, in one pass over its entries. The dense terms' labels that the
// sparse one lacks are "free": flattened, they make the width of the factors' rows.
#include <sparsor/binary.hpp>

#include "backend/index.hpp"
#include "dense/access.hpp"
#include "dense/reduce/folds.hpp"
#include "dense/views.hpp"
#include "einsum/sparse.hpp"
#include "sparse/access.hpp"
#include "sparse/pattern/match.hpp"
#include "sparse/products.hpp"
#include "sparse/rearrange.hpp"

namespace sparsor::detail {
namespace {

class MixedProduct {
 public:
  MixedProduct(const SparseTerm& sparse, const std::vector<DenseTerm>& dense,
               const Subscripts& subscripts)
      : subscripts_(subscripts),
        pattern_(pattern_of(sparse.tensor)),
        values_(sparse.tensor.values()),
        labels_(sparse.labels) {
    const LabelSet free = labels_of_others(dense) & ~set_of(labels_);
    free_ = concatenated({among(subscripts.output, free),
                          among(axis_range(0, kLabelCount), free & ~set_of(subscripts.output))});
    for (const DenseTerm& term : dense) {
      if (free.any() && (set_of(term.labels) & free).none()) {
        values_ = values_ * sddmm(pattern_, std::array{factor_of(term, {})});
      } else {
        factors_.push_back(factor_of(term, free_));
      }
    }
  }

  bool keeps_free_label(const LabelSet& needed) const { return (set_of(free_) & needed).any(); }
  /// True for a product like SpMV, where summing each entry's row first would only add a pass.
  bool only_scales() const { return free_.empty() && !factors_.empty(); }

  /// Every free label summed, on the sparse term's own pattern.
  SparseTerm sampled() const {
    return {make_sparse(pattern_, factors_.empty() ? values_ : values_ * sddmm(pattern_, factors_)),
            labels_};
  }

  /// Dense over these labels of the sparse term and over the free ones.
  DenseTerm dense_over(const Labels& rows) const {
    const Labels labels = concatenated({rows, free_});
    const Tensor matrix =
        spmm(pattern_, values_, factors_, axes_of(rows, labels_), count_of(free_));
    return {reshaped(matrix, subscripts_.shape_of(labels)), labels};
  }

  /// Sparse over the needed labels of the sparse term, and full over the needed free ones.
  SparseTerm sparse_over(const LabelSet& needed) const {
    const Labels rows = among(labels_, needed);
    const Labels kept = among(free_, needed);
    const AxisList row_axes = axes_of(rows, labels_);
    const Grouping groups = group_by(*pattern_, row_axes);
    const Index count = groups.pattern->count;
    require_room_for_entries("sparse_einsum",
                             static_cast<double>(count) * subscripts_.size_of(set_of(kept)), 0);
    std::vector<Factor> shifted = factors_;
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
  Index count_of(const Labels& labels) const {
    return element_count("einsum", subscripts_.shape_of(labels));
  }

  Factor factor_of(const DenseTerm& term, const Labels& free) const {
    const Labels rows = among(term.labels, set_of(labels_));
    const Labels labels = concatenated({rows, free});
    const Tensor full =
        broadcasted(aligned(term, labels, subscripts_), subscripts_.shape_of(labels));
    return {reshaped(full, {count_of(rows), count_of(free)}), axes_of(rows, labels_)};
  }

  /// The pattern in the order of its groups, with each entry's group as a new first axis.
  const PatternPtr& numbered_by_group(const AxisList& axes) const {
    struct Numbered {
      PatternPtr pattern;
    };
    const auto build = [&] {
      const Grouping groups = group_by(*pattern_, axes);
      const Coordinates numbers{{groups.pattern->count},
                                pattern_->count,
                                {backend::ids_from_starts(group_starts(groups))}};
      return Numbered{make_pattern(side_by_side(
          numbers, groups.order ? of_entries(*pattern_, *groups.order) : Coordinates(*pattern_)))};
    };
    return pattern_->cached<Numbered>(axes, build).pattern;
  }

  const Subscripts& subscripts_;
  PatternPtr pattern_;
  Tensor values_;
  Labels labels_, free_;
  std::vector<Factor> factors_;
};

/// Sums what only one dense term has, and multiplies each that has no sparse label into another.
void simplify(std::vector<DenseTerm>& dense, const LabelSet& sparse, const Subscripts& subscripts) {
  const LabelSet needed = sparse | set_of(subscripts.output);
  sum_own_labels(dense, needed);
  while (dense.size() > 1) {
    const auto cost = [&](std::size_t i, std::size_t j) {
      const LabelSet a = set_of(dense[i].labels);
      const LabelSet b = set_of(dense[j].labels);
      const bool helps = (a & b).any() && ((a & sparse).none() || (b & sparse).none());
      return std::pair(!helps,
                       subscripts.size_of((a | b) & (needed | labels_of_others(dense, i, j))));
    };
    const auto [i, j] = cheapest_of(dense.size(), cost);
    if (cost(i, j).first) return;
    dense[i] =
        contract_pair(dense[i], dense[j], needed | labels_of_others(dense, i, j), subscripts);
    dense.erase(dense.begin() + static_cast<std::ptrdiff_t>(j));
  }
}

/// Moves to the returned list the dense terms that are cheaper to apply after the pass, as V is in
/// U' A V: in the pass, its labels would widen every other factor.
std::vector<DenseTerm> postpone(std::vector<DenseTerm>& dense, const SparseTerm& sparse,
                                const Subscripts& subscripts) {
  const LabelSet own = set_of(sparse.labels);
  std::vector<DenseTerm> later;
  const auto cost_without = [&](std::size_t skipped) {
    LabelSet kept = set_of(subscripts.output) | labels_of_others(later);
    double rows = static_cast<double>(sparse.tensor.nnz());
    for (std::size_t k = 0; k < dense.size(); ++k) {
      if (k == skipped) kept |= set_of(dense[k].labels);
      if (k != skipped) rows += subscripts.size_of(set_of(dense[k].labels) & own);
    }
    return (rows + subscripts.size_of(kept & own)) *
           subscripts.size_of(labels_of_others(dense, skipped) & ~own);
  };
  for (std::size_t k = dense.size(); k-- > 0 && dense.size() > 1;) {
    if (2 * cost_without(k) >= cost_without(dense.size())) continue;
    later.push_back(dense[k]);
    dense.erase(dense.begin() + static_cast<std::ptrdiff_t>(k));
  }
  return later;
}

}  // namespace

Tensor finish_dense(const SparseTerm& sparse, std::vector<DenseTerm> dense,
                    const Subscripts& subscripts) {
  simplify(dense, set_of(sparse.labels), subscripts);
  std::vector<DenseTerm> later = postpone(dense, sparse, subscripts);
  const LabelSet needed = set_of(subscripts.output) | labels_of_others(later);
  const MixedProduct product(sparse, dense, subscripts);
  if (product.keeps_free_label(needed) || product.only_scales()) {
    later.push_back(product.dense_over(among(sparse.labels, needed)));
  } else {
    const SparseTerm total = summed(product.sampled(), needed);
    later.push_back({to_dense(total.tensor), total.labels});
  }
  return contract_dense(std::move(later), subscripts);
}

SparseTensor finish_sparse(const SparseTerm& sparse, std::vector<DenseTerm> dense,
                           const Subscripts& subscripts) {
  simplify(dense, set_of(sparse.labels), subscripts);
  const LabelSet needed = set_of(subscripts.output);
  const MixedProduct product(sparse, dense, subscripts);
  const SparseTerm result = product.keeps_free_label(needed) ? product.sparse_over(needed)
                                                             : summed(product.sampled(), needed);
  const AxisList order = axes_of(among(subscripts.output, set_of(result.labels)), result.labels);
  return reshaped(permuted(result.tensor, order), subscripts.shape_of(subscripts.output));
}

}  // namespace sparsor::detail
