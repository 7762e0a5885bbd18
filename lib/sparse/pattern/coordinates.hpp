// Lists of coordinates, and the ways to cut, join and flatten them.
#pragma once

#include <sparsor/tensor.hpp>

#include "backend/index.hpp"

namespace sparsor::detail {

/// The axes of both, for the same entries.
Coordinates side_by_side(const Coordinates& left, const Coordinates& right);
/// The entries of each in turn, with the lists' shapes laid end to end along an axis of `shape`.
Coordinates join_lists(const std::vector<Coordinates>& lists, int along, const Shape& shape);
/// Each entry's row-major position; LimitError if the shape has more than 2^63 elements.
IndexArray flat_positions(std::string_view call, const Coordinates& coordinates);
/// The reverse of `flat_positions`.
Coordinates unflatten(const IndexArray& positions, const Shape& shape);

/// Checks that a user's coordinates are [n, rank] integers.
void require_index_rows(std::string_view call, const Tensor& indices, const Shape& shape);
/// IndexError, for what a primitive threw on reading them.
[[noreturn]] void fail_outside(std::string_view call, const Tensor& indices, const Shape& shape,
                               OutsideShape outside);
/// Those coordinates, with both checks.
Coordinates read_coordinates(std::string_view call, const Tensor& indices, const Shape& shape);

}  // namespace sparsor::detail
