// Coordinates are packed into 64-bit keys. Where one key cannot hold them all, the stable sort runs
// once for each key, from the last axes to the first.
#include "sparse/pattern/grouping.hpp"

#include <algorithm>

#include "backend/cpu/index/runs.hpp"
#include "dense/indexing.hpp"
#include "dense/reduce/segments.hpp"
#include "backend/cpu/sort/radix_sort.hpp"
#include "backend/cpu/index/blocked_positions.hpp"
#include "backend/cpu/sort/packing.hpp"

namespace sparsor::detail {
namespace {

/// Where runs of equal entries start, with the count at the end; nothing if no two are equal.
template <class Differs>
std::optional<IndexArray> run_starts(Index count, const Differs& differs_from_previous) {
  const auto opens_run = [=](Index i) { return i == 0 || i == count || differs_from_previous(i); };
  const std::vector<Index> offsets = count_where(count + 1, opens_run);
  if (offsets.back() == count + 1) return std::nullopt;
  return positions_where(count + 1, opens_run, offsets);
}

Grouping group_sorted_keys(const Packing& packing, const Shape& shape, SortedKeys sorted) {
  const Key* keys = sorted.keys.data();
  std::optional<IndexArray> starts =
      run_starts(sorted.keys.size(), [keys](Index i) { return keys[i] != keys[i - 1]; });
  Coordinates distinct =
      allocate_coordinates(shape, starts ? run_count(*starts) : sorted.keys.size());
  constexpr Index kPiece = 4096;
  parallel_for(distinct.count, kPiece, [&](Index begin, Index end) {
    const Outlet outlet(distinct.count * sizeof(Key));
    if (!starts) return packing.unpack(keys + begin, begin, end, distinct, outlet);
    std::array<Key, kPiece> firsts;
    starts->visit([&](const auto* first) {
      for (Index i = begin; i < end; ++i) firsts[i - begin] = keys[first[i]];
    });
    packing.unpack(firsts.data(), begin, end, distinct, outlet);
  });
  return {make_pattern(std::move(distinct)), std::move(sorted.order), std::move(starts)};
}

Grouping group_by_several_keys(Coordinates coordinates) {
  const Index count = coordinates.count;
  std::optional<IndexArray> order;
  for (int last = rank_of(coordinates.shape); last > 0;) {
    int first = last - 1;
    while (first > 0 && Packing::fits(extents_of(coordinates.shape, axis_range(first - 1, last)))) {
      --first;
    }
    Coordinates part = on_axes(coordinates, axis_range(first, last));
    if (const auto moves = sort_keys(Packing(part.shape).pack_and_free(part)).order) {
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
        of_entries(coordinates, IndexArray::generate(run_count(*starts), count, first_of));
  }
  return {make_pattern(std::move(coordinates)), std::move(order), std::move(starts)};
}

}  // namespace

Grouping group(Coordinates coordinates) {
  if (!Packing::fits(coordinates.shape)) return group_by_several_keys(std::move(coordinates));
  const Packing packing(coordinates.shape);
  SortedKeys sorted = sort_keys(packing.pack_and_free(coordinates));
  return group_sorted_keys(packing, coordinates.shape, std::move(sorted));
}

Grouping group_by(const Pattern& pattern, const AxisList& axes) {
  // The cached grouping's own pattern is never handed out, so it gathers no plans.
  Grouping shared = pattern.cached<Grouping>(axes, [&]() -> Grouping {
    const auto is_unit = [&](int axis) { return pattern.shape[axis] == 1; };
    if (std::ranges::is_sorted(axes) &&
        std::ranges::all_of(other_axes(axes, pattern.rank()), is_unit)) {
      return {make_pattern(on_axes(pattern, axes)), std::nullopt, std::nullopt};
    }
    if (axes.empty() && pattern.count > 1) {
      return {make_pattern({{}, 1, {}}), std::nullopt, one_run(pattern.count)};
    }
    Grouping grouping = group(on_axes(pattern, axes));
    if (grouping.order && outgrows_caches(pattern.count * sizeof(float))) {
      grouping.routes = std::make_shared<const PlanCache>();
    }
    return grouping;
  });
  shared.pattern = pattern.projection(axes, *shared.pattern);
  return shared;
}

Grouping transposition(const PatternPtr& pattern, const AxisList& axes) {
  if (std::ranges::is_sorted(axes)) return {pattern, std::nullopt, std::nullopt};
  return group_by(*pattern, axes);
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

Tensor reorder(const Tensor& rows, const Grouping& grouping) {
  if (!grouping.order) return rows;
  const IndexArray& order = *grouping.order;
  if (grouping.routes != nullptr && rows.rank() == 1) {
    const auto& route = grouping.routes->cached<std::optional<Route>>(
        {}, [&] { return plan_route(order, order.size()); });
    if (route) return gather(gather(rows, route->first, Repeats::no), route->second, Repeats::no);
  }
  return gather(rows, order, Repeats::no);
}

Tensor fold_groups(Fold fold, const Tensor& rows, const Grouping& grouping) {
  Tensor sorted = reorder(rows, grouping);
  return grouping.starts ? fold_segments(fold, sorted, *grouping.starts) : sorted;
}

}  // namespace sparsor::detail
