// Sorting numbers with no regard to where they came from, on Highway's vector quicksort.
// Special case: it is 1.5 to 2.8 times as fast as finding their order and then reading them.
#include <hwy/contrib/sort/vqsort.h>

#include "backend/cpu/block_reader.hpp"
#include "backend/cpu/sort/key_loops.hpp"
#include "backend/cpu/sort/partition.hpp"
#include "backend/cpu/sort/sort_key.hpp"
#include "backend/sort.hpp"

namespace sparsor::detail {
namespace {

/// Each thread needs one of its own. T holds every number of the dtype.
template <class T>
class KeySorter {
 public:
  KeySorter(const Strided& x, const Strided& out) : reader_(x, dtype_of<T>), out_(out) {}

  void read(Index first, Index count, Key* keys) {
    make_sort_keys(reader_.read(first, count), std::floating_point<T>, count, keys);
  }

  /// Sorts keys from these elements, and writes their numbers from `place` on.
  void write_sorted(std::span<Key> keys, Interval source, Index place) {
    sorter_(keys.data(), keys.size(), hwy::SortAscending());
    std::array<T, kBlock> numbers;
    for (Index done = 0; done < std::ssize(keys); done += kBlock) {
      const Index count = std::min(kBlock, std::ssize(keys) - done);
      for (Index i = 0; i < count; ++i) numbers[i] = number_of<T>(keys[done + i]);
      write(numbers.data(), count, place + done);
    }
    if constexpr (std::floating_point<T>) {
      for (const Key shared : {sort_key(0.0), sort_key(std::nan(""))}) {
        const auto found = std::ranges::lower_bound(keys, shared);
        if (found != keys.end() && *found == shared)
          write_originals(shared, source, place + (found - keys.begin()));
      }
    }
  }

 private:
  void write(const void* numbers, Index count, Index place) const {
    narrow_(out_.at(place), &numbers, count);
  }

  /// Zeros share a key, and so do NaNs. They keep their bits and their order.
  void write_originals(Key shared, Interval source, Index place) {
    std::array<T, kBlock> found;
    for (Index first = source.begin; first < source.end; first += kBlock) {
      const Index count = std::min(kBlock, source.end - first);
      Index kept = 0;
      for (const T number : std::span(reader_.template read<T>(first, count), count)) {
        found[kept] = number;
        kept += sort_key(number) == shared ? 1 : 0;
      }
      write(found.data(), kept, std::exchange(place, place + kept));
    }
  }

  BlockReader reader_;
  const Strided& out_;
  Loop narrow_ = cast_loop(dtype_of<T>, out_.dtype);
  hwy::Sorter sorter_;
};

/// The threads first deal the keys into buckets.
template <class T>
void sort_long_line(const Strided& x, Interval line, const Strided& out) {
  const auto read = [&](Index begin, Index end, Key* keys) {
    BlockReader reader(x, dtype_of<T>);
    make_sort_keys(reader.read(line.begin + begin, end - begin), std::floating_point<T>,
                   end - begin, keys);
  };
  const auto buckets = partition<std::int32_t>({line.end - line.begin, read}, nullptr);
  std::vector<Index> places{line.begin};
  for (const auto& bucket : buckets) places.push_back(places.back() + bucket.count);
  parallel_for(std::ssize(buckets), 1, [&](Index b, Index) {
    const Array<Key> keys(buckets[b].count);
    for (Key* next = keys.data(); const auto& page : buckets[b].pages) {
      for (const auto& entry : page) *next++ = entry.key;
    }
    KeySorter<T>(x, out).write_sorted({keys.begin(), keys.end()}, line, places[b]);
  });
}

}  // namespace

bool backend::try_sort_values(const Strided& x, const Strided& out) {
  const Index length = x.shape.back();
  if (length <= kFewKeys) return false;
  with_ordered_type(x.dtype, [&]<class T>(T) {
    parallel_for(x.size, grain_for(length) * length, [&](Index begin, Index end) {
      if (length > 4 * kGrain) return sort_long_line<T>(x, {begin, end}, out);
      KeySorter<T> sorter(x, out);
      const Array<Key> keys(length);
      for (; begin < end; begin += length) {
        sorter.read(begin, length, keys.data());
        sorter.write_sorted({keys.begin(), keys.end()}, {begin, begin + length}, begin);
      }
    });
  });
  return true;
}

}  // namespace sparsor::detail
