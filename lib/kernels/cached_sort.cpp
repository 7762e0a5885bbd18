#include "kernels/cached_sort.hpp"

#include <array>
#include <numeric>
#include <span>

#include "kernels/index_loops.hpp"

namespace sparsor::detail {
namespace {

constexpr Index kKeysInGroup = 20;

/// Only positions are dealt into groups, since they fit the first-level cache.
using Position = std::uint16_t;

template <class Item>
void insertion_sort(Keyed<Item> run) {
  for (Index i = 1; i < run.count; ++i) {
    const Key key = run.keys[i];
    const Item item = run.items[i];
    Index slot = i;
    for (; slot > 0 && run.keys[slot - 1] > key; --slot) {
      run.keys[slot] = run.keys[slot - 1];
      run.items[slot] = run.items[slot - 1];
    }
    run.keys[slot] = key;
    run.items[slot] = item;
  }
}

/// Sorts the entries at these positions of `from`; there is at least one.
template <class Item>
void sort_group(Keyed<Item> from, const Position* positions, Keyed<Item> to, Ranking& ranking) {
  if (to.count > kRankedRoom) {
    const KeyedArrays<Item> group(to.count);
    for (Index k = 0; k < to.count; ++k) {
      group.keys[k] = from.keys[positions[k]];
      group.items[k] = from.items[positions[k]];
    }
    return sort_cached<Item>(group, to);
  }
  std::array<Key, kRankedRoom> keys;
  keys[0] = from.keys[positions[0]];
  Key differing = 0;
  for (Index k = 1; k < to.count; ++k) {
    keys[k] = from.keys[positions[k]];
    differing |= keys[k] ^ keys[0];
  }
  const int bits = bits_in(differing);
  ranking.rank_keys(keys.data(), to.count, std::max(bits - kRankedBits, 0));
  for (Index k = 0; k < to.count; ++k) {
    to.keys[ranking.places[k]] = keys[k];
    to.items[ranking.places[k]] = from.items[positions[k]];
  }
  if (bits > kRankedBits) insertion_sort(to);  // for keys that tie on the bits that were ranked
}

}  // namespace

template <class Item>
void sort_cached(Keyed<Item> from, Keyed<Item> to) {
  const Key differing = from.count > 0 ? differing_bits(from.keys, from.count, from.keys[0]) : 0;
  if (differing == 0) return from.copy_to(to);
  Ranking ranking;
  if (from.count <= kRankedRoom) {
    std::array<Position, kRankedRoom> all;
    std::iota(all.begin(), all.end(), 0);
    return sort_group(from, all.data(), to, ranking);
  }
  const Digit digit(differing, from.count / kKeysInGroup);
  std::array<std::uint32_t, 1 << Digit::kMostBits> counts;
  const std::span slots(counts.data(), digit.buckets());
  std::ranges::fill(slots, 0);
  for (const Key key : std::span(from.keys, from.count)) ++slots[digit(key)];
  std::exclusive_scan(slots.begin(), slots.end(), slots.begin(), 0U);
  const Array<Position> order(from.count);
  for (Index i = 0; i < from.count; ++i) {
    __builtin_prefetch(from.items + i);  // they will be read in no order
    order[slots[digit(from.keys[i])]++] = static_cast<Position>(i);
  }
  for (Index begin = 0; const Index end : slots) {
    if (begin < end) sort_group(from, &order[begin], to.part(begin, end), ranking);
    begin = end;
  }
}

template void sort_cached(Keyed<std::int32_t>, Keyed<std::int32_t>);
template void sort_cached(Keyed<std::int64_t>, Keyed<std::int64_t>);

}  // namespace sparsor::detail
