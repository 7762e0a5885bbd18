// Between the ways to describe runs of consecutive rows.
#include "backend/index.hpp"

namespace sparsor::detail {

IndexArray backend::starts_from_ids(const IndexArray& ids, Index runs) {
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

IndexArray backend::starts_from_lengths(const IndexArray& lengths) {
  const std::vector<Index> offsets =
      chunk_offsets(lengths.size(), kGrain, [&](Index first, Index last) {
        Index rows = 0;
        for (Index run = first; run < last; ++run) rows += lengths[run];
        return rows;
      });
  IndexArray starts(lengths.size() + 1, offsets.back());
  starts.set(0, 0);
  parallel_for(lengths.size(), kGrain, [&](Index first, Index last) {
    for (Index run = first, end = offsets[first / kGrain]; run < last; ++run)
      starts.set(run + 1, end += lengths[run]);
  });
  return starts;
}

IndexArray backend::ids_from_starts(const IndexArray& starts) {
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
