// A stable sort, on one thread, of keys that fit its cache. Each key becomes a 32-bit word: its
// next bits and its position. One counting pass on the highest bits deals the words into groups of
// a dozen or two, which are ranked in vectors. Keys and items then move once.
#pragma once

#include <span>

#include "backend/cpu/sort/keys.hpp"

namespace sparsor::detail {

inline constexpr Index kMostCached = Index{1} << 16;

/// It keeps its memory from one sort to the next.
template <class Item>
class CachedSort {
 public:
  /// Where the caller puts the entries to sort: up to kMostCached, or any number with equal keys.
  std::span<Entry<Item>> room_for(Index count);
  /// The result lasts until the next call.
  Keyed<Item> sort();

 private:
  void sort(Entry<Item>* from, Keyed<Item> to) const;

  Index count_ = 0;
  Array<Entry<Item>> entries_;
  Array<std::int32_t> words_, places_;
  Array<Key> keys_;
  Array<Item> items_;
};

}  // namespace sparsor::detail
