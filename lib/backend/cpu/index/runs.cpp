#include "backend/cpu/index/runs.hpp"

namespace sparsor::detail {

void parallel_for_runs(const IndexArray& starts, Index grain,
                       FunctionRef<void(Index, Index)> body) {
  const Index runs = run_count(starts);
  const auto run_at = [&](Index work) {
    return first_where(0, runs, [&](Index s) { return starts[s] + s >= work; });
  };
  parallel_for(starts[runs] + runs, grain, [&](Index begin, Index end) {
    const Index first = run_at(begin);
    const Index last = run_at(end);
    if (first < last) body(first, last);
  });
}

IndexArray starts_from_ids(const IndexArray& ids, Index runs) {
  const Index rows = ids.size();
  IndexArray starts(runs + 1, rows);
  parallel_for(rows + 1, kGrain, [&](Index begin, Index end) {
    Index next_run = begin == 0 ? 0 : ids[begin - 1] + 1;
    for (Index row = begin; row < end; ++row) {
      const Index id = row == rows ? runs : ids[row];
      for (; next_run <= id; ++next_run) starts.set(next_run, row);
    }
  });
  return starts;
}

IndexArray ids_from_starts(const IndexArray& starts) {
  const Index runs = run_count(starts);
  IndexArray ids(starts[runs], runs);
  parallel_for(ids.size(), kGrain, [&](Index begin, Index end) {
    Index run = first_where(0, runs, [&](Index s) { return starts[s + 1] > begin; });
    for (Index row = begin; row < end; ++row) {
      while (starts[run + 1] <= row) ++run;
      ids.set(row, run);
    }
  });
  return ids;
}

}  // namespace sparsor::detail
