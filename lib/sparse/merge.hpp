// The parallel merge of two patterns of one shape.
#pragma once

#include "sparse/pattern.hpp"

namespace sparsor::detail {

struct Merged {
  /// The coordinates that either has, sorted.
  Coordinates coordinates;
  /// For each of them, the entry of each pattern, or -1.
  IndexArray left, right;
};

Merged merge(const Pattern& a, const Pattern& b);

/// The entries of each in turn, as coordinates into `shape`.
Coordinates join_lists(const std::vector<Coordinates>& lists, const Shape& shape);

}  // namespace sparsor::detail
