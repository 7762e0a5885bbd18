// Lists of coordinates, and the ways to cut, join and flatten them.
#pragma once

#include <sparsor/tensor.hpp>

#include "core/memory/array.hpp"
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

/// A user's coordinates: [n, rank] integers, which are checked against the shape as they are read.
class IndexRows {
 public:
  IndexRows(std::string_view call, const Tensor& indices, const Shape& shape);

  const Tensor& indices() const { return indices_; }
  const Shape& shape() const { return shape_; }
  Index count() const { return indices_.shape()[0]; }
  /// One array for each axis.
  Coordinates split() const;
  /// For a reader that has met a coordinate outside the shape: IndexError names the first.
  [[noreturn]] void fail_on_first_outside() const;

 private:
  std::string_view call_;
  Tensor indices_;
  Shape shape_;
};

}  // namespace sparsor::detail
