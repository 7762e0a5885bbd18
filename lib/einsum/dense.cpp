// A pair of terms is one batched matrix product.
#include "einsum/dense.hpp"

#include <sparsor/binary.hpp>
#include <sparsor/contractions.hpp>

#include "dense/reduce/folds.hpp"
#include "dense/views.hpp"

namespace sparsor::detail {

DenseTerm summed(DenseTerm term, const LabelSet& needed) {
  if ((set_of(term.labels) & ~needed).none()) return term;
  const Labels kept = among(term.labels, needed);
  const Tensor& x = term.tensor;
  return {reshaped(
              fold_axes(Fold::sum, x, axes_of(among(term.labels, ~needed), term.labels), x.dtype()),
              extents_of(x.shape(), axes_of(kept, term.labels))),
          kept};
}

Tensor aligned(DenseTerm term, const Labels& labels, const Subscripts& subscripts) {
  if (labels == term.labels) return std::move(term.tensor);
  const LabelSet present = set_of(term.labels);
  Dims extents;
  for (const int label : labels) extents.push_back(present[label] ? subscripts.extents[label] : 1);
  return reshaped(permuted(term.tensor, axes_of(among(labels, present), term.labels)), extents);
}

DenseTerm contract_pair(DenseTerm a, DenseTerm b, const LabelSet& needed,
                        const Subscripts& subscripts) {
  const LabelSet shared = set_of(a.labels) & set_of(b.labels);
  DenseTerm left = summed(std::move(a), needed | shared);
  DenseTerm right = summed(std::move(b), needed | shared);
  const Labels batch = among(left.labels, shared & needed);
  const Labels inner = among(left.labels, shared & ~needed);
  const Labels rows = among(left.labels, ~shared);
  const Labels columns = among(right.labels, ~shared);
  const Labels labels = concatenated({batch, rows, columns});
  if (inner.empty()) {
    return {aligned(std::move(left), labels, subscripts) *
                aligned(std::move(right), labels, subscripts),
            labels};
  }
  const auto matrices = [&](DenseTerm& term, const Labels& down, const Labels& across) {
    Tensor x = aligned(std::move(term), concatenated({batch, down, across}), subscripts);
    if (batch.size() <= 1 && down.size() == 1 && across.size() == 1) return x;
    Dims extents;
    if (!batch.empty()) extents.push_back(subscripts.count_of(batch));
    extents.push_back(subscripts.count_of(down));
    extents.push_back(subscripts.count_of(across));
    return reshaped(std::move(x), extents);
  };
  return {reshaped(matmul(matrices(left, rows, inner), matrices(right, inner, columns)),
                   subscripts.shape_of(labels)),
          labels};
}

}  // namespace sparsor::detail
