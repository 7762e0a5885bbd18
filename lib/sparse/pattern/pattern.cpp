#include "sparse/pattern/pattern.hpp"

namespace sparsor::detail {
namespace {

Index most_plan_bytes(const Coordinates& coordinates) {
  constexpr Index kTimesOwnBytes = 16;  // room to order the entries by each axis in turn
  constexpr Index kLeastBytes = Index{16} << 20;
  Index bytes = 0;
  for (const IndexArray& axis : coordinates.axes) bytes += axis.size() * item_bytes(axis.dtype());
  return std::max(kTimesOwnBytes * bytes, kLeastBytes);
}

std::atomic<Index> patterns_made = 0;

}  // namespace

Pattern::Pattern(Coordinates sorted)
    : Coordinates(std::move(sorted)),
      serial_(patterns_made.fetch_add(1, std::memory_order_relaxed)),
      plans_(most_plan_bytes(*this)) {}

IndexArray Pattern::row_starts(int leading) const {
  return cached_array<struct RowStarts>({leading}, [&] {
    const Coordinates rows = on_axes(*this, axis_range(0, leading));
    return backend::starts_from_ids(flat_positions("rows", rows),
                                    element_count("rows", rows.shape));
  });
}

bool Pattern::was_searched(const AxisList& kept) const {
  bool is_first = false;
  cached_array<struct Searched>(kept, [&] {
    is_first = true;
    return IndexArray();
  });
  return !is_first;
}

// A projection of a projection is one of the origin, and is cached there. So no cache holds a chain
// of patterns, and transposing twice leads back to the first pattern and its plans.
PatternPtr Pattern::projection(const AxisList& kept, const Coordinates& distinct) const {
  if (const PatternPtr origin = origin_.lock()) {
    AxisList composed = kept;
    for (int& axis : composed) axis = axes_in_origin_[axis];
    return origin->projection(composed, distinct);
  }
  if (kept == axis_range(0, rank())) return shared_from_this();
  return cached_pattern<struct Projection>(kept, [&] {
    const auto made = std::make_shared<Pattern>(distinct);
    made->origin_ = weak_from_this();
    made->axes_in_origin_ = kept;
    return made;
  });
}

}  // namespace sparsor::detail
