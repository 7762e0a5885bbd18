// Most-significant-digit radix sort. Each level splits the range that its keys really span, so
// skewed keys cost only more levels. Large runs are split in parallel into buckets that fit the
// cache; there, one pass with about a bucket for each key leaves little for an insertion sort.
#include "kernels/radix_sort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "core/shapes.hpp"

namespace sparsor::detail {
namespace {

constexpr Index kInsertionLength = 24;
constexpr Index kCachedLength = Index{1} << 16;
constexpr int kMostCachedBits = 13;
constexpr Index kMostChunks = 64;

template <class P>
struct Run {
  Key* keys;
  P* positions;
  Index count;

  Run part(Index begin, Index end) const { return {keys + begin, positions + begin, end - begin}; }
};

struct Span {
  Key low = ~Key{0};
  Key high = 0;
};

Span span_of(const Key* keys, Index count) {
  Span span;
  for (Index i = 0; i < count; ++i) {
    span = {std::min(span.low, keys[i]), std::max(span.high, keys[i])};
  }
  return span;
}

/// Maps the keys of a span, in order, to at most 2^bits buckets.
class Digit {
 public:
  Digit(Span span, int bits)
      : low_(span.low),
        shift_(std::max(0, static_cast<int>(std::bit_width(span.high - span.low)) - bits)),
        buckets_((*this)(span.high) + 1) {}

  Index operator()(Key key) const { return static_cast<Index>((key - low_) >> shift_); }
  Index buckets() const { return buckets_; }

 private:
  Key low_;
  int shift_;
  Index buckets_;
};

int bits_for(Index count) { return static_cast<int>(std::bit_width(static_cast<Key>(count))); }

/// `from` may be `to`.
template <class P>
void insertion_sort(Run<P> from, Run<P> to) {
  for (Index i = 0; i < from.count; ++i) {
    const Key key = from.keys[i];
    const P position = from.positions[i];
    Index slot = i;
    for (; slot > 0 && to.keys[slot - 1] > key; --slot) {
      to.keys[slot] = to.keys[slot - 1];
      to.positions[slot] = to.positions[slot - 1];
    }
    to.keys[slot] = key;
    to.positions[slot] = position;
  }
}

template <class P>
void sort_cached(Run<P> run, Run<P> scratch) {
  if (run.count <= kInsertionLength) {
    insertion_sort(run, run);
    return;
  }
  const Span span = span_of(run.keys, run.count);
  if (span.low == span.high) return;
  const Digit digit(span, std::min(bits_for(run.count), kMostCachedBits));
  std::vector<P> next(digit.buckets() + 1);
  for (Index i = 0; i < run.count; ++i) ++next[digit(run.keys[i]) + 1];
  P longest = 0;
  for (Index bucket = 0; bucket < digit.buckets(); ++bucket) {
    longest = std::max(longest, next[bucket + 1]);
    next[bucket + 1] += next[bucket];
  }
  for (Index i = 0; i < run.count; ++i) {
    const Key key = run.keys[i];
    const P slot = next[digit(key)]++;
    scratch.keys[slot] = key;
    scratch.positions[slot] = run.positions[i];
  }
  for (Index bucket = 0, begin = 0; longest > kInsertionLength && bucket < digit.buckets();
       begin = next[bucket++]) {
    if (next[bucket] - begin > kInsertionLength) {
      sort_cached(scratch.part(begin, next[bucket]), run.part(begin, next[bucket]));
    }
  }
  insertion_sort(scratch.part(0, run.count), run);
}

template <class P>
void sort_large(Run<P> from, Run<P> to);

template <class P>
void sort_in_place(Run<P> run) {
  if (run.count <= kInsertionLength) {
    insertion_sort(run, run);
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

/// Without positions in `from`, each key's position is its index.
template <class P>
void sort_large(Run<P> from, Run<P> to) {
  const Index grain = std::max(kCachedLength, ceil_div(from.count, kMostChunks));
  const Index chunks = ceil_div(from.count, grain);
  std::vector<Span> spans(chunks);
  parallel_for(from.count, grain, [&](Index begin, Index end) {
    spans[begin / grain] = span_of(from.keys + begin, end - begin);
  });
  const Span span{std::ranges::min(spans, {}, &Span::low).low,
                  std::ranges::max(spans, {}, &Span::high).high};
  const Digit digit(span, std::clamp(bits_for(from.count) - kMostCachedBits, 1, 11));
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
    Index* slots = &next[begin / grain * buckets];
    const Digit bucket_of = digit;  // a local copy, which the stores cannot alias
    for (Index i = begin; i < end; ++i) {
      const Key key = from.keys[i];
      const Index slot = slots[bucket_of(key)]++;
      to.keys[slot] = key;
      to.positions[slot] = from.positions != nullptr ? from.positions[i] : static_cast<P>(i);
    }
  });
  if (span.low == span.high) return;
  parallel_for(buckets, 1, [&](Index bucket, Index) {
    sort_in_place(to.part(starts[bucket], starts[bucket + 1]));
  });
}

}  // namespace

SortedKeys sort_keys(Array<Key> keys) {
  const Index count = keys.size();
  const bool in_order = all_chunks(count, [&](Index begin, Index end) {
    return std::is_sorted(keys.data() + begin, keys.data() + std::min(end + 1, count));
  });
  if (in_order) return {std::move(keys), std::nullopt};
  const Array<Key> sorted(count);
  const IndexArray order(count, count);
  order.visit([&]<class P>(P* positions) {
    sort_large<P>({keys.data(), nullptr, count}, {sorted.data(), positions, count});
  });
  return {sorted, order};
}

void sort_run(Key* keys, Index* positions, Key* key_scratch, Index* position_scratch, Index count) {
  sort_cached<Index>({keys, positions, count}, {key_scratch, position_scratch, count});
}

}  // namespace sparsor::detail
