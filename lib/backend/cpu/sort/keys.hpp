// What the sorts move: 64-bit keys, each with an item. Items are int32 or int64, or the bits of
// anything of that size.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>

#include "backend/index.hpp"

namespace sparsor::detail {

using Key = std::uint64_t;

/// How many bits it takes to write the number.
constexpr int bits_in(Key number) { return static_cast<int>(std::bit_width(number)); }

/// Side by side, a key and its item cost one cache line to scatter rather than two.
template <class Item>
struct [[gnu::packed]] Entry {
  Key key;
  Item item;
};

/// Keys and their items in separate arrays.
template <class Item>
struct Keyed {
  Key* keys;
  Item* items;
  Index count;

  Keyed part(Index begin, Index end) const { return {keys + begin, items + begin, end - begin}; }
  Entry<Item> operator[](Index i) const { return {keys[i], items[i]}; }
  void set(Index i, Entry<Item> entry) const {
    keys[i] = entry.key;
    items[i] = entry.item;
  }
};

/// Keys that are made as they are needed.
struct KeySource {
  Index count = 0;
  /// Writes keys [begin, end), on any thread.
  std::function<void(Index begin, Index end, Key* keys)> read;
  /// Optional: key i is made from the memory at `origin + i * stride`, which is fetched ahead.
  const void* origin = nullptr;
  Index stride = 0;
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

}  // namespace sparsor::detail
