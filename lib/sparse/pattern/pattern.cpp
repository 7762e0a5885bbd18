#include "sparse/pattern/pattern.hpp"

#include "backend/cpu/index/runs.hpp"

namespace sparsor::detail {

const IndexArray& Pattern::row_starts(int leading) const {
  struct RowStarts {
    IndexArray starts;
  };
  const auto build = [&] {
    const Coordinates rows = on_axes(*this, axis_range(0, leading));
    return RowStarts{
        starts_from_ids(flat_positions("rows", rows), element_count("rows", rows.shape))};
  };
  return cached<RowStarts>({leading}, build).starts;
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
  return cached<PatternPtr>(kept, [&] {
    const auto made = std::make_shared<Pattern>(distinct);
    made->origin_ = weak_from_this();
    made->axes_in_origin_ = kept;
    return made;
  });
}

bool same_entries(const Pattern& a, const Pattern& b) {
  if (&a == &b) return true;
  if (a.shape != b.shape || a.count != b.count) return false;
  return all_chunks(a.count, [&](Index begin, Index end) {
    for (int axis = 0; axis < a.rank(); ++axis) {
      for (Index i = begin; i < end; ++i) {
        if (a.axes[axis][i] != b.axes[axis][i]) return false;
      }
    }
    return true;
  });
}

}  // namespace sparsor::detail
