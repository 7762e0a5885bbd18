#include "sparse/pattern/pattern.hpp"

namespace sparsor::detail {

const IndexArray& Pattern::row_starts(int leading) const {
  struct RowStarts {
    IndexArray starts;
  };
  const auto build = [&] {
    const Coordinates rows = on_axes(*this, axis_range(0, leading));
    return RowStarts{
        backend::starts_from_ids(flat_positions("rows", rows), element_count("rows", rows.shape))};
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

}  // namespace sparsor::detail
