#include "sparse/rearrange.hpp"

#include <algorithm>

#include <sparsor/convert.hpp>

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

/// Where an entry stands along the region's axis, by one axis of the whole, or -1 if outside.
Index place_in(const Region& region, const Pattern& pattern, int axis, Index entry) {
  const auto [target, start, step] = region.axes[axis];
  Index place = pattern.axes[axis][entry] - start;
  if (step != 1) place = place % step == 0 ? place / step : -1;
  return place >= 0 && place < region.shape[target] ? place : -1;
}

double unstored_count(const SparseTensor& x) {
  double size = 1;
  for (const Index extent : x.shape()) {
    size = extent == 0 || size == 0 ? 0 : size * static_cast<double>(extent);
  }
  return size - static_cast<double>(x.nnz());
}

bool same_fill(const SparseTensor& a, const SparseTensor& b) {
  if (!is_inexact(a.dtype())) return a.fill().as<Index>() == b.fill().as<Index>();
  const FloatModeScope default_mode;
  const auto x = a.fill().as<std::complex<double>>();
  const auto y = b.fill().as<std::complex<double>>();
  const auto same = [](double p, double q) { return p == q || (p != p && q != q); };
  return same(x.real(), y.real()) && same(x.imag(), y.imag());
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

SparseTensor subview(const SparseTensor& x, const Region& region) {
  const Pattern& pattern = *pattern_of(x);
  AxisList leaders(region.shape.size(), 0);  // an axis of the whole for each axis of the region
  for (int axis = x.rank() - 1; axis >= 0; --axis) leaders[region.axes[axis].target] = axis;

  // The entries are sorted by axis 0, so only those in its range need a look.
  const Region::Axis& rows = region.axes[0];
  const Index far_end = rows.start + ((region.shape[rows.target] - 1) * rows.step);
  const auto first_from = [&](Index row) {
    return first_where(0, pattern.count, [&](Index e) { return pattern.axes[0][e] >= row; });
  };
  const Index begin = first_from(std::min(rows.start, far_end));
  const Index end = first_from(std::max(rows.start, far_end) + 1);
  const IndexArray inside = backend::positions_where(end - begin, [&](Index i) {
    for (int axis = 0; axis < pattern.rank(); ++axis) {
      const Index place = place_in(region, pattern, axis, begin + i);
      const int leader = leaders[region.axes[axis].target];
      if (place < 0 || (leader != axis && place != place_in(region, pattern, leader, begin + i))) {
        return false;
      }
    }
    return true;
  });

  const IndexArray entries =
      backend::tabulate(inside.size(), end, [&](Index i) { return begin + inside[i]; });
  Coordinates places{region.shape, entries.size(), {}};
  for (int target = 0; target < rank_of(region.shape); ++target) {
    places.axes.push_back(backend::tabulate(entries.size(), region.shape[target], [&](Index i) {
      return place_in(region, pattern, leaders[target], entries[i]);
    }));
  }
  return assemble({std::move(places)}, gather(x.values(), entries, Repeats::no), x.fill());
}

SparseTensor taken(const SparseTensor& x, const IndexArray& positions, int axis) {
  const Pattern& pattern = *pattern_of(x);
  const Matches found =
      match("take", {{x.shape()[axis]}, positions.size(), {positions}}, group_by(pattern, {axis}));
  Coordinates result = of_entries(pattern, found.entries);
  result.axes[axis] = found.queries;
  result.shape = with_extent(result.shape, axis, positions.size());
  return assemble({std::move(result)}, gather(x.values(), found.entries, Repeats::maybe), x.fill());
}

// The result has one fill: that of the part with the most unstored elements. A part with another
// fill has to store it.
SparseTensor joined(const std::vector<SparseTensor>& parts, int axis, const Shape& shape) {
  const SparseTensor& emptiest = *std::ranges::max_element(parts, {}, unstored_count);
  std::vector<Coordinates> lists;
  std::vector<Tensor> values;
  Index start = 0;
  Index entries = 0;
  for (SparseTensor part : parts) {
    if (!same_fill(part, emptiest)) part = all_stored(to_dense(part));
    Coordinates& list = lists.emplace_back(*pattern_of(part));
    list.axes[axis] = backend::tabulate(list.count, shape[axis],
                                        [&](Index i) { return start + list.axes[axis][i]; });
    values.push_back(part.values());
    start += part.shape()[axis];
    entries += part.nnz();
  }
  return assemble({join_lists(lists, shape)}, joined(values, 0, {entries}), emptiest.fill());
}

}  // namespace sparsor::detail
