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

// No lock is held while building, since that runs parallel loops. Two threads may both build; the
// results are equal, and the first one stays.
const void* Pattern::find_or_build(std::type_index type, const AxisList& key,
                                   FunctionRef<std::shared_ptr<const void>()> build) const {
  const std::pair name(type, key);
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = cache_.find(name); found != cache_.end()) return found->second.get();
  }
  std::shared_ptr<const void> built = build();
  const std::scoped_lock lock(mutex_);
  return cache_.try_emplace(name, std::move(built)).first->second.get();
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
