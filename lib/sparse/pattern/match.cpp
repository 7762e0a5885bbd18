#include "sparse/pattern/match.hpp"

#include "backend/sort.hpp"
#include "core/memory/limit.hpp"
#include "dense/access.hpp"
#include "dense/reduce/folds.hpp"

namespace sparsor::detail {
namespace {

/// True if a table as long as the first axis would repay its making.
bool is_worth_a_table(const Pattern& pattern, Index queries) {
  constexpr Index kAlwaysSearched = 16;
  return pattern.rank() > 0 && queries > kAlwaysSearched &&
         is_listable(pattern.shape[0], pattern.count + queries) &&
         (!are_rare(queries, pattern.count) || pattern.was_searched({0}));
}

/// True if an index should find so many of the coordinates on these axes. A scan takes a fiftieth
/// of the time of a sort, so it serves the first search, and any that wants a good share.
bool is_worth_an_index(const Pattern& pattern, const AxisList& axes, Index coordinates) {
  const Index all = try_element_count(extents_of(pattern.shape, axes)).value_or(INT64_MAX);
  return coordinates <= all / 64 && pattern.was_searched(axes);
}

/// The entry at each flat position, or -1.
IndexArray entry_table(const Pattern& pattern) {
  return pattern.cached_array<struct EntryTable>({}, [&] {
    const Index size = element_count("locate", pattern.shape);
    IndexArray table = backend::tabulate(size, pattern.count, [](Index) { return -1; });
    backend::scatter(raw(counting(pattern.count)), flat_positions("locate", pattern), raw(table));
    return table;
  });
}

/// The entries that agree with each query on the first axis, if there is one.
class RowFinder {
 public:
  RowFinder(const Pattern& pattern, const Coordinates& queries, bool has_table)
      : count_(pattern.count) {
    if (queries.axes.empty()) return;
    rows_ = pattern.axes[0];
    sought_ = queries.axes[0];
    if (has_table) {
      starts_ = pattern.row_starts();
    } else if (queries.count > 1 && count_ > 0 && rows_->dtype() == sought_.dtype()) {
      firsts_ = IndexArray(queries.count, INT64_MAX);
      backend::search_sorted(raw(*rows_), raw(sought_), raw(*firsts_));  // many misses at once
    }
  }

  /// The first axis that is left to compare.
  int next_axis() const { return rows_ ? 1 : 0; }
  Interval operator()(Index query) const {
    if (!rows_) return {0, count_};
    const Index row = sought_[query];
    if (starts_) return {(*starts_)[row], (*starts_)[row + 1]};
    const IndexArray& rows = *rows_;
    const Index first = firsts_ ? (*firsts_)[query]
                                : first_where(0, count_, [&](Index e) { return rows[e] >= row; });
    return {first, first_near(first, count_, [&](Index e) { return rows[e] > row; })};
  }

 private:
  Index count_;
  IndexArray sought_;
  std::optional<IndexArray> rows_, starts_, firsts_;
};

Index start_of(const Grouping& index, Index group) {
  return index.starts ? (*index.starts)[group] : group;
}

IndexArray in_own_order(const Grouping& index, const IndexArray& places) {
  return index.order ? pick(*index.order, places, index.order->size()) : places;
}

IndexArray ascending(const IndexArray& entries, Index count) {
  return backend::sort({{{count}, entries.size(), {entries}}}).distinct.axes[0];
}

Matches found_ones(const IndexArray& found, Index entries) {
  const IndexArray queries = positions_in(found, [](auto entry) { return entry >= 0; });
  return {queries, queries.size() == found.size() ? found : pick(found, queries, entries)};
}

Matches common_entries(const Pattern& a, const Pattern& b) {
  if (are_rare(a.count, b.count)) return found_ones(find_all(b, a), b.count);
  if (are_rare(b.count, a.count)) {
    const Matches reversed = common_entries(b, a);
    return {reversed.entries, reversed.queries};
  }
  const auto [of_a, of_b] = backend::merge(a, b, backend::Keep::common).places;
  return {of_a, of_b};
}

}  // namespace

void require_room_for_entries(std::string_view call, double entries, int rank) {
  constexpr double kPlanBytes = 32;  // for each entry: its sort key, twice, and its sources
  require_memory(call, entries * (kPlanBytes + (8.0 * rank)));
}

IndexArray find_all(const Pattern& pattern, const Coordinates& queries) {
  if (pattern.rank() == 1 && pattern.is_full()) return queries.axes[0];
  const bool has_table = is_worth_a_table(pattern, queries.count);
  const Index size = try_element_count(pattern.shape).value_or(INT64_MAX);
  if (has_table && is_listable(size, pattern.count + queries.count) &&
      (pattern.rank() == 1 || !are_rare(queries.count, pattern.count))) {
    const Coordinates within{pattern.shape, queries.count, queries.axes};
    return pick(entry_table(pattern), flat_positions("locate", within), pattern.count);
  }
  const RowFinder row_of(pattern, queries, has_table);
  return backend::tabulate(queries.count, pattern.count, [&](Index q) {
    const auto [begin, end] = row_of(q);
    return pattern.find([&](int axis) { return queries.axes[axis][q]; }, row_of.next_axis(), begin,
                        end);
  });
}

Grouping index_on(const PatternPtr& pattern, const AxisList& axes) {
  if (are_leading(axes)) return {pattern, std::nullopt, std::nullopt};
  return group_by(*pattern, axes);
}

Stretches find_stretches(const Coordinates& queries, const Grouping& index) {
  const Pattern& keys = *index.pattern;
  const bool has_table = !queries.axes.empty() && is_worth_a_table(keys, queries.count);
  const Index entries = start_of(index, keys.count);
  if (has_table && queries.axes.size() == 1 && !index.starts) {
    const IndexArray rows = keys.row_starts();
    const IndexArray firsts = pick(rows, queries.axes[0], entries);
    const IndexArray ends = pick(rows.part(1, keys.shape[0]), queries.axes[0], entries);
    return {firsts, backend::tabulate(queries.count, entries,
                                      [&](Index q) { return ends[q] - firsts[q]; })};
  }
  const RowFinder row_of(keys, queries, has_table);
  const std::size_t first_axis = row_of.next_axis();
  const IndexArray firsts = backend::tabulate(queries.count, keys.count, [&](Index q) {
    const auto [begin, end] = row_of(q);
    return first_where(begin, end,
                       [&](Index k) { return compare(queries, q, keys, k, first_axis) <= 0; });
  });
  const IndexArray lengths = backend::tabulate(queries.count, entries, [&](Index q) {
    const auto is_past = [&](Index k) { return compare(queries, q, keys, k, first_axis) < 0; };
    return start_of(index, first_near(firsts[q], row_of(q).end, is_past)) -
           start_of(index, firsts[q]);
  });
  return {index.starts ? pick(*index.starts, firsts, entries) : firsts, lengths};
}

IndexArray starts_of(std::string_view call, const Stretches& stretches, int rank) {
  const Tensor total =
      fold_axes(Fold::sum, as_tensor(stretches.lengths), {0}, DType::float64);  // may pass int64
  require_room_for_entries(call, total.item<double>(), rank);
  return backend::starts_from_lengths(stretches.lengths);
}

Matches match(std::string_view call, const Coordinates& queries, const Grouping& index) {
  const Index entries = start_of(index, index.pattern->count);
  if (!index.starts && index.pattern->rank() == rank_of(queries.shape)) {
    const Matches found = found_ones(find_all(*index.pattern, queries), entries);
    return {found.queries, in_own_order(index, found.entries)};
  }
  const Stretches found = find_stretches(queries, index);
  const IndexArray starts = starts_of(call, found, rank_of(queries.shape));
  return {backend::ids_from_starts(starts),
          in_own_order(index, backend::counting_runs(found.firsts, starts, entries))};
}

Matches match(std::string_view call, const PatternPtr& a, const AxisList& a_axes,
              const PatternPtr& b, const AxisList& b_axes) {
  const Coordinates queries = on_axes(*a, a_axes);
  if (a_axes == axis_range(0, a->rank()) && b_axes == axis_range(0, b->rank()))
    return common_entries(*a, *b);
  const Index all_keys = try_element_count(queries.shape).value_or(INT64_MAX);
  if (!are_rare(b->count, std::min(a->count, all_keys)))
    return match(call, queries, index_on(b, b_axes));
  const IndexArray met = entries_at(a, a_axes, *group_by(*b, b_axes).pattern);
  const Matches pairs = match(call, of_entries(queries, met), index_on(b, b_axes));
  return {pick(met, pairs.queries, a->count), pairs.entries};
}

IndexArray entries_at(const PatternPtr& pattern, const AxisList& axes, const Pattern& keys) {
  if (!are_leading(axes) && !is_worth_an_index(*pattern, axes, keys.count)) {
    if (keys.rank() == 1 && is_worth_a_table(keys, pattern->count)) {
      return positions_in(pattern->axes[axes[0]],
                          [table = entry_table(keys)](Index at) { return table[at] >= 0; });
    }
    return positions_in(find_all(keys, on_axes(*pattern, axes)), [](auto key) { return key >= 0; });
  }
  IndexArray entries = match("take", keys, index_on(pattern, axes)).entries;
  return are_leading(axes) || keys.count <= 1 ? entries : ascending(entries, pattern->count);
}

IndexArray entries_within(const PatternPtr& pattern, int axis, Interval coordinates) {
  const Index length = coordinates.end - coordinates.begin;
  if (axis > 0 && !is_worth_an_index(*pattern, {axis}, length)) {
    return positions_in(pattern->axes[axis], [=]<class I>(I coordinate) {
      using Wrapping = std::make_unsigned_t<I>;
      return static_cast<Wrapping>(coordinate - static_cast<I>(coordinates.begin)) <
             static_cast<Wrapping>(length);
    });
  }
  const Grouping index = index_on(pattern, {axis});
  const auto first_from = [&, &keys = index.pattern->axes[0]](Index coordinate) {
    return start_of(index,
                    first_where(0, keys.size(), [&](Index k) { return keys[k] >= coordinate; }));
  };
  const Index first = first_from(coordinates.begin);
  const Index count = first_from(coordinates.end) - first;
  if (!index.order)
    return backend::tabulate(count, pattern->count, [first](Index i) { return first + i; });
  IndexArray entries = index.order->part(first, count);
  return length == 1 ? entries : ascending(entries, pattern->count);
}

}  // namespace sparsor::detail
