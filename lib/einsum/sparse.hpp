// The steps of an Einstein summation that have a sparse operand. Fills are zero throughout.
#pragma once

#include <sparsor/sparse_tensor.hpp>

#include "einsum/dense.hpp"

namespace sparsor::detail {

using SparseTerm = Labelled<SparseTensor>;

/// Sums over the labels that are not needed.
SparseTerm summed(const SparseTerm& term, const LabelSet& needed);

/// The product of all the terms, summed over the labels that are not needed.
SparseTerm contract_sparse(std::string_view call, std::vector<SparseTerm> terms,
                           const LabelSet& needed, const Subscripts& subscripts);

/// The rest of the summation, once one sparse term is left beside any number of dense ones.
Tensor finish_dense(const SparseTerm& sparse, std::vector<DenseTerm> dense,
                    const Subscripts& subscripts);
SparseTensor finish_sparse(const SparseTerm& sparse, std::vector<DenseTerm> dense,
                           const Subscripts& subscripts);

}  // namespace sparsor::detail
