#include "sparse/pattern.hpp"

#include "core/runs.hpp"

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
