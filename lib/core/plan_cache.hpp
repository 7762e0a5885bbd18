// Indices and plans that are built on first use and then shared by all threads.
#pragma once

#include <memory>
#include <mutex>
#include <typeindex>
#include <vector>

#include "core/function_ref.hpp"
#include "core/shapes.hpp"

namespace sparsor::detail {

class PlanCache {
 public:
  /// What `build` returns, built once for each type T and key. It must not hold the cache's owner.
  template <class T, class Build>
  const T& cached(const AxisList& key, const Build& build) const {
    const auto make = [&]() -> std::shared_ptr<const void> { return std::make_shared<T>(build()); };
    return *static_cast<const T*>(find_or_build(typeid(T), key, make));
  }

 private:
  const void* find_or_build(std::type_index type, const AxisList& key,
                            FunctionRef<std::shared_ptr<const void>()> build) const;

  struct Plan {
    std::type_index type;
    AxisList key;
    std::shared_ptr<const void> contents;
  };

  mutable std::mutex mutex_;
  mutable std::vector<Plan> plans_;
};

}  // namespace sparsor::detail
