// A stable parallel sort of 64-bit keys.
#pragma once

#include <optional>

#include "backend/cpu/sort/partition.hpp"

namespace sparsor::detail {

enum class Ties { refused, allowed };

bool is_ascending(const KeySource& source, Ties ties);

struct SortedKeys {
  Array<Key> keys;
  /// Where each key came from; absent if they were in order already.
  std::optional<IndexArray> order;
};

/// Sorts in the memory of `keys`.
SortedKeys sort_keys(Array<Key> keys);

/// The sort in its two passes, for a caller that makes the keys and uses the result in cache.
/// Moving values along with their keys is faster than fetching them by their order afterwards.
template <class Item>
class RadixSort {
 public:
  /// Neither argument is needed afterwards. Without items, each key gets its position.
  RadixSort(const KeySource& keys, const Item* items);

  /// Sorts stretches of the result, on any thread. Equal keys are in one stretch. `shorten` may
  /// rewrite each, with spare room of its size, and returns how many entries stay. Returns the
  /// total.
  Index finish(FunctionRef<Index(Keyed<Item>, Entry<Item>* spare)> shorten,
               FunctionRef<void(Keyed<Item>, Index position)> write) const;

 private:
  Index count_;
  std::vector<Bucket<Item>> stretches_;
};

}  // namespace sparsor::detail
