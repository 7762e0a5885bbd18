// Coordinates are packed into 64-bit keys, each with an item: its position or, where that fits,
// its value. Equal keys are merged, and their values summed, while each sorted stretch is in cache.
#include "backend/sort.hpp"

#include "backend/cpu/sort/cached_sort.hpp"
#include "backend/cpu/sort/packing.hpp"
#include "backend/cpu/sort/radix_sort.hpp"
#include "backend/elementwise.hpp"
#include "backend/reduce.hpp"

namespace sparsor::detail {
namespace {

using backend::Sorted;
using backend::Unsorted;

/// For coordinates that are in order.
Sorted merge_equal(Coordinates sorted, std::optional<IndexArray> order) {
  const Index count = sorted.count;
  IndexArray starts =
      backend::flagged(count + 1, [&](Index first, Index length, bool* __restrict flags) {
        std::fill_n(flags, length, false);
        for (const IndexArray& axis : sorted.axes) {
          axis.visit([=](const auto* at) {
            const Index end = std::min(length, count - first);
            for (Index i = first == 0 ? 1 : 0; i < end; ++i)
              flags[i] |= at[first + i] != at[first + i - 1];
          });
        }
        if (first == 0) flags[0] = true;
        if (first + length > count) flags[length - 1] = true;
      });
  if (run_count(starts) == count) return {std::move(sorted), std::move(order)};
  return {of_entries(sorted, starts.first(run_count(starts))), std::move(order), starts};
}

/// Where one key cannot hold the coordinates, the sort runs once for each, from the last axes on.
Sorted sort_by_several_keys(Coordinates coordinates) {
  std::optional<IndexArray> order;
  for (int last = rank_of(coordinates.shape), first = last; last > 0; last = first) {
    while (first > 0 && Packing::fits(extents_of(coordinates.shape, axis_range(first - 1, last))))
      --first;
    const Coordinates part = on_axes(coordinates, axis_range(first, last));
    if (const auto moves = order_of(Packing(part.shape).keys_of(part))) {
      coordinates = of_entries(coordinates, *moves);
      order = order ? pick(*order, *moves, coordinates.count) : *moves;
    }
  }
  return merge_equal(std::move(coordinates), std::move(order));
}

/// Closes up the distinct keys, and returns where each one's run started; nothing if all differ.
[[gnu::noinline]] std::optional<IndexArray> close_up(Key* keys, Index count) {
  if (std::adjacent_find(keys, keys + count) == keys + count) return std::nullopt;
  if (keys[0] == keys[count - 1]) return one_run(count);  // only such a stretch can be long
  const IndexArray starts(count + 1, kMostCached);
  auto* const at = starts.as<std::int32_t>();
  Index runs = 0;
  Key previous = ~keys[0];
  // Writing before testing leaves no branch to mispredict.
#pragma GCC unroll 4
  for (std::int32_t i = 0; i < count; ++i) {
    const Key key = keys[runs] = keys[i];
    at[runs] = i;
    runs += key != std::exchange(previous, key) ? 1 : 0;
  }
  at[runs] = static_cast<std::int32_t>(count);
  return starts.first(runs + 1);
}

/// The first numbers, which stay where they are unless that would waste much memory.
IndexArray trimmed(const IndexArray& room, Index count) {
  if (count >= room.size() - (room.size() / 4)) return room.first(count);
  IndexArray kept(count, room.dtype() == DType::int32 ? 0 : INT64_MAX);
  backend::copy(raw(room), raw(kept));
  return kept;
}

/// `keys` owns what it reads, so that the inputs are freed halfway.
template <class Item>
Sorted sort_packed(KeySource keys, const Unsorted& entries) {
  const Index count = keys.count;
  const std::optional<Strided>& values = entries.values;
  std::optional<RadixSort<Item>> sort(std::in_place, std::exchange(keys, {}),
                                      values ? values->as<Item>() : nullptr);
  if (values) entries.release_values();
  const Packing packing(entries.coordinates.shape);
  Coordinates distinct = allocate_coordinates(entries.coordinates.shape, count);
  const IndexArray items(count, std::numeric_limits<Item>::max());
  const IndexArray starts(values ? 0 : count + 1, count);
  distinct.count = sort->finish([&](Keyed<Item> stretch, Index first, Appender& appender) {
    const std::optional<IndexArray> runs = close_up(stretch.keys, stretch.count);
    const Index kept = runs ? run_count(*runs) : stretch.count;
    const Index at = appender.place(kept);
    const StreamingWriter writer(count * sizeof(Entry<Item>));
    packing.unpack(stretch.keys, at, at + kept, distinct, writer);
    if (values && runs) {
      return backend::fold_segments(Fold::sum, {stretch.items, values->dtype, stretch.count}, *runs,
                                    {items.as<Item>() + at, values->dtype, kept});
    }
    writer.write(items.as<Item>() + (values ? at : first), stretch.items,
                 stretch.count * sizeof(Item));
    for (Index run = 0; !values && run < kept; ++run)
      starts.set(at + run, first + (runs ? (*runs)[run] : run));
  });
  sort.reset();
  for (IndexArray& axis : distinct.axes) axis = trimmed(axis, distinct.count);
  if (values) return {.distinct = distinct, .sums = trimmed(items, distinct.count).buffer()};
  if (distinct.count == count) return {distinct, items};
  starts.set(distinct.count, count);
  return {distinct, items, trimmed(starts, distinct.count + 1)};
}

}  // namespace

Sorted backend::sort(Unsorted entries) {
  Coordinates& coordinates = entries.coordinates;
  const bool fits = Packing::fits(coordinates.shape);
  KeySource keys =
      fits && entries.rows ? Packing(coordinates.shape).keys_of(*entries.rows) : KeySource();
  // Rows are sorted from where they are, unless a glance suggests that they need no sorting.
  constexpr Index kGlance = 1024;
  if (ascent_of({std::min(keys.count, kGlance), keys.read}) != Ascent::none) {
    if (entries.rows)
      coordinates =
          split_rows(*entries.rows, coordinates.count, coordinates.shape, Negative::refused);
    if (!fits) return sort_by_several_keys(std::move(coordinates));
    keys = Packing(coordinates.shape).keys_of(coordinates);
    const Ascent ascent = ascent_of(keys);
    if (ascent == Ascent::strict) return {std::move(coordinates)};
    if (ascent == Ascent::with_ties) return merge_equal(std::move(coordinates), std::nullopt);
    coordinates.axes.clear();
  }
  const Index item = entries.values ? item_bytes(entries.values->dtype) : 0;
  if (item != 4 && item != 8) entries.values.reset();
  const bool is_wide = entries.values ? item == 8 : coordinates.count > INT32_MAX;
  return (is_wide ? sort_packed<std::int64_t> : sort_packed<std::int32_t>)(std::move(keys),
                                                                           entries);
}

}  // namespace sparsor::detail
