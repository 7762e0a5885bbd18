// Reading an array at scattered positions is several times slower once the array outgrows the
// processor's caches. A route makes the same reads in two passes that stay within them: the first
// takes what is wanted from one block of the array after another, and the second follows a few
// ascending streams through that result. Writing takes the same way backwards.
#pragma once

#include <optional>

#include "core/memory/array.hpp"

namespace sparsor::detail {

/// positions[i] == first[second[i]].
struct Route {
  IndexArray first, second;
  /// Block b is the array's items from `b * block_size`, and starts[b] to starts[b + 1] of `first`.
  Index block_size;
  std::vector<Index> starts;
};

/// Measured where the cache of page addresses covers 8 MiB.
constexpr bool outgrows_caches(Index bytes) { return bytes >= (Index{12} << 20); }

/// A route into an array of `size` items, unless the positions are too few or too close to gain.
std::optional<Route> plan_route(const IndexArray& positions, Index size);

}  // namespace sparsor::detail
