#include "sparse/slicing.hpp"

#include "sparse/access.hpp"
#include "sparse/pattern/match.hpp"

namespace sparsor::detail {
namespace {

/// The coordinates of these entries, with others in their place on one axis.
Coordinates moved_along(const Pattern& pattern, const IndexArray& entries, int axis, Index extent,
                        const IndexArray& places) {
  Coordinates result{with_extent(pattern.shape, axis, extent), entries.size(), {}};
  for (int a = 0; a < pattern.rank(); ++a) {
    result.axes.push_back(a == axis ? places : pick(pattern.axes[a], entries, pattern.shape[a]));
  }
  return result;
}

SparseTensor from_entries_of(const SparseTensor& x, const IndexArray& entries, Repeats repeats,
                             Coordinates coordinates, bool is_sorted) {
  Tensor values = gather(x.values(), entries, repeats);
  return is_sorted ? make_sparse(make_pattern(std::move(coordinates)), std::move(values), x.fill())
                   : assemble({std::move(coordinates)}, std::move(values), x.fill());
}

struct Diagonal {
  PatternPtr pattern;
  IndexArray entries;

  std::vector<IndexArray> arrays() const {
    std::vector<IndexArray> all = pattern->axes;
    all.push_back(entries);
    return all;
  }
};

Diagonal find_diagonal(const Pattern& pattern, const AxisList& targets) {
  const Shape shape = diagonal_shape(pattern.shape, targets);
  const AxisList leaders = axes_of(axis_range(0, rank_of(shape)), targets);
  std::optional<IndexArray> entries;
  Coordinates left = pattern;
  for (const int axis : other_axes(leaders, pattern.rank())) {
    const IndexArray kept = left.axes[axis].visit([&](const auto* own) {
      return left.axes[leaders[targets[axis]]].visit([&](const auto* leading) {
        return backend::positions_where(left.count, [=](Index e) { return own[e] == leading[e]; });
      });
    });
    left = of_entries(left, kept);
    entries = entries ? pick(*entries, kept, pattern.count) : kept;
  }
  Coordinates places = on_axes(left, leaders);
  places.shape = shape;
  if (std::ranges::is_sorted(leaders)) return {make_pattern(std::move(places)), *entries};
  const Grouping sorted = group(std::move(places));
  return {sorted.pattern, sorted.order ? pick(*entries, *sorted.order, pattern.count) : *entries};
}

}  // namespace

SparseTensor sliced(const SparseTensor& x, int axis, Range range) {
  const auto [start, count, step] = range;
  if (step != 1 && are_rare(count, x.nnz())) {
    const auto position = [range](Index i) { return range.start + (i * range.step); };
    return taken(x, backend::tabulate(count, x.shape()[axis], position), axis);
  }
  const PatternPtr& pattern = pattern_of(x);
  const Index far_end = start + ((count - 1) * step);
  IndexArray entries =
      count == 0
          ? IndexArray(0, 0)
          : entries_within(pattern, axis, {std::min(start, far_end), std::max(start, far_end) + 1});
  IndexArray along = pick(pattern->axes[axis], entries, x.shape()[axis]);
  if (std::abs(step) != 1) {
    const IndexArray kept =
        positions_in(along, [range](Index at) { return (at - range.start) % range.step == 0; });
    entries = pick(entries, kept, x.nnz());
    along = pick(along, kept, x.shape()[axis]);
  }
  const IndexArray places =
      step == 1
          ? mapped(along, count, [range](Index at) { return at - range.start; })
          : mapped(along, count, [range](Index at) { return (at - range.start) / range.step; });
  return from_entries_of(x, entries, Repeats::no,
                         moved_along(*pattern, entries, axis, count, places), step > 0);
}

SparseTensor sliced(const SparseTensor& x, std::span<const Range> ranges) {
  SparseTensor part = x;
  for (int axis = 0; axis < std::ssize(ranges); ++axis) {
    const Range& range = ranges[axis];
    if (range.step != 1 || range.count != x.shape()[axis]) part = sliced(part, axis, range);
  }
  return part;
}

SparseTensor taken(const SparseTensor& x, const IndexArray& positions, int axis) {
  const PatternPtr& pattern = pattern_of(x);
  const Index count = positions.size();
  const Coordinates wanted{{x.shape()[axis]}, count, {positions}};
  if (axis == 0) {
    const Stretches rows = find_stretches(wanted, index_on(pattern, {0}));
    const IndexArray starts = starts_of("take", rows, x.rank());
    Coordinates result{
        with_extent(x.shape(), 0, count), starts[count], {backend::ids_from_starts(starts)}};
    for (int a = 1; a < x.rank(); ++a)
      result.axes.push_back(pick_runs(pattern->axes[a], rows.firsts, starts));
    return make_sparse(make_pattern(std::move(result)),
                       gather_runs(x.values(), rows.firsts, starts, Repeats::maybe), x.fill());
  }
  const Grouping keys = group(wanted);
  IndexArray entries = entries_at(pattern, {axis}, *keys.pattern);
  const auto found = [&] { return of_entries(on_axes(*pattern, {axis}), entries); };
  IndexArray places;
  if (keys.starts) {
    const Matches pairs = match("take", found(), keys);
    entries = pick(entries, pairs.queries, x.nnz());
    places = pairs.entries;
  } else {
    places = find_all(*keys.pattern, found());
    if (keys.order) places = pick(*keys.order, places, count);
  }
  return from_entries_of(x, entries, keys.starts ? Repeats::maybe : Repeats::no,
                         moved_along(*pattern, entries, axis, count, places),
                         !keys.order && !keys.starts);
}

SparseTensor on_diagonal(const SparseTensor& x, const AxisList& targets) {
  const Pattern& pattern = *pattern_of(x);
  const auto plan =
      pattern.cached<Diagonal>(targets, [&] { return find_diagonal(pattern, targets); });
  return make_sparse(plan.pattern, gather(x.values(), plan.entries, Repeats::no), x.fill());
}

SparseTensor with_entries(const SparseTensor& x, const IndexArray& entries) {
  if (entries.size() == x.nnz()) return x;
  return from_entries_of(x, entries, Repeats::no, of_entries(*pattern_of(x), entries), true);
}

}  // namespace sparsor::detail
