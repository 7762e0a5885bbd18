// Writing rows to their positions.
#include <algorithm>

#include "backend/cpu/index/blocked_positions.hpp"
#include "backend/cpu/tuning.hpp"
#include "ops/arithmetic.hpp"

namespace sparsor::detail {
namespace {

/// Calls `f` on each i, in order, whose position is `owned`.
template <class I, class F>
void for_each_owned(std::span<const I> positions, Interval owned, F f) {
  // Which are owned cannot be predicted, so they are first listed without a branch.
  std::array<std::int16_t, kBlock> mine;
  for (Index first = 0; first < std::ssize(positions); first += kBlock) {
    Index count = 0;
    for (std::int16_t i = 0;
         const I row : positions.subspan(first, std::min(kBlock, std::ssize(positions) - first))) {
      mine[count] = i++;
      count += static_cast<std::uint64_t>(row - owned.begin) <
                       static_cast<std::uint64_t>(owned.end - owned.begin)
                   ? 1
                   : 0;
    }
    for (Index m = 0; m < count; ++m) f(first + mine[m], Index{positions[first + mine[m]]});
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
          const Index width = layout.width;
          T* const to = out.as<T>() + (outer * layout.rows * width);
          const T* const in = x.as<T>() + (outer * part);
          const std::span all(rows, positions.size());
          if (width == 1) {
            for_each_owned(all, {top, top + height}, [=](Index i, Index row) { to[row] = in[i]; });
          } else {
            for_each_owned(all, {top, top + height}, [=](Index i, Index row) {
              std::copy_n(in + (i * width), width, to + (row * width));
            });
          }
        }
      });
    });
  });
}

IndexArray backend::scatter_add_first(const Strided& x, const IndexArray& positions,
                                      const Strided& out) {
  constexpr std::uint8_t kMostAdded = 16;
  const Index width = x.size / positions.size();
  const Index rows = out.size / width;
  const Array<std::uint8_t> added(rows);
  const Array<bool> is_left(positions.size());
  std::ranges::fill(is_left, false);
  const Index height = ceil_div(rows, std::min(thread_count(), ceil_div(x.size, kGrain)));
  with_computed_type(x.dtype, [&]<class T>(T) {
    parallel_for(rows, height, [&](Index top, Index bottom) {
      std::fill_n(&added[top], bottom - top, 0);
      const auto add = [=, in = x.as<const T>(), to = out.as<T>(), counts = added.data(),
                        left = is_left.data()](Index i, Index row) {
        if (counts[row] == kMostAdded) {
          left[i] = true;
          return;
        }
        ++counts[row];
        if (width == 1) {
          to[row] = plus(to[row], in[i]);
          return;
        }
        for (Index j = 0; j < width; ++j)
          to[(row * width) + j] = plus(to[(row * width) + j], in[(i * width) + j]);
      };
      positions.visit([&]<class I>(const I* all) {
        for_each_owned(std::span(all, positions.size()), {top, bottom}, add);
      });
    });
  });
  return nonzero({is_left.data(), DType::boolean, is_left.size()});
}

}  // namespace sparsor::detail
