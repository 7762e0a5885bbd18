// A stable parallel sort of 64-bit keys.
#pragma once

#include "backend/cpu/sort/partition.hpp"
#include "core/parallel/appender.hpp"

namespace sparsor::detail {

enum class Ascent { none, with_ties, strict };

Ascent ascent_of(const KeySource& keys);

/// Where each key comes from, once they are sorted; nothing if they are already.
std::optional<IndexArray> order_of(const KeySource& keys);

/// The sort in its two passes, for a caller that makes the keys and uses the result in cache.
template <class Item>
class RadixSort {
 public:
  /// Neither argument is needed afterwards. Without items, each key gets its position.
  RadixSort(const KeySource& keys, const Item* items);

  /// Calls `use` on stretches of the result, on any thread, each with the number of entries before
  /// it. Equal keys are in one stretch. `use` must place one output, and their total is returned.
  Index finish(FunctionRef<void(Keyed<Item> stretch, Index first, Appender&)> use) const;

 private:
  std::vector<Bucket<Item>> stretches_;
};

}  // namespace sparsor::detail
