// Dealing entries into buckets of ascending keys, in one parallel pass with no counting before it.
// Each task takes pages for its buckets from its own share of memory, as they fill.
#pragma once

#include <span>

#include "backend/cpu/sort/keys.hpp"

namespace sparsor::detail {

template <class Item>
using Page = std::span<const Entry<Item>>;

template <class Item>
struct Bucket {
  Index count;
  /// Its entries, in the order that they came.
  std::span<const Page<Item>> pages;
  /// The memory that all buckets share.
  Array<Entry<Item>> all_entries;
  Array<Page<Item>> all_pages;
};

/// The buckets that have entries. Most fit the cache. If there is only one, it does too, or its
/// keys are all equal. Without items, each key gets its position.
template <class Item>
std::vector<Bucket<Item>> partition(const KeySource& keys, const Item* items);

}  // namespace sparsor::detail
