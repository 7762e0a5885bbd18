// argsort, by the numbers' keys.
#include <algorithm>

#include "backend/cpu/block_reader.hpp"
#include "backend/cpu/sort/cached_sort.hpp"
#include "backend/cpu/sort/key_loops.hpp"
#include "backend/cpu/sort/radix_sort.hpp"
#include "backend/cpu/sort/sort_key.hpp"
#include "backend/elementwise.hpp"
#include "backend/sort.hpp"

namespace sparsor::detail {
namespace {

void read_keys(const Strided& lines, Index begin, Index end, Key* keys) {
  with_ordered_type(lines.dtype, [&]<class T>(T) {
    BlockReader reader(lines, dtype_of<T>);
    make_sort_keys(reader.read(begin, end - begin), std::floating_point<T>, end - begin, keys);
  });
}

void sort_long_line(const Strided& lines, Index first, const Strided& out) {
  const auto read = [&](Index begin, Index end, Key* keys) {
    read_keys(lines, first + begin, first + end, keys);
  };
  const std::optional<IndexArray> order = order_of({out.size, read});
  backend::copy(order ? raw(*order) : positions_below(out.size), out);
}

void sort_short_lines(const Strided& lines, Index first, Index last, Index length, Index* out) {
  const Array<Key> keys(last - first);
  read_keys(lines, first, last, keys.data());
  CachedSort<Index> sorter;
  for (Index at = 0; at < last - first; at += length) {
    if (length <= kFewKeys) {
      order_few(&keys[at], length, false, length, out + at);
      continue;
    }
    const std::span line = sorter.room_for(length);
    for (Index i = 0; i < length; ++i) line[i] = {keys[at + i], i};
    std::copy_n(sorter.sort().items, length, out + at);
  }
}

}  // namespace

void backend::argsort(const Strided& x, const Strided& out) {
  const Index length = x.shape.back();
  parallel_for(x.size, grain_for(length) * length, [&](Index begin, Index end) {
    if (length > kGrain) return sort_long_line(x, begin, out.part(begin, length));
    sort_short_lines(x, begin, end, length, out.as<Index>() + begin);
  });
}

}  // namespace sparsor::detail
