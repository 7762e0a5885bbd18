#include "dense/edit.hpp"

#include <sparsor/binary.hpp>

#include "backend/elementwise.hpp"
#include "backend/sort.hpp"
#include "dense/indexing.hpp"
#include "dense/record.hpp"
#include "dense/reduce/folds.hpp"
#include "dense/steps.hpp"
#include "dense/views.hpp"

namespace sparsor::detail {

// Each of these first has its values computed, since pending ones may still share x's memory.

Tensor with_slice_set(Tensor x, const std::vector<Range>& ranges, const Tensor& values) {
  const Strided ready = raw(values);
  Tensor result = for_overwriting("with_slice", x);
  backend::copy(ready, raw(sliced(result, ranges)));
  if (!is_traced(x) && !is_traced(values)) return result;
  return record(step::SetSlice{ranges}, {x, values}, std::move(result));
}

Tensor with_rows_set(Tensor x, const IndexArray& positions, int axis, const Tensor& values) {
  const Tensor rows = contiguous(TensorAccess::plain(values));
  Tensor result = for_overwriting("put", x);
  backend::scatter_in_order(raw(rows), positions, around_axis(x.shape(), axis), raw(result));
  if (!is_traced(x) && !is_traced(values)) return result;
  return record(step::Put{positions, axis}, {x, values}, std::move(result));
}

Tensor with_rows_added(Tensor x, const IndexArray& positions, int axis, const Tensor& values) {
  const Shape shape = x.shape();
  const AxisList swap = swapped_axes(x.rank(), 0, axis);
  const Tensor rows = permuted(values, swap);
  if (are_few(shape[axis], positions.size()) ||
      (axis > 0 && !are_few(positions.size(), shape[axis])))
    return std::move(x) + permuted(fold_by_ids(Fold::sum, rows, positions, shape[axis]), swap);
  bytes(values);
  const Layout turned{extents_of(shape, swap), permuted_strides(row_major_strides(shape), swap)};
  return with_piece_added(std::move(x), shape, rows, {turned, positions, true});
}

LastOfEach last_of_each(const IndexArray& positions, Index extent) {
  const Index count = positions.size();
  const backend::Sorted sorted = backend::sort({{{extent}, count, {positions}}});
  const IndexArray order = sorted.order ? *sorted.order : counting(count);
  if (!sorted.starts) return {sorted.distinct.axes[0], order};
  const IndexArray ends = sorted.starts->part(1, sorted.distinct.count);
  return {sorted.distinct.axes[0], mapped(ends, count, [&](Index end) { return order[end - 1]; })};
}

}  // namespace sparsor::detail
