#include "dense/reduce/folds.hpp"

#include <algorithm>

#include <sparsor/convert.hpp>

#include "backend/sort.hpp"
#include "dense/indexing.hpp"
#include "dense/record.hpp"
#include "dense/steps.hpp"

namespace sparsor::detail {
namespace {

/// The axes are put in memory order and read as [outer, rows, width], where the rows are the folded
/// axes and the width is the kept axes that lie inside all of them.
Tensor fold_in_memory_order(Fold fold, const Tensor& x, const AxisList& axes, DType dtype) {
  if (x.size() == 0) {
    Tensor identities = allocate("reduce", collapsed(x.shape(), axes), dtype);
    backend::fold(fold, raw(x), {1, 0, identities.size()}, raw(identities));
    return identities;
  }
  const Shape& shape = x.shape();
  AxisList by_memory = axis_range(0, x.rank());
  std::erase_if(by_memory, [&](int axis) { return shape[axis] == 1; });
  std::ranges::sort(by_memory, {},
                    [&](int axis) { return std::pair(-std::abs(x.strides()[axis]), axis); });
  AxisList outer;
  AxisList folded;
  AxisList inner;
  for (const int axis : by_memory) {
    if (std::ranges::count(axes, axis) == 0) {
      inner.push_back(axis);
    } else {
      folded.push_back(axis);
      outer = concatenated({outer, std::exchange(inner, {})});
    }
  }
  const auto count = [&](const AxisList& some) {
    return element_count("reduce", extents_of(shape, some));
  };
  const Tensor flat = allocate("reduce", {count(outer) * count(inner)}, dtype);
  backend::fold(fold, raw(permuted_view(x, concatenated({outer, folded, inner}))),
                {count(outer), count(folded), count(inner)}, raw(flat));

  const AxisList order = concatenated({outer, inner});
  const Dims packed = row_major_strides(extents_of(shape, order));
  Dims strides(shape.size(), 0);
  for (std::size_t k = 0; k < order.size(); ++k) strides[order[k]] = packed[k];
  return contiguous(view(flat, collapsed(shape, axes), strides));
}

}  // namespace

Shape collapsed(const Shape& shape, const AxisList& axes) {
  Dims extents = dims_of(shape);
  for (const int axis : axes) extents[axis] = 1;
  return extents;
}

Tensor fold_axes(Fold fold, const Tensor& x, const AxisList& axes, DType dtype) {
  Tensor result = fold_in_memory_order(fold, x, axes, dtype);
  return is_traced(x) ? record(step::FoldAxes{fold, axes}, {x}, std::move(result)) : result;
}

Tensor fold_segments(Fold fold, const Tensor& x, const IndexArray& starts) {
  const Tensor rows = contiguous(astype(untraced(x), compute_dtype(x.dtype())));
  Tensor result = allocate("segments", with_extent(x.shape(), 0, run_count(starts)), rows.dtype());
  backend::fold_segments(fold, raw(rows), starts, raw(result));
  result = astype(std::move(result), x.dtype());
  return is_traced(x) ? record(step::FoldSegments{fold, starts}, {x}, std::move(result)) : result;
}

Tensor fold_by_ids(Fold fold, const Tensor& x, const IndexArray& ids, Index runs) {
  const auto key_of = [&](Index row) { return ids[row] < 0 ? runs : ids[row]; };
  const backend::Sorted sorted =
      backend::sort({{{runs + 1}, ids.size(), {backend::tabulate(ids.size(), runs, key_of)}}});
  IndexArray starts = backend::starts_from_ids(sorted.distinct.axes[0], runs + 1).first(runs + 1);
  if (sorted.starts) starts = pick(*sorted.starts, starts, ids.size());
  Tensor rows = sorted.order ? gather(x, *sorted.order, Repeats::no) : x;
  if (starts[runs] < ids.size()) rows = sliced(rows, 0, {0, starts[runs], 1});
  return fold_segments(fold, rows, starts);
}

}  // namespace sparsor::detail
