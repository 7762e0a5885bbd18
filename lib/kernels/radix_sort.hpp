// A stable parallel sort of 64-bit keys.
#pragma once

#include <optional>

#include "core/array.hpp"

namespace sparsor::detail {

using Key = std::uint64_t;

struct SortedKeys {
  Array<Key> keys;
  /// Where each key came from; absent if they were in order already.
  std::optional<IndexArray> order;
};

SortedKeys sort_keys(Array<Key> keys);

/// Sorts a short run on this thread, moving `positions` along. The scratch arrays are as long.
void sort_run(Key* keys, Index* positions, Key* key_scratch, Index* position_scratch, Index count);

}  // namespace sparsor::detail
