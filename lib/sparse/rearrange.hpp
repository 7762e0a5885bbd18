// The sparse forms of the structural primitives, for callers that have checked their arguments.
#pragma once

#include <sparsor/sparse_tensor.hpp>

#include "dense/indexing.hpp"
#include "dense/subview.hpp"

namespace sparsor::detail {

SparseTensor reshaped(const SparseTensor& x, const Shape& shape);
SparseTensor permuted(const SparseTensor& x, const AxisList& axes);
SparseTensor broadcasted(const SparseTensor& x, const Shape& shape);
SparseTensor subview(const SparseTensor& x, const Region& region);
SparseTensor taken(const SparseTensor& x, const IndexArray& positions, int axis);
SparseTensor joined(const std::vector<SparseTensor>& parts, int axis, const Shape& shape);

/// x with every element stored, zeros too.
SparseTensor all_stored(const Tensor& x);

}  // namespace sparsor::detail
