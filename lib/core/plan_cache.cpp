#include "core/plan_cache.hpp"

namespace sparsor::detail {

// No lock is held while building, since that runs parallel loops. Two threads may both build; the
// results are equal, and the first one stays.
const void* PlanCache::find_or_build(std::type_index type, const AxisList& key,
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

}  // namespace sparsor::detail
