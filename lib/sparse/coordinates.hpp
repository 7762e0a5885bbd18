// Lists of coordinates, and the ways to cut, join and flatten them.
#pragma once

#include <sparsor/tensor.hpp>

#include "core/array.hpp"
#include "core/shapes.hpp"

namespace sparsor::detail {

/// The coordinates of some entries, one array for each axis, in any order.
struct Coordinates {
  Shape shape;
  Index count = 0;
  std::vector<IndexArray> axes;
};

/// Room for the coordinates of `count` entries.
Coordinates allocate_coordinates(const Shape& shape, Index count);
/// The coordinates on these axes alone.
Coordinates on_axes(const Coordinates& coordinates, const AxisList& axes);
/// The coordinates of these entries alone.
Coordinates of_entries(const Coordinates& coordinates, const IndexArray& entries);
/// The axes of both, for the same entries.
Coordinates side_by_side(const Coordinates& left, const Coordinates& right);
/// The entries of each in turn, as coordinates into `shape`.
Coordinates join_lists(const std::vector<Coordinates>& lists, const Shape& shape);
/// Each entry's row-major position; LimitError if the shape has more than 2^63 elements.
IndexArray flat_positions(std::string_view call, const Coordinates& coordinates);
/// The reverse of `flat_positions`.
Coordinates unflatten(const IndexArray& positions, const Shape& shape);

/// Splits [n, rank] integers into one array for each axis; IndexError names one outside the shape.
Coordinates read_coordinates(std::string_view call, const Tensor& indices, const Shape& shape);

}  // namespace sparsor::detail
