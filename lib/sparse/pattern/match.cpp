#include "sparse/pattern/match.hpp"

#include "core/memory/limit.hpp"
#include "dense/access.hpp"
#include "dense/reduce/folds.hpp"

namespace sparsor::detail {

void require_room_for_entries(std::string_view call, double entries, int rank) {
  constexpr double kPlanBytes = 32;  // for each entry: its sort key, twice, and its sources
  require_memory(call, entries * (kPlanBytes + (8.0 * rank)));
}

IndexArray find_all(const Pattern& pattern, const Coordinates& queries) {
  const int rank = pattern.rank();
  const bool by_rows = rank > 0 && is_listable(pattern.shape[0], pattern.count + queries.count);
  const IndexArray* starts = by_rows ? &pattern.row_starts() : nullptr;
  return backend::tabulate(queries.count, pattern.count, [&](Index q) {
    const auto coordinate = [&](int axis) { return queries.axes[axis][q]; };
    if (!by_rows) return pattern.find(coordinate, 0, 0, pattern.count);
    return pattern.find(coordinate, 1, (*starts)[coordinate(0)], (*starts)[coordinate(0) + 1]);
  });
}

Matches match(std::string_view call, const Coordinates& queries, const Grouping& groups) {
  const IndexArray found = find_all(*groups.pattern, queries);
  const auto start_of = [&](Index g) { return groups.starts ? (*groups.starts)[g] : g; };
  const auto pairs_of = [&](Index q) {
    return found[q] < 0 ? 0 : start_of(found[q] + 1) - start_of(found[q]);
  };
  const IndexArray lengths =
      backend::tabulate(queries.count, start_of(groups.pattern->count), pairs_of);
  const Tensor total =
      fold_axes(Fold::sum, as_tensor(lengths), {0}, DType::float64);  // may pass int64
  require_room_for_entries(call, total.item<double>(), rank_of(queries.shape));
  const IndexArray starts = backend::starts_from_lengths(lengths);
  const IndexArray owners = backend::ids_from_starts(starts);
  return {owners,
          backend::tabulate(owners.size(), start_of(groups.pattern->count), [&](Index pair) {
            const Index place = start_of(found[owners[pair]]) + pair - starts[owners[pair]];
            return groups.order ? (*groups.order)[place] : place;
          })};
}

}  // namespace sparsor::detail
