// The coordinates of a sparse tensor: immutable, shared, sorted in row-major order and distinct.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>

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
/// Each entry's row-major position; LimitError if the shape has more than 2^63 elements.
IndexArray flat_positions(std::string_view call, const Coordinates& coordinates);
/// The reverse of `flat_positions`.
Coordinates unflatten(const IndexArray& positions, const Shape& shape);

class Pattern : public Coordinates {
 public:
  /// The caller vouches that the entries are sorted and distinct.
  explicit Pattern(Coordinates sorted) : Coordinates(std::move(sorted)) {}

  int rank() const { return rank_of(shape); }
  /// True if every element is stored, so that none takes the fill.
  bool is_full() const { return try_element_count(shape) == count; }
  /// The entry at these coordinates, or -1.
  Index find(const Index* coordinates) const;

  /// Where the entries of each row start, empty rows included. The rows are the first `leading`
  /// axes, flattened; the caller knows that they are few enough to list.
  const IndexArray& row_starts(int leading = 1) const;

  /// What `build` returns, built once for each type T and key. It must not hold this pattern.
  template <class T, class Build>
  const T& cached(const AxisList& key, const Build& build) const {
    const auto make = [&]() -> std::shared_ptr<const void> { return std::make_shared<T>(build()); };
    return *static_cast<const T*>(find_or_build(typeid(T), key, make));
  }

 private:
  const void* find_or_build(std::type_index type, const AxisList& key,
                            FunctionRef<std::shared_ptr<const void>()> build) const;

  mutable std::mutex mutex_;
  mutable std::map<std::pair<std::type_index, AxisList>, std::shared_ptr<const void>> cache_;
};

using PatternPtr = std::shared_ptr<const Pattern>;

inline PatternPtr make_pattern(Coordinates sorted) {
  return std::make_shared<const Pattern>(std::move(sorted));
}
inline PatternPtr empty_pattern(const Shape& shape) {
  return make_pattern(allocate_coordinates(shape, 0));
}
/// True if both have the same shape and coordinates, whether or not they share them.
bool same_entries(const Pattern& a, const Pattern& b);

}  // namespace sparsor::detail
