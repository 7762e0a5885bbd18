// Sparse tensors that are laid out from others, for callers that have checked their arguments.
#pragma once

#include <sparsor/sparse_tensor.hpp>

namespace sparsor::detail {

SparseTensor joined(const std::vector<SparseTensor>& parts, int axis, const Shape& shape);
/// For two matrices with a fill of zero. The result has this shape.
SparseTensor kron_of_matrices(const SparseTensor& a, const SparseTensor& b, const Shape& shape);

}  // namespace sparsor::detail
