// Most-significant-digit radix sort. Each level splits, in parallel, on the highest bits in which
// its keys differ, so skewed keys cost only more levels. It ends with buckets that fit the cache.
#include "backend/cpu/sort/radix_sort.hpp"

#include <array>
#include <cstring>

#include "backend/cpu/sort/cached_sort.hpp"
#include "backend/cpu/streaming.hpp"

namespace sparsor::detail {
namespace {

template <class Item>
std::vector<Bucket<Item>> partition_again(const Bucket<Item>& bucket) {
  const Array<Key> keys(bucket.count);
  const Array<Item> items(bucket.count);
  const Index pages = std::ssize(bucket.pages);
  const Index grain = grain_for(bucket.count / pages);
  const std::vector<Index> offsets = chunk_offsets(pages, grain, [&](Index first, Index last) {
    Index count = 0;
    for (Index b = first; b < last; ++b) count += std::ssize(bucket.pages[b]);
    return count;
  });
  parallel_for(pages, grain, [&](Index first, Index last) {
    const Keyed<Item> joined{keys.data(), items.data(), bucket.count};
    for (Index b = first, at = offsets[first / grain]; b < last; ++b) {
      for (const Entry<Item> entry : bucket.pages[b]) joined.set(at++, entry);
    }
  });
  const auto read = [&](Index begin, Index end, Key* out) {
    std::copy(&keys[begin], &keys[end], out);
  };
  return partition({keys.size(), read, keys.data(), sizeof(Key)}, items.data());
}

/// Splits the buckets that do not fit the cache, unless their keys are all equal.
template <class Item>
std::vector<Bucket<Item>> split_long(std::vector<Bucket<Item>> buckets) {
  const auto is_long = [](const Bucket<Item>& bucket) { return bucket.count > kMostCached; };
  if (buckets.size() == 1 || std::ranges::none_of(buckets, is_long)) return buckets;
  std::vector<std::vector<Bucket<Item>>> parts(buckets.size());
  parallel_for(std::ssize(buckets), 1, [&](Index b, Index) {
    parts[b] =
        is_long(buckets[b]) ? split_long(partition_again(buckets[b])) : std::vector{buckets[b]};
  });
  buckets.clear();
  for (const auto& part : parts) buckets.insert(buckets.end(), part.begin(), part.end());
  return buckets;
}

template <class Item>
void join_pages(const Bucket<Item>& bucket, Entry<Item>* out) {
  constexpr Index kAtOnce = 4;
  const std::span pages = bucket.pages;
  for (std::size_t p = 0; p < pages.size(); ++p) {
    const Entry<Item>* coming = pages[std::min(p + 1, pages.size() - 1)].data();
    const Entry<Item>* in = pages[p].data();
    Index left = std::ssize(pages[p]);
    for (; left >= kAtOnce; left -= kAtOnce, in += kAtOnce, coming += kAtOnce, out += kAtOnce) {
      __builtin_prefetch(coming);
      std::memcpy(out, in, kAtOnce * sizeof *in);
    }
    out = std::copy_n(in, left, out);
  }
}

}  // namespace

Ascent ascent_of(const KeySource& keys) {
  std::atomic<bool> has_ties = false;
  const bool ascends = all_chunks(keys.count, [&](Index begin, Index end) {
    constexpr Index kKeys = 1024;
    std::array<Key, kKeys + 1> some;
    for (; begin < end; begin += kKeys) {
      const Index count = std::min(kKeys + 1, keys.count - begin);
      keys.read(begin, begin + count, some.data());
      const auto* stop = some.cbegin() + count;
      const auto* level = std::adjacent_find(some.cbegin(), stop, std::greater_equal());
      if (!std::is_sorted(level, stop)) return false;
      if (level != stop) has_ties.store(true, std::memory_order_relaxed);
    }
    return true;
  });
  if (!ascends) return Ascent::none;
  return has_ties ? Ascent::with_ties : Ascent::strict;
}

template <class Item>
RadixSort<Item>::RadixSort(const KeySource& keys, const Item* items)
    : stretches_(split_long(partition(keys, items))) {}

template <class Item>
Index RadixSort<Item>::finish(FunctionRef<void(Keyed<Item>, Index, Appender&)> use) const {
  std::vector<Index> firsts{0};
  for (const Bucket<Item>& stretch : stretches_) firsts.push_back(firsts.back() + stretch.count);
  return parallel_append(std::ssize(stretches_), firsts.back(), [&](Appender& appender) {
    CachedSort<Item> sorter;
    while (const std::optional<Index> task = appender.take_task()) {
      join_pages(stretches_[*task], sorter.room_for(stretches_[*task].count).data());
      use(sorter.sort(), firsts[*task], appender);
    }
  });
}

template class RadixSort<std::int32_t>;
template class RadixSort<std::int64_t>;

std::optional<IndexArray> order_of(const KeySource& keys) {
  if (ascent_of(keys) != Ascent::none) return std::nullopt;
  IndexArray order(keys.count, keys.count);
  order.visit([&]<class I>(I* positions) {
    RadixSort<I>(keys, nullptr).finish([&](Keyed<I> stretch, Index, Appender& appender) {
      StreamingWriter(keys.count * sizeof(Entry<I>))
          .write(positions + appender.place(stretch.count), stretch.items,
                 stretch.count * sizeof(I));
    });
  });
  return order;
}

}  // namespace sparsor::detail
