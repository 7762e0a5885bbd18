#include "backend/cpu/sort/cached_sort.hpp"

#include <array>
#include <numeric>

#include "backend/cpu/sort/key_loops.hpp"

namespace sparsor::detail {
namespace {

constexpr Index kKeysInGroup = 20;
constexpr Index kMostInserted = 8;

template <class Item>
void insertion_sort(Keyed<Item> run) {
  for (Index i = 1; i < run.count; ++i) {
    if (run.keys[i - 1] <= run.keys[i]) continue;
    const Entry<Item> entry = run[i];
    Index slot = i;
    for (; slot > 0 && run.keys[slot - 1] > entry.key; --slot) run.set(slot, run[slot - 1]);
    run.set(slot, entry);
  }
}

}  // namespace

template <class Item>
std::span<Entry<Item>> CachedSort<Item>::room_for(Index count) {
  count_ = count;
  if (entries_.size() < count) {
    const Index size = count + (count / 4);
    const Index ranked = std::min(size, kMostCached) + kRankedRoom;
    words_ = Array<std::int32_t>(ranked);
    places_ = Array<std::int32_t>(ranked);
    keys_ = Array<Key>(size);
    items_ = Array<Item>(size);
    entries_ = Array<Entry<Item>>(size);
  }
  return {entries_.data(), entries_.data() + count};
}

template <class Item>
Keyed<Item> CachedSort<Item>::sort() {
  const Keyed<Item> sorted{keys_.data(), items_.data(), count_};
  sort(entries_.data(), sorted);
  return sorted;
}

template <class Item>
void CachedSort<Item>::sort(Entry<Item>* from, Keyed<Item> to) const {
  const Index count = to.count;
  Key differing = 0;
#pragma GCC unroll 4
  for (Index i = 0; i < count; ++i) differing |= from[i].key ^ from[0].key;
  if (differing == 0 || count <= kMostInserted) {
    for (Index i = 0; i < count; ++i) to.set(i, from[i]);
    if (differing != 0) insertion_sort(to);
    return;
  }

  const Digit digit(differing, count / kKeysInGroup);
  std::array<std::uint32_t, 1 << Digit::kMostBits> counts;
  const std::span ends(counts.data(), digit.buckets());
  std::ranges::fill(ends, 0);
#pragma GCC unroll 4
  for (Index i = 0; i < count; ++i) ++ends[digit(from[i].key)];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);

  const int position_bits = bits_in(count - 1);
  const int dropped_bits = std::max(digit.shift + position_bits - 32, 0);
  std::int32_t* const words = words_.data();
  std::fill_n(words + count, kRankedRoom, 0);
#pragma GCC unroll 4
  for (Index i = 0; i < count; ++i) {
    const Key key = from[i].key;
    const Key word = ((key >> dropped_bits) << position_bits) | i;
    words[ends[digit(key)]++] = static_cast<std::int32_t>(word ^ (Key{1} << 31));  // signed order
  }
  std::int32_t* const places = places_.data();
  rank_short_groups(words, ends, places);
#pragma GCC unroll 4
  for (Index i = 0; i < count; ++i) to.set(places[i], from[words[i] & ((1 << position_bits) - 1)]);

  if (digit.shift == 0) return;
  for (Index begin = 0; const Index end : ends) {
    const Keyed<Item> group = to.part(std::exchange(begin, end), end);
    if (group.count <= kRankedRoom) continue;
    for (Index i = 0; i < group.count; ++i) from[i] = group[i];
    sort(from, group);
  }
  // Only keys that tie on the bits in their words can still be out of order.
  if (dropped_bits > 0) insertion_sort(to);
}

template class CachedSort<std::int32_t>;
template class CachedSort<std::int64_t>;

}  // namespace sparsor::detail
