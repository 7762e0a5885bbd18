#include "sparse/pattern/grouping.hpp"

#include <algorithm>

#include "backend/sort.hpp"
#include "dense/access.hpp"
#include "dense/indexing.hpp"
#include "dense/reduce/folds.hpp"

namespace sparsor::detail {

std::vector<IndexArray> Grouping::arrays() const {
  std::vector<IndexArray> all = pattern->axes;
  if (order) all.push_back(*order);
  if (starts) all.push_back(*starts);
  return all;
}

Grouping group(Coordinates coordinates) {
  backend::Sorted sorted = backend::sort({std::move(coordinates)});
  return {make_pattern(std::move(sorted.distinct)), sorted.order, sorted.starts};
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
    if (grouping.order) grouping.order->expect_reuse();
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
  IndexArray sorted_ids =
      grouping.starts ? backend::ids_from_starts(*grouping.starts) : counting(groups);
  if (!grouping.order) return sorted_ids;
  IndexArray ids(sorted_ids.size(), groups);
  backend::scatter(raw(sorted_ids), *grouping.order, raw(ids));
  return ids;
}

Tensor reorder(const Tensor& rows, const Grouping& grouping) {
  return grouping.order ? gather(rows, *grouping.order, Repeats::no) : rows;
}

Tensor fold_groups(Fold fold, const Tensor& rows, const Grouping& grouping) {
  Tensor sorted = reorder(rows, grouping);
  return grouping.starts ? fold_segments(fold, sorted, *grouping.starts) : sorted;
}

}  // namespace sparsor::detail
