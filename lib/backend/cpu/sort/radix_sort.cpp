// Most-significant-digit radix sort. Each level splits, in parallel, on the highest bits in which
// its keys differ, so skewed keys cost only more levels. It ends with buckets that fit the cache.
#include "backend/cpu/sort/radix_sort.hpp"

#include <array>
#include <cstring>

#include "core/parallel/appender.hpp"
#include "backend/cpu/sort/cached_sort.hpp"
#include "backend/cpu/streaming.hpp"

namespace sparsor::detail {
namespace {

KeySource stored(const Array<Key>& keys) {
  const auto read = [all = keys.data()](Index begin, Index end, Key* out) {
    std::copy(all + begin, all + end, out);
  };
  return {keys.size(), read, keys.data(), sizeof(Key)};
}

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
  return partition(stored(keys), items.data());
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

bool is_ascending(const KeySource& source, Ties ties) {
  const auto descends = [ties](Key a, Key b) { return ties == Ties::allowed ? a > b : a >= b; };
  return all_chunks(source.count, [&](Index begin, Index end) {
    constexpr Index kKeys = 1024;
    std::array<Key, kKeys + 1> keys;
    for (; begin < end; begin += kKeys) {
      const Index count = std::min(kKeys + 1, source.count - begin);
      source.read(begin, begin + count, keys.data());
      const auto* stop = keys.cbegin() + count;
      if (std::adjacent_find(keys.cbegin(), stop, descends) != stop) return false;
    }
    return true;
  });
}

template <class Item>
RadixSort<Item>::RadixSort(const KeySource& keys, const Item* items)
    : count_(keys.count), stretches_(split_long(partition(keys, items))) {}

template <class Item>
Index RadixSort<Item>::finish(FunctionRef<Index(Keyed<Item>, Entry<Item>*)> shorten,
                              FunctionRef<void(Keyed<Item>, Index)> write) const {
  return parallel_append(std::ssize(stretches_), count_, [&](Appender& appender) {
    CachedSort<Item> sorter;
    while (const std::optional<Index> task = appender.take_task()) {
      const Bucket<Item>& stretch = stretches_[*task];
      Entry<Item>* const room = sorter.room_for(stretch.count).data();
      join_pages(stretch, room);
      Keyed<Item> sorted = sorter.sort();
      sorted.count = shorten(sorted, room);
      write(sorted, appender.place(sorted.count));
    }
  });
}

template class RadixSort<std::int32_t>;
template class RadixSort<std::int64_t>;

SortedKeys sort_keys(Array<Key> keys) {
  const Index count = keys.size();
  if (is_ascending(stored(keys), Ties::allowed)) return {std::move(keys), std::nullopt};
  const IndexArray order(count, count);
  order.visit([&]<class I>(I* positions) {
    const RadixSort<I> sort(stored(keys), nullptr);
    sort.finish([](Keyed<I> stretch, Entry<I>*) { return stretch.count; },
                [&](Keyed<I> stretch, Index at) {
                  const Outlet outlet(count * sizeof(Entry<I>));
                  outlet.write(&keys[at], stretch.keys, stretch.count * sizeof(Key));
                  outlet.write(positions + at, stretch.items, stretch.count * sizeof(I));
                });
  });
  return {keys, order};
}

}  // namespace sparsor::detail
