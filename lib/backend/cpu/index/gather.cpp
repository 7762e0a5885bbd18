// Moving rows by their positions. The time goes into scattered reads, which are prefetched.
#include <algorithm>
#include <cstring>

#include "backend/cpu/copy_items.hpp"
#include "backend/cpu/index/blocked_positions.hpp"
#include "backend/cpu/streaming.hpp"

namespace sparsor::detail {
namespace {

/// Positions up to `count + ahead` must be readable.
template <class Item, class I>
[[gnu::noinline]] void gather_block(Item* __restrict out, const Item* in, const I* positions,
                                    Index count, Index ahead, const Item& fill) {
  I signs = 0;
  for (Index i = 0; i < count; ++i) signs |= positions[i] | positions[i + ahead];
  // The processor fetches by itself what is read nearly in order, as by a filter.
  if (signs >= 0 && static_cast<std::uint64_t>(positions[count - 1] - positions[0]) <
                        4 * static_cast<std::uint64_t>(count)) {
#pragma GCC unroll 4
    for (Index i = 0; i < count; ++i) out[i] = in[positions[i]];
    return;
  }
  if (signs >= 0) {
#pragma GCC unroll 4
    for (Index i = 0; i < count; ++i) {
      __builtin_prefetch(in + positions[i + ahead]);
      out[i] = in[positions[i]];
    }
    return;
  }
  const std::array sources{in, &fill};
  for (Index i = 0; i < count; ++i) {
    __builtin_prefetch(in + std::abs(positions[i + ahead]));
    // Which entries are missing cannot be predicted, so this must not branch.
    const auto missing = static_cast<std::make_unsigned_t<I>>(positions[i]) >> (8 * sizeof(I) - 1);
    out[i] = sources[missing][positions[i] + static_cast<I>(missing)];
  }
}

template <class Item, class I>
void gather_items(Item* out, const Item* in, const I* positions, Index count, const Item& fill) {
  parallel_for(count, kGrain, [&](Index first, Index last) {
    StreamingWriter(count * sizeof(Item))
        .fill(out, {first, last}, [&](Item* block, Index begin, Index end) {
          fetch_ahead(positions + begin, (end - begin) * sizeof(I));
          gather_block(block, in, positions + begin, end - begin,
                       std::min(kGatherAhead, count - end), fill);
        });
  });
}

/// Where each element of a row lies, in elements from the row's first.
Array<Index> offsets_in_row(const Strided& x, Index width) {
  Array<Index> offsets(width);
  offsets[0] = 0;
  for (Index axis = std::ssize(x.shape) - 1, done = 1; axis > 0; done *= x.shape[axis--]) {
    for (Index i = done; i < done * x.shape[axis]; ++i)
      offsets[i] = offsets[i - done] + x.strides[axis];
  }
  return offsets;
}

template <class Item>
void gather_rows(Item* out, const Strided& x, const IndexArray& positions, Index width,
                 const Item& fill) {
  const Array<Index> offsets = x.is_contiguous ? Array<Index>() : offsets_in_row(x, width);
  parallel_for(positions.size(), grain_for(width), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      if (positions[i] < 0) {
        std::fill_n(out + (i * width), width, fill);
      } else if (x.is_contiguous) {
        std::copy_n(x.as<Item>() + (positions[i] * width), width, out + (i * width));
      } else {
        const Item* row = x.as<Item>() + (positions[i] * x.strides[0]);
        std::ranges::transform(offsets, out + (i * width), [row](Index at) { return row[at]; });
      }
    }
  });
}

/// Writes rows `wanted` of the result, counted through all its outer parts.
template <class Item, class I>
void gather_in_parts(Item* __restrict out, const Item* in, AroundAxis layout,
                     std::span<const I> positions, Interval wanted) {
  const Index count = std::ssize(positions);
  const Index width = layout.width;
  in += wanted.begin / count * layout.rows * width;
  for (Index start = wanted.begin / count * count; start < wanted.end; start += count) {
    const Index first = std::max(start, wanted.begin) - start;
    const Index last = std::min(count, wanted.end - start);
    for (Index i = first; width == 1 && i < last; ++i) out[start + i] = in[positions[i]];
    for (Index i = first; width > 1 && i < last; ++i)
      std::copy_n(in + (positions[i] * width), width, out + ((start + i) * width));
    in += layout.rows * width;
  }
}

}  // namespace

void backend::gather(const Strided& x, const IndexArray& positions, const Item& fill,
                     const Strided& out) {
  if (out.size == 0) return;
  const Index width = out.size / positions.size();
  with_item(x.dtype, [&]<class T>(T missing) {
    std::memcpy(&missing, &fill, sizeof missing);
    if (width > 1 || !x.is_contiguous || x.size == 0)
      return gather_rows(out.as<T>(), x, positions, width, missing);
    const FactorRows near = within_caches({x, positions});
    near.rows.visit([&](const auto* from) {
      gather_items(out.as<T>(), near.matrix.as<const T>(), from, out.size, missing);
    });
  });
}

void backend::gather(const Strided& x, AroundAxis layout, const IndexArray& positions,
                     const Strided& out) {
  parallel_for(layout.outer * positions.size(), grain_for(layout.width),
               [&](Index begin, Index end) {
                 with_item(x.dtype, [&]<class T>(T) {
                   positions.visit([&]<class I>(const I* from) {
                     gather_in_parts<T, I>(out.as<T>(), x.as<T>(), layout,
                                           std::span(from, positions.size()), {begin, end});
                   });
                 });
               });
}

void backend::gather_runs(const Strided& x, const IndexArray& firsts, const IndexArray& starts,
                          const Strided& out) {
  constexpr Index kRunsAhead = 16;
  const Index runs = run_count(starts);
  const Index item = item_bytes(x.dtype);
  parallel_for(
      out.size, kGrain,
      [&, in = x.as<const std::byte>(), to = out.as<std::byte>()](Index begin, Index end) {
        for (Index run = first_where(0, runs, [&](Index s) { return starts[s + 1] > begin; });
             begin < end; ++run) {
          const std::byte* coming = in + (firsts[std::min(run + kRunsAhead, runs - 1)] * item);
          __builtin_prefetch(coming);
          __builtin_prefetch(coming + kCacheLine);
          const Index stop = std::min(starts[run + 1], end);
          copy_items(in + ((firsts[run] + begin - starts[run]) * item), (stop - begin) * item,
                     to + (begin * item));
          begin = stop;
        }
      });
}

void backend::gather_along(const Strided& x, AroundAxis layout, const IndexArray& positions,
                           const Strided& out) {
  const Index width = layout.width;
  const Index part = out.size / layout.outer;
  with_item(x.dtype, [&]<class T>(T) {
    parallel_for(out.size, kGrain, [&](Index begin, Index end) {
      positions.visit([=, to = out.as<T>()](const auto* rows) {
        const T* in = x.as<T>() + (begin / part * layout.rows * width);
        Index part_end = begin - (begin % part) + part;
        for (Index i = begin, column = begin % width; i < end; in += layout.rows * width) {
          const Index stop = std::min(end, std::exchange(part_end, part_end + part));
          for (; width == 1 && i < stop; ++i) to[i] = in[rows[i]];
          for (; i < stop; ++i) {
            to[i] = in[(rows[i] * width) + column];
            column = column + 1 == width ? 0 : column + 1;
          }
        }
      });
    });
  });
}

}  // namespace sparsor::detail
