// Writing a result that is too large to stay in cache. An ordinary store first fetches the line
// that it overwrites; a block made in the first-level cache can go straight to memory instead.
#pragma once

#include <sparsor/dtype.hpp>

namespace sparsor::detail {

/// One thread's writes to a result. Other threads may read them once it is gone.
class Outlet {
 public:
  /// Blocks this small let the writing overlap with the work on the next one.
  static constexpr Index kBlockBytes = 1024;

  /// True if a result of this size, beside its operands, would pass a usual last-level cache.
  static constexpr bool streams(Index result_bytes) { return result_bytes >= (Index{24} << 20); }

  explicit Outlet(Index result_bytes) : streams_(streams(result_bytes)) {}
  Outlet(const Outlet&) = delete;
  Outlet& operator=(const Outlet&) = delete;
  ~Outlet();

  void write(void* destination, const void* block, Index bytes) const;

 private:
  bool streams_;
};

}  // namespace sparsor::detail
