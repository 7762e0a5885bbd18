#include "sparse/rearrange.hpp"

#include "core/fail.hpp"
#include "dense/access.hpp"
#include "dense/views.hpp"
#include "sparse/access.hpp"
#include "sparse/align.hpp"
#include "sparse/pattern/match.hpp"

namespace sparsor::detail {
namespace {

/// The shortest runs of axes, from these places on, that hold equally many elements.
std::pair<int, int> matching_runs(const Shape& old_shape, int old_axis, const Shape& shape,
                                  int axis) {
  Index old_size = 1;
  Index size = shape[axis++];
  while (old_size != size) {
    const bool overflowed = old_size < size
                                ? __builtin_mul_overflow(old_size, old_shape[old_axis++], &old_size)
                                : __builtin_mul_overflow(size, shape[axis++], &size);
    if (overflowed) {
      fail<LimitError>("reshape", "going from ", old_shape, " to ", shape,
                       " needs a flat index past 2^63");
    }
  }
  return {old_axis, axis};
}

}  // namespace

SparseTensor all_stored(const Tensor& x) {
  require_room_for_entries("to sparse", static_cast<double>(x.size()), x.rank());
  return make_sparse(make_pattern(unflatten(counting(x.size()), x.shape())), flattened(x));
}

// Row-major order survives a reshape, and only axes that mix need a flat index between them.
SparseTensor reshaped(const SparseTensor& x, const Shape& shape) {
  if (shape == x.shape()) return x;
  if (x.nnz() == 0) return make_sparse(empty_pattern(shape), x.values(), x.fill());
  Coordinates result{shape, x.nnz(), {}};
  for (int old_axis = 0, axis = 0; axis < rank_of(shape);) {
    const auto [old_end, end] = matching_runs(x.shape(), old_axis, shape, axis);
    const AxisList run =
        axes_where(axis_range(old_axis, old_end), [&](int a) { return x.shape()[a] != 1; });
    const IndexArray flat = flat_positions("reshape", on_axes(*pattern_of(x), run));
    for (IndexArray& along : unflatten(flat, extents_of(shape, axis_range(axis, end))).axes) {
      result.axes.push_back(std::move(along));
    }
    old_axis = old_end;
    axis = end;
  }
  return make_sparse(make_pattern(std::move(result)), x.values(), x.fill());
}

SparseTensor permuted(const SparseTensor& x, const AxisList& axes) {
  const Grouping sorted = transposition(pattern_of(x), axes);
  return make_sparse(sorted.pattern, reorder(x.values(), sorted), x.fill());
}

SparseTensor broadcasted(const SparseTensor& x, const Shape& shape) {
  return expanded("broadcast_to", x, shape);
}

}  // namespace sparsor::detail
