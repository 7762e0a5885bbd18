// Coordinates are packed into 64-bit keys. Where one key cannot hold them all, the stable sort runs
// once for each key, from the last axes to the first.
#include "sparse/grouping.hpp"

#include <algorithm>

#include "dense/gather.hpp"
#include "dense/segments.hpp"
#include "kernels/radix_sort.hpp"
#include "sparse/access.hpp"
#include "sparse/packing.hpp"

namespace sparsor::detail {
namespace {

/// Where runs of equal entries start, with the count at the end; nothing if no two are equal.
template <class Differs>
std::optional<IndexArray> run_starts(Index count, const Differs& differs_from_previous) {
  const bool distinct = all_chunks(count, [&](Index begin, Index end) {
    bool all = true;
    for (Index i = std::max<Index>(begin, 1); i < end; ++i) all &= differs_from_previous(i);
    return all;
  });
  if (distinct) return std::nullopt;
  return positions_where(count + 1,
                         [&](Index i) { return i == 0 || i == count || differs_from_previous(i); });
}

Grouping group_by_one_key(Coordinates coordinates, const Packing& packing) {
  Array<Key> keys = packing.pack(coordinates);
  coordinates.axes.clear();
  SortedKeys sorted = sort_keys(std::move(keys));
  std::optional<IndexArray> starts = run_starts(
      coordinates.count, [key = sorted.keys.data()](Index i) { return key[i] != key[i - 1]; });
  if (starts) {
    const Array<Key> distinct(starts->size() - 1);
    parallel_for(distinct.size(), kGrain, [&, &first = *starts](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) distinct[i] = sorted.keys[first[i]];
    });
    sorted.keys = distinct;
  }
  return {make_pattern(packing.unpack(sorted.keys)), std::move(sorted.order), std::move(starts)};
}

Grouping group_by_several_keys(Coordinates coordinates) {
  const Index count = coordinates.count;
  std::optional<IndexArray> order;
  for (int last = rank_of(coordinates.shape); last > 0;) {
    int first = last - 1;
    while (first > 0 && Packing::fits(extents_of(coordinates.shape, axis_range(first - 1, last)))) {
      --first;
    }
    const Coordinates part = on_axes(coordinates, axis_range(first, last));
    if (const auto moves = sort_keys(Packing(part.shape).pack(part)).order) {
      coordinates = of_entries(coordinates, *moves);
      order = order ? pick(*order, *moves, count) : *moves;
    }
    last = first;
  }
  std::optional<IndexArray> starts = run_starts(count, [&](Index i) {
    return std::ranges::any_of(coordinates.axes,
                               [i](const IndexArray& axis) { return axis[i] != axis[i - 1]; });
  });
  if (starts) {
    const auto first_of = [&first = *starts](Index i) { return first[i]; };
    coordinates =
        of_entries(coordinates, IndexArray::generate(starts->size() - 1, count, first_of));
  }
  return {make_pattern(std::move(coordinates)), std::move(order), std::move(starts)};
}

}  // namespace

Grouping group(Coordinates coordinates) {
  if (!Packing::fits(coordinates.shape)) return group_by_several_keys(std::move(coordinates));
  const Packing packing(coordinates.shape);
  return group_by_one_key(std::move(coordinates), packing);
}

const Grouping& group_by(const Pattern& pattern, const AxisList& axes) {
  return pattern.cached<Grouping>(axes, [&] { return group(on_axes(pattern, axes)); });
}

IndexArray group_starts(const Grouping& grouping) {
  const Index groups = grouping.pattern->count;
  return grouping.starts ? *grouping.starts : counting(groups + 1);
}

IndexArray group_ids(const Grouping& grouping) {
  const Index groups = grouping.pattern->count;
  IndexArray sorted_ids = grouping.starts ? ids_from_starts(*grouping.starts) : counting(groups);
  if (!grouping.order) return sorted_ids;
  IndexArray ids(sorted_ids.size(), groups);
  parallel_for(ids.size(), kGrain, [&, &order = *grouping.order](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) ids.set(order[i], sorted_ids[i]);
  });
  return ids;
}

Tensor fold_groups(Fold fold, const Tensor& rows, const Grouping& grouping) {
  Tensor sorted = reorder(rows, grouping.order);
  return grouping.starts ? fold_segments(fold, sorted, *grouping.starts) : sorted;
}

SparseTensor assemble(Coordinates coordinates, const Tensor& values, const Scalar& fill) {
  const Grouping grouping = group(std::move(coordinates));
  return make_sparse(grouping.pattern, fold_groups(Fold::sum, values, grouping), fill);
}

}  // namespace sparsor::detail
