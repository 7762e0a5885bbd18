// A stable parallel sort of 64-bit keys.
#pragma once

#include <optional>

#include "kernels/cached_sort.hpp"

namespace sparsor::detail {

struct SortedKeys {
  Array<Key> keys;
  /// Where each key came from; absent if they were in order already.
  std::optional<IndexArray> order;
};

SortedKeys sort_keys(Array<Key> keys);

/// Is given each stretch of the result and its position, while it is in cache and on any thread.
/// Equal keys are in one stretch.
template <class Item>
using TakeSorted = FunctionRef<void(Keyed<Item> stretch, Index position)>;

/// Sorts `from`, working in `room`, where each stretch's own place is free once it is taken. Moving
/// values along with their keys is faster than fetching them by their order afterwards. The items
/// are int32 or int64, or the bits of anything of that size.
template <class Item>
void sort_with_items(Keyed<Item> from, Keyed<Item> room, TakeSorted<Item> take);

}  // namespace sparsor::detail
