// Views that record a step, for callers that have checked their arguments.
#pragma once

#include <sparsor/tensor.hpp>

#include "core/shapes.hpp"

namespace sparsor::detail {

/// The same elements in another shape of the same size; a view if strides can express it.
SPARSOR_EXPORTED Tensor reshaped(const Tensor& x, const Shape& shape);
SPARSOR_EXPORTED Tensor reshaped(Tensor&& x, const Shape& shape);
/// The same elements as a vector.
inline Tensor flattened(const Tensor& x) { return reshaped(x, {x.size()}); }
/// Axis i of the result is axis axes[i] of x.
SPARSOR_EXPORTED Tensor permuted(const Tensor& x, const AxisList& axes);
/// x repeated up to a shape.
Tensor broadcasted(const Tensor& x, const Shape& shape);
/// The reverse: x with extent 1 on each axis along which it only repeats, gradient included.
Tensor unrepeated(const Tensor& x);
Shape unrepeated_shape(const Tensor& x);

}  // namespace sparsor::detail
