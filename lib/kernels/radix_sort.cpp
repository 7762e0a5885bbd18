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
constexpr Index kKeysForSample = 512;
constexpr Index kLeastChunk = Index{1} << 18;
constexpr Index kMostChunks = 64;

/// Which bucket each key goes to: its highest digit, and where a sample shows that digit to be
/// crowded, some more bits.
class Buckets {
 public:
  Buckets(Key differing, std::span<const Key> sample, Index count)
      : digit_(differing, (count - 1) / kKeysInBucket), cells_(digit_.buckets()) {
    std::vector<Index> sampled(cells_.size());
    for (const Key key : sample) ++sampled[digit_(key)];
    for (std::size_t c = 0; c < cells_.size(); ++c) {
      const Index shares = sampled[c] * digit_.buckets() / std::ssize(sample);
      const int bits = shares < kCrowded ? 0 : std::min(bits_in(shares) - 1, digit_.shift);
      cells_[c] = {static_cast<std::uint16_t>(count_), static_cast<std::uint16_t>((1 << bits) - 1),
                   static_cast<std::uint32_t>(digit_.shift - bits)};
      count_ += Index{1} << bits;
    }
  }

  Index count() const { return count_; }

  /// Calls `f` with a function from a key to its bucket.
  template <class F>
  void visit(const F& f) const {
    if (count_ == digit_.buckets()) return f(digit_);
    f([digit = digit_, cells = cells_.data()](Key key) -> Index {
      const Cell cell = cells[digit(key)];
      return cell.first + ((key >> cell.shift) & cell.mask);
    });
  }

 private:
  /// So many times the average share.
  static constexpr Index kCrowded = 4;

  struct Cell {
    std::uint16_t first, mask;
    std::uint32_t shift;
  };

  Digit digit_;
  std::vector<Cell> cells_;
  Index count_ = 0;
};

/// Moves each key of a part to the next slot of its bucket. Stores to a thousand places would each
/// wait for memory, so every bucket collects a few cache lines and sends them together.
template <class Item, class BucketOf>
void distribute(Keyed<Item> from, Interval part, Keyed<Item> to, BucketOf bucket_of,
                std::span<const Index> first_slots) {
  constexpr std::size_t kHeld = 16;
  struct Entry {
    Key key;
    Item item;
  };
  const Array<std::array<Entry, kHeld>> storage(std::ssize(first_slots));
  auto* const held = storage.data();
  const Outlet outlet(to.count * sizeof(Entry));
  std::vector<std::size_t> next(first_slots.begin(), first_slots.end());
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
    const Index bucket = bucket_of(key);
    const std::size_t slot = slots[bucket]++;
    held[bucket][slot % kHeld] = {key,
                                  from.items != nullptr ? from.items[i] : static_cast<Item>(i)};
    if (slot % kHeld == kHeld - 1) send(bucket, slot);
  }
  for (Index bucket = 0; bucket < storage.size(); ++bucket) {
    if (slots[bucket] % kHeld != 0) send(bucket, slots[bucket] - 1);
  }
}

/// How many keys each chunk has for each bucket.
struct Tally {
  Buckets buckets;
  Array<Index> counts;
};

/// The highest differing bit is guessed from a sample, and checked while counting.
Tally tally(std::span<const Key> keys, Index grain) {
  const Index count = std::ssize(keys);
  std::vector<Key> sample((count / kKeysForSample) + 1);
  for (Index k = 0; k < std::ssize(sample); ++k) {
    sample[k] = keys[std::min(k * kKeysForSample, count - 1)];
  }
  for (Key guess = differing_bits(sample.data(), std::ssize(sample), keys[0]);;) {
    const Buckets buckets(guess, sample, count);
    const Array<Index> counts(ceil_div(count, grain) * buckets.count());
    std::atomic<Key> differing = 0;
    parallel_for(count, grain, [&](Index begin, Index end) {
      Index* own = &counts[begin / grain * buckets.count()];
      std::fill_n(own, buckets.count(), 0);
      buckets.visit([&, first = keys[0]](auto bucket_of) {
        Key bits = 0;
        for (const Key key : keys.subspan(begin, end - begin)) {
          bits |= key ^ first;
          ++own[bucket_of(key)];
        }
        differing |= bits;
      });
    });
    if (bits_in(differing) == bits_in(guess)) return {buckets, counts};
    guess = differing;
  }
}

/// Splits `from` into buckets in `to`, and returns where they start. Without items, each key gets
/// its index. One bucket means that all keys are equal.
template <class Item>
std::vector<Index> split(Keyed<Item> from, Keyed<Item> to) {
  const Index grain = std::max(kLeastChunk, ceil_div(from.count, kMostChunks));
  const Tally counted = tally(std::span(from.keys, from.count), grain);
  const Index buckets = counted.buckets.count();
  const Array<Index>& slots = counted.counts;
  std::vector<Index> starts(buckets + 1, from.count);
  for (Index bucket = 0, total = 0; bucket < buckets; ++bucket) {
    starts[bucket] = total;
    for (Index at = bucket; at < slots.size(); at += buckets) {
      total += std::exchange(slots[at], total);
    }
  }
  parallel_for(from.count, grain, [&](Index begin, Index end) {
    counted.buckets.visit([&](auto bucket_of) {
      distribute(from, {begin, end}, to, bucket_of,
                 std::span(&slots[begin / grain * buckets], buckets));
    });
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
