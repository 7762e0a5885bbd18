#include "dense/views.hpp"

#include <algorithm>

#include "dense/record.hpp"
#include "dense/steps.hpp"

namespace sparsor::detail {
namespace {

/// Each run of x's axes that is evenly spaced in memory must split into whole new axes.
std::optional<Dims> strides_for(const Tensor& x, const Shape& shape) {
  if (x.is_contiguous()) return row_major_strides(shape);
  Dims strides(shape.size(), 0);
  int old_axis = x.rank();
  Index unsplit = 1;
  Index stride = 0;
  for (int axis = rank_of(shape) - 1; axis >= 0; --axis) {
    while (unsplit % shape[axis] != 0) {
      const Index extent = x.shape()[--old_axis];
      if (extent == 1) continue;
      if (unsplit == 1) stride = x.strides()[old_axis];
      if (x.strides()[old_axis] != stride * unsplit) return std::nullopt;
      unsplit *= extent;
    }
    strides[axis] = stride;
    stride *= shape[axis];
    unsplit /= shape[axis];
  }
  return strides;
}

}  // namespace

Tensor reshaped(const Tensor& x, const Shape& shape) {
  if (shape == x.shape()) return x;
  if (is_traced(x)) return record(step::Reshape{}, {x}, reshaped(untraced(x), shape));
  const std::optional<Dims> strides = strides_for(x, shape);
  return strides ? view(x, shape, *strides)
                 : reshaped(converted_copy("reshape", x, x.dtype()), shape);
}

Tensor reshaped(Tensor&& x, const Shape& shape) {
  if (!x.is_contiguous() || is_traced(x)) return reshaped(x, shape);
  TensorAccess::set_shape(x, shape);
  return std::move(x);
}

Tensor permuted(const Tensor& x, const AxisList& axes) {
  if (std::ranges::is_sorted(axes)) return x;
  Tensor result = permuted_view(x, axes);
  return is_traced(x) ? record(step::Permute{axes}, {x}, std::move(result)) : result;
}

Tensor broadcasted(const Tensor& x, const Shape& shape) {
  if (shape == x.shape()) return x;
  Tensor result = broadcast_view(x, shape);
  return is_traced(x) ? record(step::Broadcast{}, {x}, std::move(result)) : result;
}

}  // namespace sparsor::detail
