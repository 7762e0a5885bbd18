// Runs of consecutive rows. Run s is rows starts[s] to starts[s + 1].
#pragma once

#include "core/memory/array.hpp"

namespace sparsor::detail {

struct Interval {
  Index begin, end;
};

inline Index run_count(const IndexArray& starts) { return starts.size() - 1; }

/// The starts of a single run of so many rows.
inline IndexArray one_run(Index rows) {
  return IndexArray::generate(2, rows, [rows](Index s) { return s * rows; });
}

/// Where each run starts, given each row's run as an ascending number below `runs`.
IndexArray starts_from_ids(const IndexArray& ids, Index runs);
/// Each row's run, given where the runs start.
IndexArray ids_from_starts(const IndexArray& starts);

/// Calls body(first, last) on ranges of runs that hold about `grain` rows and runs between them.
void parallel_for_runs(const IndexArray& starts, Index grain, FunctionRef<void(Index, Index)> body);

}  // namespace sparsor::detail
