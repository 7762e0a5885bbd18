#include "dense/indexing.hpp"

#include <algorithm>
#include <cstring>

#include <sparsor/convert.hpp>
#include <sparsor/factories.hpp>

#include "core/scalar.hpp"
#include "dense/record.hpp"
#include "dense/steps.hpp"
#include "dense/views.hpp"
#include "backend/cpu/streaming.hpp"

namespace sparsor::detail {
namespace {

/// Positions up to `count + ahead` must be readable.
template <class Item, class I>
[[gnu::noinline]] void gather_block(Item* __restrict out, const Item* in, const I* positions,
                                    Index count, Index ahead, const Item& fill) {
  I signs = 0;
  for (Index i = 0; i < count; ++i) signs |= positions[i] | positions[i + ahead];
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
void gather_items(Item* out, const Item* in, std::span<const I> positions, Interval part,
                  const Item& fill) {
  const Index count = std::ssize(positions);
  Outlet(count * sizeof(Item)).fill(out, part, [&](Item* block, Index begin, Index end) {
    const Index ahead = std::min(kGatherAhead, count - end);
    fetch_ahead(&positions[begin], (end - begin) * sizeof(I));
    gather_block(block, in, &positions[begin], end - begin, ahead, fill);
  });
}

/// Copying a view goes in memory order, so it is the faster way to a large share of its rows.
bool is_read_in_place(const Tensor& x, int axis, Index rows) {
  return !x.is_contiguous() && rows < x.shape()[axis] / 4;
}

/// Where each element of a row lies, in elements from the row's first.
Array<Index> offsets_in_row(const Tensor& x) {
  Array<Index> offsets(row_width(x.shape()));
  offsets[0] = 0;
  for (Index axis = x.rank() - 1, done = 1; axis > 0; done *= x.shape()[axis--]) {
    const Index stride = x.strides()[axis];
    for (Index i = done; i < done * x.shape()[axis]; ++i) offsets[i] = offsets[i - done] + stride;
  }
  return offsets;
}

template <class Item>
void gather_from_view(Item* out, const Tensor& x, const IndexArray& positions, const Item& fill) {
  const Array<Index> offsets = offsets_in_row(x);
  const Index width = offsets.size();
  parallel_for(positions.size(), grain_for(width), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      if (positions[i] < 0) {
        std::fill_n(out + (i * width), width, fill);
      } else {
        const Item* row = elements<Item>(x) + (positions[i] * x.strides()[0]);
        std::ranges::transform(offsets, out + (i * width), [row](Index at) { return row[at]; });
      }
    }
  });
}

template <class Item>
void gather_from_rows(Item* out, const Tensor& x, const IndexArray& positions, const Item& fill) {
  const Index width = row_width(x.shape());
  const auto* in = elements<const Item>(x);
  parallel_for(positions.size(), grain_for(width), [&](Index begin, Index end) {
    if (width == 1 && x.size() > 0) {
      positions.visit([&]<class I>(const I* from) {
        gather_items(out, in, std::span(from, positions.size()), {begin, end}, fill);
      });
      return;
    }
    for (Index i = begin; i < end; ++i) {
      if (positions[i] < 0) {
        std::fill_n(out + (i * width), width, fill);
      } else {
        std::copy_n(in + (positions[i] * width), width, out + (i * width));
      }
    }
  });
}

}  // namespace

Index row_width(const Shape& shape) { return element_count("reshape", with_extent(shape, 0, 1)); }

Tensor gather(const Tensor& x, const IndexArray& positions, Repeats repeats, const Scalar& fill) {
  const auto fill_item = to_item("take", fill, x.dtype());
  Tensor result = allocate("take", with_extent(x.shape(), 0, positions.size()), x.dtype());
  with_item(x.dtype(), [&]<class Item>(Item missing) {
    if (result.size() == 0) return;
    std::memcpy(&missing, &fill_item, sizeof missing);
    if (is_read_in_place(x, 0, positions.size())) {
      gather_from_view(elements<Item>(result), x, positions, missing);
    } else {
      gather_from_rows(elements<Item>(result), contiguous(untraced(x)), positions, missing);
    }
  });
  if (!is_traced(x)) return result;
  return record(step::Gather{positions, repeats == Repeats::no}, {x}, std::move(result));
}

Tensor taken(const Tensor& x, const IndexArray& positions, int axis) {
  if (axis == 0) return gather(x, positions, Repeats::maybe);
  const Shape shape = with_extent(x.shape(), axis, positions.size());
  const Index size = element_count("take", shape);
  if (size == 0) return allocate("take", shape, x.dtype());
  if (is_read_in_place(x, axis, positions.size())) {
    const AxisList swap = swapped_axes(x.rank(), 0, axis);
    return contiguous(permuted(gather(permuted(x, swap), positions, Repeats::maybe), swap));
  }
  const AroundAxis layout = around_axis(x.shape(), axis);
  const IndexArray rows = IndexArray::generate(
      size / layout.width, layout.outer * layout.rows, [&, count = positions.size()](Index i) {
        return (i / count * layout.rows) + positions[i % count];
      });
  return reshaped(
      gather(reshaped(x, {layout.outer * layout.rows, layout.width}), rows, Repeats::maybe), shape);
}

Tensor scatter(const Tensor& x, const IndexArray& positions, Index rows, const Scalar& fill) {
  const Tensor source = contiguous(untraced(x));
  const Index width = row_width(x.shape());
  Tensor result = full(with_extent(x.shape(), 0, rows), fill, x.dtype());
  with_item(x.dtype(), [&]<class Item>(Item) {
    parallel_for(positions.size(), grain_for(width), [&](Index begin, Index end) {
      auto* out = elements<Item>(result);
      const auto* in = elements<const Item>(source);
      for (Index i = begin; i < end; ++i) {
        const Index row = positions[i];
        if (row < 0) continue;
        if (width == 1) {
          out[row] = in[i];
        } else {
          std::copy_n(in + (i * width), width, out + (row * width));
        }
      }
    });
  });
  return is_traced(x) ? record(step::Scatter{positions}, {x}, std::move(result)) : result;
}

}  // namespace sparsor::detail
