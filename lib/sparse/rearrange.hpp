// The same entries under another shape or order of axes, for callers that have checked their
// arguments.
#pragma once

#include <sparsor/sparse_tensor.hpp>

#include "core/shapes.hpp"

namespace sparsor::detail {

SparseTensor reshaped(const SparseTensor& x, const Shape& shape);
SparseTensor permuted(const SparseTensor& x, const AxisList& axes);
SparseTensor broadcasted(const SparseTensor& x, const Shape& shape);

/// x with every element stored, zeros too.
SparseTensor all_stored(const Tensor& x);

}  // namespace sparsor::detail
