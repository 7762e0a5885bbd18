#include "kernels/cached_sort.hpp"

#include <array>
#include <numeric>
#include <span>

#include "kernels/index_loops.hpp"

namespace sparsor::detail {
namespace {

constexpr Index kKeysInGroup = 20;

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

/// Sorts a group that its words could not: one too long, or whose keys tie on the bits in them.
template <class Item>
void finish_group(Keyed<Item> group) {
  if (group.count <= kRankedRoom) return insertion_sort(group);
  const KeyedArrays<Item> unsorted(group.count);
  group.copy_to(unsorted);
  sort_cached<Item>(unsorted, group);
}

}  // namespace

template <class Item>
void sort_cached(Keyed<Item> from, Keyed<Item> to) {
  const Key differing = from.count > 0 ? differing_bits(from.keys, from.count, from.keys[0]) : 0;
  if (differing == 0) return from.copy_to(to);
  const Digit digit(differing, from.count / kKeysInGroup);
  std::array<std::uint32_t, 1 << Digit::kMostBits> counts;
  const std::span ends(counts.data(), digit.buckets());
  std::ranges::fill(ends, 0);
  for (const Key key : std::span(from.keys, from.count)) ++ends[digit(key)];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);

  const int position_bits = bits_in(from.count - 1);
  const int dropped_bits = std::max(digit.shift + position_bits - 32, 0);
  const Array<std::int32_t> storage(from.count + kRankedRoom);
  std::int32_t* const words = storage.data();
  std::fill_n(words + from.count, kRankedRoom, 0);
  for (Index i = 0; i < from.count; ++i) {
    __builtin_prefetch(from.items + i);  // they will be read in no order
    const Key key = from.keys[i];
    const Key word = ((key >> dropped_bits) << position_bits) | i;
    words[ends[digit(key)]++] = static_cast<std::int32_t>(word ^ (Key{1} << 31));  // signed order
  }
  sort_short_groups(words, ends);
  for (Index i = 0; i < from.count; ++i) {
    const Index position = words[i] & ((1 << position_bits) - 1);
    to.keys[i] = from.keys[position];
    to.items[i] = from.items[position];
  }
  for (Index begin = 0; const Index end : ends) {
    if (dropped_bits > 0 || end - begin > kRankedRoom) finish_group(to.part(begin, end));
    begin = end;
  }
}

template void sort_cached(Keyed<std::int32_t>, Keyed<std::int32_t>);
template void sort_cached(Keyed<std::int64_t>, Keyed<std::int64_t>);

}  // namespace sparsor::detail
