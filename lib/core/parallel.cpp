#include "core/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <numeric>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <sparsor/runtime.hpp>

#include "core/exhaustion.hpp"
#include "core/shapes.hpp"

namespace sparsor {

ThreadLimit::ThreadLimit(int threads) {
  if (threads < 1) {
    detail::fail<ValueError>("ThreadLimit", "needs 1 or more threads, not ", threads);
  }
  control_ =
      std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism, threads);
}

namespace detail {

Index thread_count() { return tbb::this_task_arena::max_concurrency(); }

void run_chunks(Index count, Index grain, FunctionRef<void(Index, Index)> body) {
  const Index chunks = ceil_div(count, grain);
  std::atomic<Index> first_failed = chunks;
  std::exception_ptr error;
  std::mutex error_mutex;

  const auto run = [&](const tbb::blocked_range<Index>& range) {
    for (Index chunk = range.begin(); chunk < range.end() && chunk < first_failed; ++chunk) {
      try {
        body(chunk * grain, std::min(count, (chunk + 1) * grain));
      } catch (...) {
        const std::scoped_lock lock(error_mutex);
        if (chunk < first_failed) {
          first_failed = chunk;
          error = std::current_exception();
        }
      }
    }
  };
  // An own context keeps a cancelled caller's loop from leaving this one unfinished, and gives
  // workers the caller's rounding mode. Isolation keeps a waiting thread out of the caller's other
  // tasks, which might want a lock that it holds.
  tbb::task_group_context context(tbb::task_group_context::isolated,
                                  tbb::task_group_context::fp_settings);
  tbb::this_task_arena::isolate(
      [&] { tbb::parallel_for(tbb::blocked_range<Index>(0, chunks), run, context); });
  if (error) reporting_exhaustion("allocate", [&] { std::rethrow_exception(error); });
}

std::vector<Index> chunk_offsets(Index count, Index grain,
                                 FunctionRef<Index(Index, Index)> output_size) {
  std::vector<Index> offsets(ceil_div(count, grain) + 1);
  parallel_for(count, grain, [&](Index begin, Index end) {
    offsets[(begin / grain) + 1] = output_size(begin, end);
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

bool all_chunks(Index count, FunctionRef<bool(Index, Index)> holds) {
  std::atomic<bool> all = true;
  parallel_for(count, kGrain, [&](Index begin, Index end) {
    if (all && !holds(begin, end)) all = false;
  });
  return all;
}

}  // namespace detail
}  // namespace sparsor
