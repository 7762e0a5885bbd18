// The coordinates of a sparse tensor: immutable, shared, sorted in row-major order and distinct.
#pragma once

#include <memory>

#include "core/plan_cache.hpp"
#include "sparse/pattern/coordinates.hpp"

namespace sparsor::detail {

/// True if an array as long as this extent costs no more than the entries do.
constexpr bool is_listable(Index extent, Index entries) { return extent <= (8 * entries) + 1024; }

class Pattern;
using PatternPtr = std::shared_ptr<const Pattern>;

class Pattern : public Coordinates, public PlanCache, public std::enable_shared_from_this<Pattern> {
 public:
  /// The caller vouches that the entries are sorted and distinct.
  explicit Pattern(Coordinates sorted) : Coordinates(std::move(sorted)) {}

  int rank() const { return rank_of(shape); }
  /// True if every element is stored, so that none takes the fill.
  bool is_full() const { return try_element_count(shape) == count; }
  /// The entry in [begin, end) at coordinate(0), coordinate(1) and so on, or -1. The entries in
  /// that range are known to match on the axes before `first_axis`.
  template <class Coordinate>
  Index find(const Coordinate& coordinate, int first_axis, Index begin, Index end) const {
    const auto compare = [&](Index entry) -> Index {
      for (int axis = first_axis; axis < rank(); ++axis) {
        if (const Index gap = axes[axis][entry] - coordinate(axis); gap != 0) return gap;
      }
      return 0;
    };
    const Index entry = first_where(begin, end, [&](Index e) { return compare(e) >= 0; });
    return entry < end && compare(entry) == 0 ? entry : -1;
  }

  /// Where the entries of each row start, empty rows included. The rows are the first `leading`
  /// axes, flattened; the caller knows that they are few enough to list.
  const IndexArray& row_starts(int leading = 1) const;

  /// The shared pattern of `distinct`, which are the sorted, distinct coordinates on `kept` axes.
  PatternPtr projection(const AxisList& kept, const Coordinates& distinct) const;

 private:
  /// If this is a projection: the pattern that caches it, and the axes that it took from there.
  std::weak_ptr<const Pattern> origin_;
  AxisList axes_in_origin_;
};

inline PatternPtr make_pattern(Coordinates sorted) {
  return std::make_shared<const Pattern>(std::move(sorted));
}
inline PatternPtr empty_pattern(const Shape& shape) {
  return make_pattern(allocate_coordinates(shape, 0));
}
/// True if both have the same shape and coordinates, whether or not they share them.
inline bool same_entries(const Pattern& a, const Pattern& b) {
  return &a == &b || (a.shape == b.shape && a.count == b.count && backend::equal(a, b));
}

}  // namespace sparsor::detail
