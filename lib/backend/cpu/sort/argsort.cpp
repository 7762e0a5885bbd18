// argsort: each number becomes a key whose bits sort as it does.
#include <algorithm>
#include <bit>

#include "dense/access.hpp"
#include "backend/cpu/block_reader.hpp"
#include "dense/reduce/statistics.hpp"
#include "backend/cpu/sort/cached_sort.hpp"
#include "backend/cpu/sort/radix_sort.hpp"

namespace sparsor {

using namespace detail;

namespace {

constexpr Key kTopBit = Key{1} << 63;

Key sort_key(Index value) { return static_cast<Key>(value) ^ kTopBit; }

Key sort_key(double value) {
  if (value != value) return ~Key{0};
  const auto bits = std::bit_cast<Key>(value == 0 ? 0.0 : value);
  return value < 0 ? ~bits : bits | kTopBit;
}

void read_keys(const Tensor& lines, Index begin, Index end, Key* keys) {
  const auto read_as = [&]<class T>(T) {
    Reader reader(lines, dtype_of<T>);
    const T* values = reader.read<T>(begin, end - begin);
    std::transform(values, values + (end - begin), keys, [](T value) { return sort_key(value); });
  };
  return is_inexact(lines.dtype()) ? read_as(double{}) : read_as(Index{});
}

void sort_long_line(const Tensor& lines, Index first, Index length, Index* out) {
  Array<Key> keys(length);
  parallel_for(length, kGrain, [&](Index begin, Index end) {
    read_keys(lines, first + begin, first + end, &keys[begin]);
  });
  const auto order = sort_keys(std::move(keys)).order;
  parallel_for(length, kGrain, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) out[i] = order ? (*order)[i] : i;
  });
}

void sort_short_lines(const Tensor& lines, Index first, Index last, Index length, Index* out) {
  const Array<Key> keys(last - first);
  read_keys(lines, first, last, keys.data());
  CachedSort<Index> sorter;
  for (Index at = 0; at < last - first; at += length) {
    const std::span line = sorter.room_for(length);
    for (Index i = 0; i < length; ++i) line[i] = {keys[at + i], i};
    std::copy_n(sorter.sort().items, length, out + at);
  }
}

}  // namespace

Tensor argsort(const Tensor& x, int axis) {
  require_ordered("argsort", x.dtype());
  axis = resolve_axis("argsort", axis, x.shape());
  const AxisList swap = swapped_axes(x.rank(), axis, x.rank() - 1);
  const Tensor lines = permuted_view(x, swap);
  const Tensor order = allocate("argsort", lines.shape(), DType::int64);
  const Index length = lines.shape()[-1];
  parallel_for(x.size(), grain_for(length) * length, [&](Index begin, Index end) {
    if (length > kGrain) {
      sort_long_line(lines, begin, length, elements<Index>(order) + begin);
    } else {
      sort_short_lines(lines, begin, end, length, elements<Index>(order) + begin);
    }
  });
  return contiguous(permuted_view(order, swap));
}

}  // namespace sparsor
