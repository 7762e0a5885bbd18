// The ops that answer with positions: argmin, argmax, argsort and nonzero.
#include <bit>
#include <numeric>

#include "core/fail.hpp"
#include "dense/fold_axes.hpp"
#include "dense/positions.hpp"
#include "dense/reader.hpp"
#include "dense/record.hpp"
#include "dense/statistics.hpp"
#include "dense/views.hpp"
#include "kernels/op_traits.hpp"
#include "kernels/radix_sort.hpp"

namespace sparsor {

using namespace detail;

namespace {

/// Finds the first row of each column that holds its extreme value, or a NaN.
template <class T>
void find_first(const T* in, const T* extremes, Index* out, Index rows, Index width,
                Index columns) {
  const auto matches = [&](Index row, Index column) {
    const T value = in[(row * width) + column];
    return value == extremes[column] || value != value;
  };
  if (columns == 1) {
    *out = 0;
    while (!matches(*out, 0)) ++*out;
    return;
  }
  for (Index row = rows - 1; row >= 0; --row) {
    for (Index c = 0; c < columns; ++c) out[c] = matches(row, c) ? row : out[c];
  }
}

Tensor position_of(std::string_view call, Fold fold, const Tensor& x, int axis) {
  axis = check_search(call, x.shape(), x.dtype(), axis);
  const Tensor in = contiguous(astype(untraced(x), compute_dtype(x.dtype())));
  Tensor result = allocate(call, extents_of(x.shape(), other_axes({axis}, x.rank())), DType::int64);
  if (x.size() == 0) return result;
  const Tensor extremes = fold_axes(fold, in, {axis}, in.dtype());
  const AroundAxis layout = around_axis(x.shape(), axis);
  const Index strips = ceil_div(layout.width, kBlock);
  const Index grain = grain_for(layout.rows * std::min(layout.width, kBlock));
  with_type(in.dtype(), [&]<class T>(T) {
    if constexpr (Ordered<T>) {
      parallel_for(layout.outer * strips, grain, [&](Index begin, Index end) {
        const auto [outer, rows, width] = layout;
        for (Index task = begin; task < end; ++task) {
          const Index column = task % strips * kBlock;
          const Index first = (task / strips * width) + column;
          find_first(elements<T>(in) + (task / strips * rows * width) + column,
                     elements<T>(extremes) + first, elements<Index>(result) + first, rows, width,
                     std::min(kBlock, width - column));
        }
      });
    }
  });
  return result;
}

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
  const Array<Key> key_scratch(length);
  const Array<Index> position_scratch(length);
  read_keys(lines, first, last, keys.data());
  for (Index at = 0; at < last - first; at += length) {
    std::iota(out + at, out + at + length, 0);
    sort_run(&keys[at], out + at, key_scratch.data(), position_scratch.data(), length);
  }
}

}  // namespace

Tensor argmin(const Tensor& x, int axis) { return position_of("argmin", Fold::min, x, axis); }

Tensor argmax(const Tensor& x, int axis) { return position_of("argmax", Fold::max, x, axis); }

Tensor argsort(const Tensor& x, int axis) {
  require_ordered("argsort", x.dtype());
  axis = resolve_axis("argsort", axis, x.shape());
  AxisList swap = axis_range(0, x.rank());
  std::swap(swap[axis], swap.back());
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

Tensor nonzero(const Tensor& mask) {
  if (mask.rank() != 1) fail<ShapeError>("nonzero", "needs a vector, not shape ", mask.shape());
  return astype(as_tensor(nonzero_positions(mask)), DType::int64);
}

}  // namespace sparsor
