// Writing rows to their positions.
#include <algorithm>

#include "backend/cpu/index/blocked_positions.hpp"
#include "backend/cpu/tuning.hpp"

namespace sparsor::detail {
namespace {

/// Writes, in order, those rows of one outer part whose positions are `owned`.
template <class Item, class I>
void write_owned(Item* out, const Item* in, std::span<const I> positions, Index width,
                 Interval owned) {
  const auto is_owned = [owned](Index row) {
    return static_cast<std::uint64_t>(row - owned.begin) <
           static_cast<std::uint64_t>(owned.end - owned.begin);
  };
  for (Index i = 0; width > 1 && i < std::ssize(positions); ++i) {
    if (is_owned(positions[i])) std::copy_n(in + (i * width), width, out + (positions[i] * width));
  }
  // Which rows are owned cannot be predicted, so they are first listed without a branch.
  std::array<std::int16_t, kBlock> mine;
  for (Index first = 0; width == 1 && first < std::ssize(positions); first += kBlock) {
    const std::span some =
        positions.subspan(first, std::min(kBlock, std::ssize(positions) - first));
    Index count = 0;
    for (std::int16_t i = 0; const I row : some) {
      mine[count] = i++;
      count += is_owned(row) ? 1 : 0;
    }
    for (Index m = 0; m < count; ++m) out[some[mine[m]]] = in[first + mine[m]];
  }
}

}  // namespace

void backend::scatter(const Strided& x, const IndexArray& positions, const Strided& out) {
  if (x.size == 0) return;
  const Index width = x.size / positions.size();
  if (const auto plan = width == 1 ? blocked(positions, out) : nullptr) {
    const Buffer halfway = Buffer::allocate(x.size, item_bytes(x.dtype));
    scatter(x, plan->second, {halfway.data(), x.dtype, x.size});
    return scatter({halfway.data(), x.dtype, x.size}, plan->first, out);
  }
  with_item(x.dtype, [&]<class T>(T) {
    parallel_for(positions.size(), grain_for(width),
                 [&, width, in = x.as<const T>(), to = out.as<T>()](Index begin, Index end) {
                   for (Index i = begin; i < end; ++i) {
                     const Index row = positions[i];
                     if (row < 0) continue;
                     if (width == 1) {
                       to[row] = in[i];
                     } else {
                       std::copy_n(in + (i * width), width, to + (row * width));
                     }
                   }
                 });
  });
}

// Each task owns a band of rows, and goes through all the positions.
void backend::scatter_in_order(const Strided& x, const IndexArray& positions, AroundAxis layout,
                               const Strided& out) {
  if (x.size == 0) return;
  const Index part = positions.size() * layout.width;
  const Index bands =
      std::clamp<Index>(ceil_div(thread_count(), layout.outer), 1, ceil_div(part, kGrain));
  const Index height = ceil_div(layout.rows, bands);
  with_item(x.dtype, [&]<class T>(T) {
    parallel_for(layout.outer * bands, grain_for(part), [&](Index begin, Index end) {
      positions.visit([&]<class I>(const I* rows) {
        for (Index task = begin; task < end; ++task) {
          const Index outer = task / bands;
          const Index top = task % bands * height;
          write_owned<T, I>(out.as<T>() + (outer * layout.rows * layout.width),
                            x.as<T>() + (outer * part), std::span(rows, positions.size()),
                            layout.width, {top, top + height});
        }
      });
    });
  });
}

}  // namespace sparsor::detail
