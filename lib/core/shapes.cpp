#include "core/shapes.hpp"

#include <algorithm>
#include <numeric>
#include <ostream>

#include "core/fail.hpp"

namespace sparsor {

void Shape::throw_no_axis(int axis) const {
  detail::fail<ShapeError>("Shape", "there is no axis ", axis, " in shape ", *this);
}

std::ostream& operator<<(std::ostream& out, const Shape& shape) {
  std::string shown;
  for (const Index extent : shape) shown += (shown.empty() ? "" : ", ") + std::to_string(extent);
  return out << '(' + shown + ')';
}

namespace detail {

void require_valid(std::string_view call, const Shape& shape) {
  if (shape.size() > kMaxRank) {
    fail<LimitError>(call, "rank ", shape.size(), " is past the limit of ", kMaxRank);
  }
  for (const Index extent : shape) {
    if (extent < 0) fail<ShapeError>(call, "shape ", shape, " has a negative extent");
    if (extent >= kExtentLimit) {
      fail<LimitError>(call, "shape ", shape, " has an extent of 2^62 or more");
    }
  }
}

std::optional<Index> try_element_count(const Shape& shape) {
  Index count = 1;
  bool overflowed = false;
  for (const Index extent : shape) {
    if (extent == 0) return 0;
    overflowed |= __builtin_mul_overflow(count, extent, &count);
  }
  return overflowed ? std::nullopt : std::optional(count);
}

Index element_count(std::string_view call, const Shape& shape) {
  require_valid(call, shape);
  const std::optional<Index> count = try_element_count(shape);
  if (!count) fail<LimitError>(call, "shape ", shape, " has more than 2^63 elements");
  return *count;
}

Dims row_major_strides(const Shape& shape) {
  Dims strides(shape.size(), 1);
  for (int axis = rank_of(shape) - 1; axis > 0; --axis) {
    // This overflows only where another extent is 0, and then no stride is ever used.
    if (__builtin_mul_overflow(strides[axis], shape[axis], &strides[axis - 1])) {
      strides[axis - 1] = 0;
    }
  }
  return strides;
}

Shape broadcast_shapes(std::string_view call, const Shape& a, const Shape& b) {
  const bool a_is_longer = a.size() >= b.size();
  const Shape& shorter = a_is_longer ? b : a;
  Dims result = dims_of(a_is_longer ? a : b);
  Index* extent = result.end() - shorter.size();
  for (const Index other : shorter) {
    if (*extent == 1) *extent = other;
    if (other != 1 && other != *extent) {
      const bool fits_at_front =
          std::equal(shorter.begin(), shorter.end(), (a_is_longer ? a : b).begin());
      fail<ShapeError>(
          call, "shapes ", a, " and ", b, " do not broadcast",
          fits_at_front ? "; last axes line up, so add one with expand_dims or KeepDims::yes" : "");
    }
    ++extent;
  }
  return result;
}

// Common factors are cancelled rather than multiplied up, so that sizes may pass int64.
Shape resolve_reshape(const Shape& shape, const Shape& wanted) {
  Dims result = dims_of(wanted);
  Index* unknown = std::ranges::find(result, -1);
  const bool has_unknown = unknown != result.end();
  if (has_unknown) *unknown = 1;
  require_valid("reshape", result);
  const bool is_empty = try_element_count(shape) == 0;
  const bool wants_empty = try_element_count(result) == 0;
  bool fits = has_unknown ? !wants_empty : is_empty == wants_empty;
  Dims left = dims_of(shape);
  for (Index extent : is_empty || !fits ? Dims() : result) {
    for (Index& factor : left) {
      const Index common = std::gcd(factor, extent);
      factor /= common;
      extent /= common;
    }
    fits &= extent == 1;
  }
  if (!fits || (!has_unknown && !is_empty && try_element_count(left) != 1)) {
    fail<ShapeError>("reshape", "shape ", shape, " cannot become ", wanted);
  }
  if (has_unknown) *unknown = element_count("reshape", left);
  require_valid("reshape", result);
  return result;
}

Shape padded_to_rank(const Shape& shape, int rank) {
  Dims padded(rank - shape.size(), 1);
  for (const Index extent : shape) padded.push_back(extent);
  return padded;
}

int resolve_axis(std::string_view call, int axis, const Shape& shape, int extra) {
  const int places = rank_of(shape) + extra;
  if (axis < -places || axis >= places) {
    fail<ShapeError>(call, "axis ", axis, " is out of range for shape ", shape);
  }
  return axis < 0 ? axis + places : axis;
}

AxisList resolve_axes(std::string_view call, const Axes& axes, const Shape& shape) {
  AxisList resolved;
  for (const int given : axes) {
    const int axis = resolve_axis(call, given, shape);
    if (std::ranges::count(resolved, axis) != 0) {
      fail<ShapeError>(call, "axis ", axis, " of shape ", shape, " is named twice");
    }
    resolved.push_back(axis);
  }
  return resolved;
}

Dims resolve_coordinates(std::string_view call, std::span<const Index> coordinates,
                         const Shape& shape) {
  const Dims given(coordinates.begin(), coordinates.end());
  if (given.size() != shape.size()) {
    fail<ShapeError>(call, "coordinate ", Shape(given), " does not have the rank of shape ", shape);
  }
  Dims resolved = given;
  for (int axis = 0; axis < rank_of(shape); ++axis) {
    if (given[axis] < -shape[axis] || given[axis] >= shape[axis]) {
      fail<IndexError>(call, "coordinate ", Shape(given), " is outside shape ", shape);
    }
    if (given[axis] < 0) resolved[axis] += shape[axis];
  }
  return resolved;
}

AxisList axis_range(int first, int last) {
  AxisList axes;
  for (int axis = first; axis < last; ++axis) axes.push_back(axis);
  return axes;
}

AxisList reversed_axes(int rank) {
  AxisList axes = axis_range(0, rank);
  std::ranges::reverse(axes);
  return axes;
}

AxisList swapped_axes(int rank, int a, int b) {
  AxisList axes = axis_range(0, rank);
  std::swap(axes[a], axes[b]);
  return axes;
}

AxisList other_axes(const AxisList& axes, int rank) {
  return axes_where(axis_range(0, rank),
                    [&](int axis) { return std::ranges::count(axes, axis) == 0; });
}

AxisList led_by(const AxisList& axes, int rank) {
  return concatenated({axes, other_axes(axes, rank)});
}

AxisList axes_of(const AxisList& wanted, const AxisList& list) {
  AxisList axes;
  for (const int item : wanted) {
    axes.push_back(static_cast<int>(std::ranges::find(list, item) - list.begin()));
  }
  return axes;
}

AxisList concatenated(std::initializer_list<AxisList> lists) {
  AxisList all;
  for (const AxisList& list : lists) {
    for (const int axis : list) all.push_back(axis);
  }
  return all;
}

Shape with_extent(const Shape& shape, int axis, Index extent) {
  Dims extents = dims_of(shape);
  extents[axis] = extent;
  return extents;
}

Shape extents_of(const Shape& shape, const AxisList& axes) {
  Dims extents;
  for (const int axis : axes) extents.push_back(shape[axis]);
  return extents;
}

AroundAxis around_axis(const Shape& shape, int axis) {
  const auto count = [](const Index* first, const Index* last) {
    return element_count("reshape", Dims(first, last));
  };
  return {count(shape.begin(), shape.begin() + axis), shape[axis],
          count(shape.begin() + axis + 1, shape.end())};
}

}  // namespace detail
}  // namespace sparsor
