#include "backend/cpu/sort/partition.hpp"

#include <array>
#include <atomic>
#include <numeric>

#include "backend/cpu/streaming.hpp"

namespace sparsor::detail {
namespace {

/// A bucket this long and its scratch stay in the second-level cache.
constexpr Index kKeysInBucket = Index{1} << 13;
constexpr Index kKeysForSample = 512;
constexpr Index kKeysInBlock = 32;
/// As much as one entry of the processor's page table cache covers.
constexpr Index kMostKeysInPage = 256;
constexpr Index kKeysAtOnce = 512;
constexpr Index kLeastChunk = Index{1} << 18;
constexpr Index kChunksForThread = 4;

/// Which bucket each key goes to: its highest digit, and where a sample shows that digit to be
/// crowded, some more bits.
class BucketMap {
 public:
  BucketMap(Key differing, const Array<Key>& sample, Index count)
      : digit_(differing, (count - 1) / kKeysInBucket), cells_(digit_.buckets()) {
    std::vector<Index> sampled(cells_.size());
    for (const Key key : sample) ++sampled[digit_(key)];
    for (std::size_t c = 0; c < cells_.size(); ++c) {
      const Index shares = sampled[c] * digit_.buckets() / sample.size();
      const int bits = shares < kCrowded ? 0 : std::min(bits_in(shares) - 1, digit_.shift);
      cells_[c] = {static_cast<std::uint16_t>(count_), static_cast<std::uint16_t>((1 << bits) - 1),
                   static_cast<std::uint32_t>(digit_.shift - bits)};
      count_ += Index{1} << bits;
    }
  }

  Index count() const { return count_; }

  /// Calls `f` with a function from a key to its bucket.
  template <class F>
  Key visit(const F& f) const {
    if (count_ == digit_.buckets()) return f(digit_);
    return f([digit = digit_, cells = cells_.data()](Key key) -> Index {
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

Array<Key> sample_of(const KeySource& keys) {
  Array<Key> sample(ceil_div(keys.count, kKeysForSample));
  parallel_for(sample.size(), grain_for(64), [&](Index first, Index last) {
    for (Index k = first; k < last; ++k) {
      keys.read(k * kKeysForSample, (k * kKeysForSample) + 1, &sample[k]);
    }
  });
  return sample;
}

/// The memory of the entries after the present ones, to be fetched a little at a time meanwhile.
struct Upcoming {
  const void* origin;
  Index stride;
  const void* items;
};

/// One chunk's entries, dealt into pages. A page is one bucket's, and only its last may have room.
template <class Item>
class ChunkPages {
 public:
  ChunkPages(Entry<Item>* room, Index page_size, Index buckets)
      : room_(room), page_size_(page_size), counts_(buckets), ends_(buckets) {}

  /// The count must be a whole block, except in a bucket's last call.
  void append(Index bucket, const Entry<Item>* entries, Index count,
              const StreamingWriter& writer) {
    if ((counts_[bucket] & (page_size_ - 1)) == 0) {
      ends_[bucket] = room_ + (size() * page_size_);
      owners_.push_back(bucket);
    }
    counts_[bucket] += count;
    writer.write(std::exchange(ends_[bucket], ends_[bucket] + count), entries,
                 count * sizeof *entries);
  }

  Index size() const { return std::ssize(owners_); }
  Index entries_in(Index bucket) const { return counts_[bucket]; }
  Index pages_in(Index bucket) const { return ceil_div(counts_[bucket], page_size_); }

  /// Writes each bucket's pages from `out[bucket]` on.
  void list(std::vector<Page<Item>*> out) const {
    std::vector<Index> left = counts_;
    for (const Entry<Item>* page = room_; const std::uint16_t bucket : owners_) {
      *out[bucket]++ = Page<Item>(page, std::min(left[bucket], page_size_));
      left[bucket] -= page_size_;
      page += page_size_;
    }
  }

 private:
  Entry<Item>* room_;
  Index page_size_;
  std::vector<Index> counts_;
  std::vector<Entry<Item>*> ends_;
  std::vector<std::uint16_t> owners_;
};

/// Stores to a thousand places would each wait for memory, so every bucket collects a block of a
/// few cache lines and sends them together.
template <class Item>
class OpenBlocks {
 public:
  OpenBlocks(ChunkPages<Item>& pages, Index buckets, Index result_bytes)
      : pages_(pages), writer_(result_bytes), held_(buckets * kKeysInBlock), slots_(buckets) {
    for (Index b = 0; b < buckets; ++b) slots_[b] = b * kKeysInBlock;
  }

  /// Out of line, so that all that the loop needs stays in registers.
  template <class BucketOf>
  [[gnu::noinline]] void add(const Key* keys, const Item* items, Index count, BucketOf bucket_of,
                             Upcoming upcoming) {
    const auto add_one = [=, this, held = held_.data(), slots = slots_.data()](Index i) {
      const Entry<Item> entry{keys[i], items[i]};
      const Index bucket = bucket_of(entry.key);
      const std::uint32_t slot = slots[bucket]++;
      held[slot] = entry;
      if ((slot + 1) % kKeysInBlock == 0) [[unlikely]] {
        send(bucket);
      }
    };
    const auto* coming = static_cast<const char*>(upcoming.origin);
    Index i = 0;
    for (; i + 4 <= count; i += 4, coming += 4 * upcoming.stride) {
      __builtin_prefetch(coming);
      __builtin_prefetch(coming + (2 * upcoming.stride));
      __builtin_prefetch(static_cast<const Item*>(upcoming.items) + i);
#pragma GCC unroll 4
      for (Index k = 0; k < 4; ++k) add_one(i + k);
    }
    for (; i < count; ++i) add_one(i);
  }

  void send_the_rest() {
    for (Index b = 0; b < slots_.size(); ++b) {
      if (slots_[b] % kKeysInBlock != 0) send(b);
    }
  }

 private:
  [[gnu::noinline]] void send(Index bucket) {
    const Index first = bucket * kKeysInBlock;
    pages_.append(bucket, &held_[first], std::exchange(slots_[bucket], first) - first, writer_);
  }

  ChunkPages<Item>& pages_;
  StreamingWriter writer_;
  Array<Entry<Item>> held_;
  Array<std::uint32_t> slots_;
};

template <class Item>
class Dealer {
 public:
  /// The sort's result is the same however the chunks are cut, so they may follow the threads.
  Dealer(const KeySource& keys, const Item* items, BucketMap map)
      : keys_(keys),
        items_(items),
        map_(std::move(map)),
        grain_(std::max(kLeastChunk, ceil_div(keys.count, kChunksForThread * thread_count()))) {
    const Index chunks = ceil_div(keys.count, grain_);
    const Index share = std::min(grain_, keys.count);
    // The last pages may be nearly empty, which must cost little memory.
    const Index page = std::clamp<Index>(std::bit_floor<Key>(share / map_.count() / 8),
                                         kKeysInBlock, kMostKeysInPage);
    const Index room = ((share / page) + map_.count()) * page;
    entries_ = Array<Entry<Item>>(chunks * room);
    for (Index c = 0; c < chunks; ++c) {
      chunks_.emplace_back(&entries_[c * room], page, map_.count());
    }
  }

  /// Returns the bits in which any key differs from `first`.
  Key deal(Key first) {
    std::atomic<Key> differing = 0;
    parallel_for(keys_.count, grain_, [&](Index begin, Index end) {
      differing |=
          map_.visit([&](auto bucket_of) { return deal_chunk({begin, end}, bucket_of, first); });
    });
    return differing;
  }

  std::vector<Bucket<Item>> buckets() const {
    Index total = 0;
    for (const ChunkPages<Item>& chunk : chunks_) total += chunk.size();
    const Array<Page<Item>> pages(total);
    std::vector<std::vector<Page<Item>*>> lists(chunks_.size());
    std::vector<Bucket<Item>> filled;
    Page<Item>* next = pages.data();
    for (Index b = 0; b < map_.count(); ++b) {
      Page<Item>* const first = next;
      Index count = 0;
      for (std::size_t c = 0; c < chunks_.size(); ++c) {
        lists[c].push_back(std::exchange(next, next + chunks_[c].pages_in(b)));
        count += chunks_[c].entries_in(b);
      }
      if (count > 0) filled.push_back({count, {first, next}, entries_, pages});
    }
    parallel_for(std::ssize(chunks_), 1,
                 [&](Index c, Index) { chunks_[c].list(std::move(lists[c])); });
    return filled;
  }

 private:
  template <class BucketOf>
  Key deal_chunk(Interval chunk, BucketOf bucket_of, Key first) {
    OpenBlocks<Item> blocks(chunks_[chunk.begin / grain_], map_.count(),
                            keys_.count * sizeof(Entry<Item>));
    Key differing = 0;
    std::array<Key, kKeysAtOnce> keys;
    std::array<Item, kKeysAtOnce> positions;
    const auto items_at = [&](Index i) {
      return items_ != nullptr ? items_ + i : positions.data();
    };
    for (Index begin = chunk.begin; begin < chunk.end; begin += kKeysAtOnce) {
      const Index count = std::min(kKeysAtOnce, chunk.end - begin);
      keys_.read(begin, begin + count, keys.data());
      differing |= differing_bits(keys.data(), count, first);
      if (items_ == nullptr) std::iota(positions.begin(), positions.begin() + count, begin);
      const Index next = std::min(begin + count, keys_.count - count);
      const char* origin = static_cast<const char*>(keys_.origin) + (next * keys_.stride);
      blocks.add(keys.data(), items_at(begin), count, bucket_of,
                 {origin, keys_.stride, items_at(next)});
    }
    blocks.send_the_rest();
    return differing;
  }

  const KeySource& keys_;
  const Item* items_;
  BucketMap map_;
  Index grain_;
  Array<Entry<Item>> entries_;
  std::vector<ChunkPages<Item>> chunks_;
};

template <class Item>
Bucket<Item> one_bucket(const KeySource& source, const Item* items) {
  const Array<Key> keys(source.count);
  source.read(0, source.count, keys.data());
  const Array<Entry<Item>> entries(source.count);
  for (Index i = 0; i < source.count; ++i) {
    entries[i] = {keys[i], items != nullptr ? items[i] : static_cast<Item>(i)};
  }
  const Array<Page<Item>> pages(1);
  pages[0] = Page<Item>(entries.data(), source.count);
  return {source.count, {pages.data(), 1}, entries, pages};
}

}  // namespace

template <class Item>
std::vector<Bucket<Item>> partition(const KeySource& keys, const Item* items) {
  if (keys.count == 0) return {};
  if (keys.count <= 2 * kKeysInBucket) return {one_bucket(keys, items)};
  // The highest differing bit is guessed from a sample, and checked on the way.
  const Array<Key> sample = sample_of(keys);
  for (Key guess = differing_bits(sample.data(), sample.size(), sample[0]);;) {
    Dealer<Item> dealer(keys, items, BucketMap(guess, sample, keys.count));
    const Key differing = dealer.deal(sample[0]);
    if (bits_in(differing) <= bits_in(guess)) return dealer.buckets();
    guess = differing;
  }
}

template std::vector<Bucket<std::int32_t>> partition(const KeySource&, const std::int32_t*);
template std::vector<Bucket<std::int64_t>> partition(const KeySource&, const std::int64_t*);

}  // namespace sparsor::detail
