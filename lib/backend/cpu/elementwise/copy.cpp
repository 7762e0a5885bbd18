// Copies between any layouts and dtypes.
#include "backend/cpu/block_reader.hpp"
#include "backend/elementwise.hpp"
#include "core/parallel/parallel.hpp"

namespace sparsor::detail {
namespace {

/// Fills this part of `to`, on this thread.
void copy_part(const Strided& from, const Strided& to, Index first, Interval part) {
  auto [begin, end] = part;
  BlockReader reader(from, to.dtype);
  if (to.is_contiguous) return reader.copy(first + begin, end - begin, to.at(begin));
  const BlockReader target(to, to.dtype);
  for (Index count = 0; begin < end; begin += count) {
    // What cannot go straight to a long row passes through a block that stays in cache.
    count = std::min(end - begin, target.has_long_rows() ? target.rest_of_row(begin) : 4 * kBlock);
    if (const std::byte* place = target.in_place(begin, count)) {
      reader.copy(first + begin, count, const_cast<std::byte*>(place));
    } else {
      target.write(begin, count, reader.read(first + begin, count));
    }
  }
}

}  // namespace

void backend::copy(const Strided& from, const Strided& to, Index first) {
  const bool is_large_whole = to.size > kGrain && to.size == from.size && to.is_contiguous;
  if (is_large_whole && BlockReader(from, to.dtype).try_copy_transposed(to.data)) return;
  parallel_for(to.size, kGrain, [&](Index begin, Index end) {
    // Special case: reading one element takes 1.4 to 2.2 times as long through a reader.
    if (from.size == 1 && to.size == 1 && from.data != nullptr)
      return cast_loop(from.dtype, to.dtype)(to.data, &from.data, 1);
    copy_part(from, to, first, {begin, end});
  });
}

void backend::copy_side_by_side(std::span<const Strided> from, std::span<const Strided> to,
                                Index rows) {
  Index row = 0;
  for (const Strided& part : to) row += part.size / rows;
  // A part's share of a chunk must pay for its readers.
  const Index grain = std::max(grain_for(2 * row), ceil_div(kBlock * std::ssize(to), row));
  if (grain == 1) {
    for (std::size_t k = 0; k < to.size(); ++k) copy(from[k], to[k]);
    return;
  }
  parallel_for(rows, grain, [&](Index begin, Index end) {
    Meter::add_steps((end - begin) * row);
    for (std::size_t k = 0; k < to.size(); ++k) {
      const Index width = to[k].size / rows;
      if (width > 0) copy_part(from[k], to[k], 0, {begin * width, end * width});
    }
  });
}

}  // namespace sparsor::detail
