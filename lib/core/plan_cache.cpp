#include "core/plan_cache.hpp"

namespace sparsor::detail {

// No lock is held while building, since that runs parallel loops. Two threads may both build; the
// results are equal, and the first one stays.
const void* PlanCache::find_or_build(std::type_index type, const AxisList& key,
                                     FunctionRef<std::shared_ptr<const void>()> build) const {
  const auto find = [&]() -> const void* {
    for (const Plan& plan : plans_) {
      if (plan.key == key && plan.type == type) return plan.contents.get();
    }
    return nullptr;
  };
  std::unique_lock lock(mutex_);
  if (const void* found = find()) return found;
  lock.unlock();
  std::shared_ptr<const void> built = build();
  lock.lock();
  if (const void* found = find()) return found;
  plans_.push_back({type, key, std::move(built)});
  return plans_.back().contents.get();
}

}  // namespace sparsor::detail
