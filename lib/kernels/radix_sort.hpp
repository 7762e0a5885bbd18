// A stable parallel sort of 64-bit keys.
#pragma once

#include <bit>
#include <optional>

#include "core/array.hpp"

namespace sparsor::detail {

using Key = std::uint64_t;

/// How many bits it takes to write the number.
constexpr int bits_in(Key number) { return static_cast<int>(std::bit_width(number)); }

struct SortedKeys {
  Array<Key> keys;
  /// Where each key came from; absent if they were in order already.
  std::optional<IndexArray> order;
};

SortedKeys sort_keys(Array<Key> keys);

/// Sorts the keys and moves an item of 4 or 8 bytes along with each, which is faster than fetching
/// the items by their order afterwards. They go to `make_room()`, unless they are in order already.
Array<Key> sort_with_items(Array<Key> keys, void* items, Index item_bytes,
                           FunctionRef<void*()> make_room);

/// Sorts a short run on this thread, moving `positions` along. The scratch arrays are as long.
void sort_run(Key* keys, Index* positions, Key* key_scratch, Index* position_scratch, Index count);

}  // namespace sparsor::detail
