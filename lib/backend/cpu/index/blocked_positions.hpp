// Special case: reading an array at scattered positions is several times slower once the array
// outgrows the processor's caches. Two passes can make the same reads within them: the first takes
// what is wanted from one block of the array after another, and the second follows a few ascending
// streams through that result. Writing takes the same way backwards. That makes a large transpose
// 1.6 times as fast, and a large SpMV 2.3 times.
#pragma once

#include "backend/products.hpp"

namespace sparsor::detail {

/// True if, in some runs of positions, many are the only one in their part of the array, or they
/// visit more than `most_parts`.
bool is_scattered(const IndexArray& positions, Index items_in_part, Index most_parts = INT64_MAX);

/// positions[i] == first[second[i]].
struct BlockedPositions {
  IndexArray first, second;
  /// Block b is the array's items from `b * block_size`, and starts[b] to starts[b + 1] of `first`.
  Index block_size;
  std::vector<Index> starts;
};

/// The plan for positions into a vector, made once. Null unless they expect reuse, the vector is
/// large, and they are many and scattered.
std::shared_ptr<const BlockedPositions> blocked(const IndexArray& positions, const Strided& vector);

/// A factor that gives each entry the same row, after the first pass if there is such a plan.
FactorRows within_caches(FactorRows factor);

}  // namespace sparsor::detail
