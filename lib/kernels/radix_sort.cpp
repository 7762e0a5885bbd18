// Most-significant-digit radix sort. Each level splits, in parallel, on the highest bits in which
// its keys differ, so skewed keys cost only more levels. It ends with buckets that fit the cache.
#include "kernels/radix_sort.hpp"

#include <array>
#include <atomic>
#include <span>

#include "core/runs.hpp"
#include "core/shapes.hpp"
#include "kernels/outlet.hpp"

namespace sparsor::detail {
namespace {

/// A bucket this long and its scratch stay in the second-level cache.
constexpr Index kKeysInBucket = Index{1} << 13;
constexpr Index kLeastChunk = Index{1} << 18;
constexpr Index kMostChunks = 64;

/// Moves each key of a part to the next slot of its digit. Stores to a thousand places would each
/// wait for memory, so every bucket collects a few cache lines and sends them together.
template <class Item>
void distribute(Keyed<Item> from, Interval part, Keyed<Item> to, Digit digit,
                const Index* first_slots) {
  constexpr std::size_t kHeld = 16;
  struct Entry {
    Key key;
    Item item;
  };
  const Array<std::array<Entry, kHeld>> storage(digit.buckets());
  auto* const held = storage.data();
  const Outlet outlet(to.count * sizeof(Entry));
  std::vector<std::size_t> next(first_slots, first_slots + digit.buckets());
  std::size_t* const slots = next.data();
  const auto send = [&](Index bucket, std::size_t last_slot) {
    std::array<Key, kHeld> keys;
    std::array<Item, kHeld> items;
    for (std::size_t k = 0; k < kHeld; ++k) {
      keys[k] = held[bucket][k].key;
      items[k] = held[bucket][k].item;
    }
    const auto first = std::max<std::size_t>(last_slot - (last_slot % kHeld), first_slots[bucket]);
    const std::size_t count = last_slot + 1 - first;
    outlet.write(to.keys + first, &keys[first % kHeld], count * sizeof(Key));
    outlet.write(to.items + first, &items[first % kHeld], count * sizeof(Item));
  };
  for (Index i = part.begin; i < part.end; ++i) {
    const Key key = from.keys[i];
    const Index bucket = digit(key);
    const std::size_t slot = slots[bucket]++;
    held[bucket][slot % kHeld] = {key,
                                  from.items != nullptr ? from.items[i] : static_cast<Item>(i)};
    if (slot % kHeld == kHeld - 1) send(bucket, slot);
  }
  for (Index bucket = 0; bucket < digit.buckets(); ++bucket) {
    if (slots[bucket] % kHeld != 0) send(bucket, slots[bucket] - 1);
  }
}

/// Splits `from` into buckets in `to`, and returns where they start. Without items, each key gets
/// its index. One bucket means that all keys are equal.
template <class Item>
std::vector<Index> split(Keyed<Item> from, Keyed<Item> to) {
  const Index grain = std::max(kLeastChunk, ceil_div(from.count, kMostChunks));
  const Index chunks = ceil_div(from.count, grain);
  std::atomic<Key> differing = 0;
  parallel_for(from.count, kGrain, [&](Index begin, Index end) {
    differing |= differing_bits(from.keys + begin, end - begin, from.keys[0]);
  });
  const Digit digit(differing, (from.count - 1) / kKeysInBucket);
  const Index buckets = digit.buckets();

  const Array<Index> slots(chunks * buckets);
  parallel_for(from.count, grain, [&, digit](Index begin, Index end) {
    Index* counts = &slots[begin / grain * buckets];
    std::fill_n(counts, buckets, 0);
    for (const Key key : std::span(from.keys + begin, from.keys + end)) ++counts[digit(key)];
  });
  std::vector<Index> starts(buckets + 1, from.count);
  for (Index bucket = 0, total = 0; bucket < buckets; ++bucket) {
    starts[bucket] = total;
    for (Index chunk = 0; chunk < chunks; ++chunk) {
      total += std::exchange(slots[(chunk * buckets) + bucket], total);
    }
  }
  parallel_for(from.count, grain, [&](Index begin, Index end) {
    distribute(from, {begin, end}, to, digit, &slots[begin / grain * buckets]);
  });
  return starts;
}

/// `offset` is the position of `from` in the whole.
template <class Item>
void sort_part(Keyed<Item> from, Keyed<Item> room, Index offset, TakeSorted<Item> take) {
  const std::vector<Index> starts = split(from, room);
  const Index buckets = std::ssize(starts) - 1;
  if (buckets == 1) return take(room, offset);
  parallel_for(buckets, from.count > kGrain ? 1 : buckets, [&](Index first, Index last) {
    for (Index b = first; b < last; ++b) {
      const Keyed<Item> bucket = room.part(starts[b], starts[b + 1]);
      if (bucket.count == 0) continue;
      const KeyedArrays<Item> sorted(bucket.count);
      if (bucket.count > kMostCached) {
        sort_part<Item>(bucket, sorted, offset + starts[b], take);
      } else {
        sort_cached<Item>(bucket, sorted);
        take(sorted, offset + starts[b]);
      }
    }
  });
}

bool in_order(const Array<Key>& keys) {
  return all_chunks(keys.size(), [&](Index begin, Index end) {
    return std::is_sorted(keys.data() + begin, keys.data() + std::min(end + 1, keys.size()));
  });
}

}  // namespace

SortedKeys sort_keys(Array<Key> keys) {
  const Index count = keys.size();
  if (in_order(keys)) return {std::move(keys), std::nullopt};
  const Array<Key> sorted(count);
  const IndexArray order(count, count);
  order.visit([&]<class I>(I* positions) {
    const Keyed<I> out{sorted.data(), positions, count};
    sort_with_items<I>({keys.data(), nullptr, count}, out, [&](Keyed<I> stretch, Index position) {
      stretch.copy_to(out.part(position, position + stretch.count));
    });
  });
  return {sorted, order};
}

template <class Item>
void sort_with_items(Keyed<Item> from, Keyed<Item> room, TakeSorted<Item> take) {
  sort_part(from, room, 0, take);
}

template void sort_with_items(Keyed<std::int32_t>, Keyed<std::int32_t>, TakeSorted<std::int32_t>);
template void sort_with_items(Keyed<std::int64_t>, Keyed<std::int64_t>, TakeSorted<std::int64_t>);

}  // namespace sparsor::detail
