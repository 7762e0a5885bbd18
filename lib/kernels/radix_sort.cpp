// Most-significant-digit radix sort. Each level splits on the highest bits in which its keys
// differ, so skewed keys cost only more levels. Large runs are split in parallel into buckets that
// fit the cache. There, two counting passes on several more bits than the bucket has keys leave so
// few ties that the branch which looks for them is nearly always predicted.
#include "kernels/radix_sort.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>
#include <span>

#include "core/shapes.hpp"

namespace sparsor::detail {
namespace {

constexpr Index kInsertionLength = 24;
constexpr Index kCachedLength = Index{1} << 16;
constexpr int kBucketBits = 13;  // a bucket of 2^13 keys and its scratch stay in cache
constexpr int kMostDigitBits = 11;
constexpr Index kMostChunks = 64;

template <class P>
struct Run {
  Key* keys;
  P* positions;
  Index count;

  Run part(Index begin, Index end) const { return {keys + begin, positions + begin, end - begin}; }
};

/// The bits in which any of the keys differs from `first`.
Key differing_bits(const Key* keys, Index count, Key first) {
  Key bits = 0;
  for (Index i = 0; i < count; ++i) bits |= keys[i] ^ first;
  return bits;
}

/// Some neighbouring bits of a key.
struct Digit {
  int shift, bits;

  /// Up to `bits` bits, from just below bit `top` down.
  static Digit below(int top, int bits) { return {std::max(top - bits, 0), std::min(top, bits)}; }
  Index buckets() const { return Index{1} << bits; }
  Index operator()(Key key) const { return static_cast<Index>(key >> shift) & (buckets() - 1); }
};

template <class P>
void insertion_sort(Run<P> run) {
  for (Index i = 1; i < run.count; ++i) {
    const Key key = run.keys[i];
    const P position = run.positions[i];
    Index slot = i;
    for (; slot > 0 && run.keys[slot - 1] > key; --slot) {
      run.keys[slot] = run.keys[slot - 1];
      run.positions[slot] = run.positions[slot - 1];
    }
    run.keys[slot] = key;
    run.positions[slot] = position;
  }
}

/// Moves each key to the next slot of its digit. Without positions, a key's position is its index.
template <bool FarApart, class P, class Slot>
void distribute(Run<P> from, Index begin, Index end, Run<P> to, Digit digit, Slot* slots) {
  for (Index i = begin; i < end; ++i) {
    const Key key = from.keys[i];
    const Slot slot = slots[digit(key)]++;
    if constexpr (FarApart) {  // there are too many streams for the processor to follow
      const Index ahead = std::min<Index>(slot + 16, to.count);
      __builtin_prefetch(to.keys + ahead, 1);
      __builtin_prefetch(to.positions + ahead, 1);
    }
    to.keys[slot] = key;
    to.positions[slot] = from.positions != nullptr ? from.positions[i] : static_cast<P>(i);
  }
}

/// Sorts by two digits of the highest differing bits, and returns how many bits lie below them.
template <class P>
int sort_by_top_bits(Run<P> run, Run<P> scratch, Key differing) {
  const int bits = std::min((bits_in(run.count) + 6) / 2, kMostDigitBits);
  const Digit high = Digit::below(bits_in(differing), bits);
  const Digit low = Digit::below(high.shift, bits);
  std::array<std::uint32_t, 2 << kMostDigitBits> counts;
  std::uint32_t* low_slots = counts.data();
  std::uint32_t* high_slots = low_slots + low.buckets();
  std::fill_n(low_slots, low.buckets() + high.buckets(), 0);
  for (const Key key : std::span(run.keys, run.count)) {
    ++low_slots[low(key)];
    ++high_slots[high(key)];
  }
  std::exclusive_scan(low_slots, low_slots + low.buckets(), low_slots, 0U);
  std::exclusive_scan(high_slots, high_slots + high.buckets(), high_slots, 0U);
  distribute<false>(run, 0, run.count, scratch, low, low_slots);
  distribute<false>(scratch, 0, run.count, run, high, high_slots);
  return low.shift;
}

template <class P>
void sort_cached(Run<P> run, Run<P> scratch) {
  if (run.count <= kInsertionLength) return insertion_sort(run);
  const Key* keys = run.keys;
  const Key differing = differing_bits(keys, run.count, keys[0]);
  if (differing == 0) return;
  const int unsorted_bits = sort_by_top_bits(run, scratch, differing);
  for (Index i = 1; i < run.count; ++i) {
    if (keys[i - 1] <= keys[i]) continue;
    const auto ties = [&](Index k) { return ((keys[k] ^ keys[i]) >> unsorted_bits) == 0; };
    Index begin = i - 1;
    Index end = i + 1;
    while (begin > 0 && ties(begin - 1)) --begin;
    while (end < run.count && ties(end)) ++end;
    sort_cached(run.part(begin, end), scratch);
    i = end;
  }
}

template <class P>
void sort_large(Run<P> from, Run<P> to);

template <class P>
void sort_in_place(Run<P> run) {
  if (run.count <= kInsertionLength) {
    insertion_sort(run);
    return;
  }
  const Array<Key> keys(run.count);
  const Array<P> positions(run.count);
  const Run<P> scratch{keys.data(), positions.data(), run.count};
  if (run.count <= kCachedLength) {
    sort_cached(run, scratch);
    return;
  }
  parallel_for(run.count, kGrain, [&](Index begin, Index end) {
    std::copy(run.keys + begin, run.keys + end, scratch.keys + begin);
    std::copy(run.positions + begin, run.positions + end, scratch.positions + begin);
  });
  sort_large(scratch, run);
}

template <class P>
void sort_large(Run<P> from, Run<P> to) {
  const Index grain = std::max(kCachedLength, ceil_div(from.count, kMostChunks));
  const Index chunks = ceil_div(from.count, grain);
  std::atomic<Key> differing = 0;
  parallel_for(from.count, grain, [&](Index begin, Index end) {
    differing |= differing_bits(from.keys + begin, end - begin, from.keys[0]);
  });
  const Digit digit = Digit::below(
      bits_in(differing), std::clamp(bits_in(from.count) - kBucketBits, 1, kMostDigitBits));
  const Index buckets = digit.buckets();

  std::vector<Index> next(chunks * buckets);
  parallel_for(from.count, grain, [&, digit](Index begin, Index end) {
    Index* counts = &next[begin / grain * buckets];
    for (const Key key : std::span(from.keys + begin, from.keys + end)) ++counts[digit(key)];
  });
  std::vector<Index> starts(buckets + 1, from.count);
  for (Index bucket = 0, total = 0; bucket < buckets; ++bucket) {
    starts[bucket] = total;
    for (Index chunk = 0; chunk < chunks; ++chunk) {
      total += std::exchange(next[(chunk * buckets) + bucket], total);
    }
  }
  parallel_for(from.count, grain, [&](Index begin, Index end) {
    distribute<true>(from, begin, end, to, digit, &next[begin / grain * buckets]);
  });
  if (digit.shift == 0) return;
  parallel_for(buckets, 1, [&](Index bucket, Index) {
    sort_in_place(to.part(starts[bucket], starts[bucket + 1]));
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
  order.visit([&]<class P>(P* positions) {
    sort_large<P>({keys.data(), nullptr, count}, {sorted.data(), positions, count});
  });
  return {sorted, order};
}

Array<Key> sort_with_items(Array<Key> keys, void* items, Index item_bytes,
                           FunctionRef<void*()> make_room) {
  const Index count = keys.size();
  if (in_order(keys)) return keys;
  Array<Key> sorted(count);
  const auto carry = [&]<class P>(P* out) {
    sort_large<P>({keys.data(), static_cast<P*>(items), count}, {sorted.data(), out, count});
  };
  if (item_bytes == sizeof(std::int32_t)) {
    carry(static_cast<std::int32_t*>(make_room()));
  } else {
    carry(static_cast<std::int64_t*>(make_room()));
  }
  return sorted;
}

void sort_run(Key* keys, Index* positions, Key* key_scratch, Index* position_scratch, Index count) {
  sort_cached<Index>({keys, positions, count}, {key_scratch, position_scratch, count});
}

}  // namespace sparsor::detail
