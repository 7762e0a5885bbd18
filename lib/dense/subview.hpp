// Views of part of a tensor that show no element twice (slices and diagonals), and their reverse.
#pragma once

#include <sparsor/tensor.hpp>

#include "core/shapes.hpp"

namespace sparsor::detail {

/// Evenly spaced positions along one axis, all in range.
struct Range {
  Index start, count, step;
};

struct Region {
  /// One axis of the whole: at position i along `target`, it stands at start + i * step.
  struct Axis {
    int target;
    Index start = 0, step = 1;
  };

  Shape shape;
  std::vector<Axis> axes;
};

SPARSOR_EXPORTED Region range_region(const Shape& whole, int axis, Range range);
/// Axis a of the whole becomes axis targets[a]; axes with one target run together.
Region diagonal_region(const Shape& whole, const AxisList& targets);

SPARSOR_EXPORTED Tensor subview(const Tensor& x, const Region& region);
/// Zeros of shape `whole`, with `part` in the region.
Tensor embedded(const Tensor& part, const Region& region, const Shape& whole);

inline Tensor sliced(const Tensor& x, int axis, Range range) {
  return subview(x, range_region(x.shape(), axis, range));
}
/// The parts, of one dtype, one after another along an axis of a result with this shape.
SPARSOR_EXPORTED Tensor joined(const std::vector<Tensor>& parts, int axis, const Shape& shape);

}  // namespace sparsor::detail
