// Finding elements of a dense tensor: argmin, argmax and nonzero.
#include "core/fail.hpp"
#include "dense/reduce/folds.hpp"
#include "dense/positions.hpp"
#include "backend/cpu/block_reader.hpp"
#include "dense/record.hpp"
#include "dense/reduce/statistics.hpp"
#include "ops/traits.hpp"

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

}  // namespace

Tensor argmin(const Tensor& x, int axis) { return position_of("argmin", Fold::min, x, axis); }

Tensor argmax(const Tensor& x, int axis) { return position_of("argmax", Fold::max, x, axis); }

Tensor nonzero(const Tensor& mask) {
  if (mask.rank() != 1) fail<ShapeError>("nonzero", "needs a vector, not shape ", mask.shape());
  return astype(as_tensor(nonzero_positions(mask)), DType::int64);
}

}  // namespace sparsor
