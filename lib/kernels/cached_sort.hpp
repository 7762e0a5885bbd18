// A stable sort, on one thread, of keys that fit its cache. Each key becomes a 32-bit word: its
// next bits and its position. One counting pass on the highest bits deals the words into groups of
// a dozen or two, which are sorted in vectors. Keys and items then move once.
#pragma once

#include <algorithm>
#include <bit>

#include "core/array.hpp"

namespace sparsor::detail {

using Key = std::uint64_t;

/// How many bits it takes to write the number.
constexpr int bits_in(Key number) { return static_cast<int>(std::bit_width(number)); }

/// Keys, each with an item that moves along with it.
template <class Item>
struct Keyed {
  Key* keys;
  Item* items;
  Index count;

  Keyed part(Index begin, Index end) const { return {keys + begin, items + begin, end - begin}; }
  void copy_to(Keyed to) const {
    if (to.keys == keys) return;
    std::copy_n(keys, count, to.keys);
    std::copy_n(items, count, to.items);
  }
};

/// Some neighbouring bits of a key.
struct Digit {
  static constexpr int kMostBits = 11;

  /// As many of the highest differing bits as make about so many buckets, and at least one bit.
  Digit(Key differing, Index wanted_buckets)
      : bits(std::min({bits_in(differing), bits_in(wanted_buckets | 1), kMostBits})),
        shift(bits_in(differing) - bits) {}

  Index buckets() const { return Index{1} << bits; }
  Index operator()(Key key) const { return static_cast<Index>(key >> shift) & (buckets() - 1); }

  int bits, shift;
};

/// The bits in which any of the keys differs from `first`.
inline Key differing_bits(const Key* keys, Index count, Key first) {
  Key bits = 0;
  for (Index i = 0; i < count; ++i) bits |= keys[i] ^ first;
  return bits;
}

template <class Item>
struct KeyedArrays {
  /// Few sizes are asked for, so that the blocks can be used again.
  explicit KeyedArrays(Index size)
      : keys(std::bit_ceil<Key>(size)), items(keys.size()), count(size) {}
  operator Keyed<Item>() const { return {keys.data(), items.data(), count}; }

  Array<Key> keys;
  Array<Item> items;
  Index count;
};

inline constexpr Index kMostCached = Index{1} << 16;

/// Sorts up to kMostCached keys into a place apart from them. Items are int32 or int64.
template <class Item>
void sort_cached(Keyed<Item> from, Keyed<Item> to);

}  // namespace sparsor::detail
