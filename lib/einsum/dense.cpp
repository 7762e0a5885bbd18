// Terms are contracted two at a time, each pair as one batched matrix product.
#include "einsum/dense.hpp"

#include <algorithm>

#include <sparsor/binary.hpp>
#include <sparsor/contractions.hpp>

#include "dense/reduce/folds.hpp"
#include "dense/views.hpp"

namespace sparsor::detail {
namespace {

/// The pair to contract next. Outer products wait, and then the pair that leaves the least data
/// wins, and then the one with the fewest multiplications.
std::pair<std::size_t, std::size_t> cheapest_pair(const std::vector<DenseTerm>& terms,
                                                  const Subscripts& subscripts) {
  return cheapest_of(terms.size(), [&](std::size_t i, std::size_t j) {
    const LabelSet a = set_of(terms[i].labels);
    const LabelSet b = set_of(terms[j].labels);
    const LabelSet needed = labels_of_others(terms, i, j) | set_of(subscripts.output);
    const double growth =
        subscripts.size_of((a | b) & needed) - subscripts.size_of(a) - subscripts.size_of(b);
    return std::tuple((a & b).none(), growth, subscripts.size_of(a | b));
  });
}

}  // namespace

DenseTerm summed(const DenseTerm& term, const LabelSet& needed) {
  const Labels kept = among(term.labels, needed);
  if (kept == term.labels) return term;
  const Tensor& x = term.tensor;
  const Tensor total =
      fold_axes(Fold::sum, x, axes_of(among(term.labels, ~needed), term.labels), x.dtype());
  return {reshaped(total, extents_of(x.shape(), axes_of(kept, term.labels))), kept};
}

Tensor aligned(const DenseTerm& term, const Labels& labels, const Subscripts& subscripts) {
  const LabelSet present = set_of(term.labels);
  Dims extents;
  for (const int label : labels) extents.push_back(present[label] ? subscripts.extents[label] : 1);
  return reshaped(permuted(term.tensor, axes_of(among(labels, present), term.labels)), extents);
}

DenseTerm contract_pair(const DenseTerm& a, const DenseTerm& b, const LabelSet& needed,
                        const Subscripts& subscripts) {
  const DenseTerm left = summed(a, needed | set_of(b.labels));
  const DenseTerm right = summed(b, needed | set_of(a.labels));
  const LabelSet shared = set_of(left.labels) & set_of(right.labels);
  const Labels batch = among(left.labels, shared & needed);
  const Labels inner = among(left.labels, shared & ~needed);
  const Labels rows = among(left.labels, ~shared);
  const Labels columns = among(right.labels, ~shared);
  const Labels labels = concatenated({batch, rows, columns});
  if (inner.empty()) {
    return {aligned(left, labels, subscripts) * aligned(right, labels, subscripts), labels};
  }
  const auto matrices = [&](const DenseTerm& term, const Labels& down, const Labels& across) {
    const auto count = [&](const Labels& some) {
      return element_count("einsum", subscripts.shape_of(some));
    };
    return reshaped(aligned(term, concatenated({batch, down, across}), subscripts),
                    {count(batch), count(down), count(across)});
  };
  const Tensor product = matmul(matrices(left, rows, inner), matrices(right, inner, columns));
  return {reshaped(product, subscripts.shape_of(labels)), labels};
}

Tensor contract_dense(std::vector<DenseTerm> terms, const Subscripts& subscripts) {
  const LabelSet output = set_of(subscripts.output);
  sum_own_labels(terms, output);
  while (terms.size() > 1) {
    const auto [i, j] = cheapest_pair(terms, subscripts);
    terms[i] =
        contract_pair(terms[i], terms[j], output | labels_of_others(terms, i, j), subscripts);
    terms.erase(terms.begin() + static_cast<std::ptrdiff_t>(j));
  }
  return contiguous(aligned(terms[0], subscripts.output, subscripts));
}

}  // namespace sparsor::detail
