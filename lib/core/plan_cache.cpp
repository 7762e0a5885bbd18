// No lock is held while a plan is built, since that runs parallel loops: two threads may both
// build, and the first result stays. Nor while one is destroyed, since it may own other caches.
#include "core/plan_cache.hpp"

#include <algorithm>
#include <unordered_set>

#include "core/dtypes.hpp"

namespace sparsor::detail {
namespace {

constinit std::mutex list_mutex;
constinit const PlanCache* first_cache = nullptr;

}  // namespace

void IndexArray::expect_reuse() { plans_ = std::make_shared<const PlanCache>(); }

PlanCache::~PlanCache() {
  if (!is_enlisted_) return;
  const std::scoped_lock lock(list_mutex);
  *link_to_this_ = next_;
  if (next_ != nullptr) next_->link_to_this_ = link_to_this_;
}

void PlanCache::enlist() const {
  if (is_enlisted_) return;
  const std::scoped_lock lock(list_mutex);
  if (link_to_this_ != nullptr) return;
  next_ = std::exchange(first_cache, this);
  link_to_this_ = &first_cache;
  if (next_ != nullptr) next_->link_to_this_ = &next_;
  is_enlisted_ = true;
}

void PlanCache::clear_all() noexcept {
  std::list<Plan> dropped;
  const std::scoped_lock list_lock(list_mutex);
  for (const PlanCache* cache = first_cache; cache != nullptr; cache = cache->next_) {
    const std::scoped_lock lock(cache->mutex_);
    dropped.splice(dropped.end(), cache->plans_);
  }
}

bool PlanCache::find(std::type_index type, Key key, Reader read) const {
  const std::scoped_lock lock(mutex_);
  return find_locked(type, key, read);
}

bool PlanCache::find_locked(std::type_index type, Key key, Reader read) const {
  const auto found = std::ranges::find_if(plans_, [&](const Plan& plan) {
    return std::ranges::equal(plan.key, key) && plan.type == type;
  });
  if (found == plans_.end()) return false;
  plans_.splice(plans_.begin(), plans_, found);
  read(found->contents.get());
  return true;
}

void PlanCache::add(Plan plan, Reader read) const {
  enlist();
  std::list<Plan> outside;
  outside.push_back(std::move(plan));
  const Plan& added = outside.front();
  const std::scoped_lock lock(mutex_);
  if (find_locked(added.type, added.key, read)) return;
  read(added.contents.get());
  plans_.splice(plans_.begin(), outside);
  if (plans_.size() > kMostPlans) outside.splice(outside.end(), plans_, std::prev(plans_.end()));
  if (!added.arrays.empty()) outside.splice(outside.end(), plans_, first_to_drop(), plans_.end());
}

// Plans share arrays, which count once.
std::list<PlanCache::Plan>::iterator PlanCache::first_to_drop() const {
  std::unordered_set<const void*> counted;
  Index bytes = 0;
  return std::ranges::find_if(plans_, [&](const Plan& plan) {
    for (const IndexArray& array : plan.arrays) {
      if (counted.insert(array.as<void>()).second)
        bytes += array.size() * item_bytes(array.dtype());
    }
    return bytes > most_bytes_;
  });
}

}  // namespace sparsor::detail
