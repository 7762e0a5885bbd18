// The one way into TBB. Where chunk boundaries could change a result, they must depend on the data
// alone, never on the thread count.
#pragma once

#include <vector>

#include "core/export.hpp"
#include "core/float_mode.hpp"
#include "core/function_ref.hpp"
#include "core/memory/array.hpp"
#include "core/meter.hpp"

namespace sparsor::detail {

/// How many cheap steps make a chunk worth handing to another thread.
inline constexpr Index kGrain = Index{1} << 15;

/// The grain for items that each cost `steps` cheap steps.
constexpr Index grain_for(Index steps) {
  return steps >= kGrain ? 1 : kGrain / (steps > 0 ? steps : 1);
}

/// How many threads a loop that starts here may run on.
Index thread_count();

/// How many loops so far had more than one chunk. Tests of threading check that theirs did.
Index split_loops();

SPARSOR_EXPORTED void run_chunks(Index count, Index grain, FunctionRef<void(Index, Index)> body);

/// Calls body(begin, end) on [0, grain), [grain, 2 grain) and so on up to `count`, in the caller's
/// arena and the default float mode. If chunks throw, the earliest one's exception is rethrown.
inline void parallel_for(Index count, Index grain, FunctionRef<void(Index, Index)> body) {
  const FloatModeScope default_mode;
  Meter::add_steps(count);
  if (count > grain) {
    run_chunks(count, grain, body);
  } else if (count > 0) {
    body(0, count);
  }
}

/// Calls body(first, last) on ranges of runs that hold about `grain` rows and runs between them.
/// Run s is rows starts[s] to starts[s + 1].
void parallel_for_runs(const IndexArray& starts, Index grain, FunctionRef<void(Index, Index)> body);

/// Where each chunk's output starts, given how much each makes; the total comes last.
std::vector<Index> chunk_offsets(Index count, Index grain,
                                 FunctionRef<Index(Index, Index)> output_size);

/// True if `holds(begin, end)` is true of every chunk.
bool all_chunks(Index count, FunctionRef<bool(Index, Index)> holds);

}  // namespace sparsor::detail
