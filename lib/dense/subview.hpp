// Views of part of a tensor that show no element twice: slices and diagonals. And joining.
#pragma once

#include <sparsor/tensor.hpp>

#include "core/shapes.hpp"

namespace sparsor::detail {

/// Evenly spaced positions along one axis, all in range.
struct Range {
  Index start, count, step;
};

SPARSOR_EXPORTED Tensor sliced(const Tensor& x, int axis, Range range);
/// With a range for each of the leading axes.
Tensor sliced(const Tensor& x, std::span<const Range> ranges);
/// Axis a of x becomes axis targets[a]; axes with one target run together.
Tensor on_diagonal(const Tensor& x, const AxisList& targets);
Shape diagonal_shape(const Shape& whole, const AxisList& targets);

/// The parts, of one dtype, one after another along an axis of a result with this shape.
SPARSOR_EXPORTED Tensor joined(const std::vector<Tensor>& parts, int axis, const Shape& shape);

}  // namespace sparsor::detail
