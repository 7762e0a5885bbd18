#include "core/parallel/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <numeric>
#include <thread>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <sparsor/runtime.hpp>

#include "core/memory/limit.hpp"
#include "core/sanitizers.hpp"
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
namespace {

using Chunks = tbb::blocked_range<Index>;

std::atomic<Index> loops = 0;

// An own context keeps a cancelled caller's loop from leaving this one unfinished, and gives
// workers this thread's float mode. Isolation keeps a waiting thread out of the caller's other
// tasks, which might want a lock that it holds.
void run_in_arena(Index chunks, FunctionRef<void(const Chunks&)> run) {
  tbb::task_group_context context(tbb::task_group_context::isolated,
                                  tbb::task_group_context::fp_settings);
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(Chunks(0, chunks), run, context); });
}

// ThreadSanitizer cannot see how a prebuilt TBB synchronises. Here neighbouring chunks always run
// on different threads, so that it finds a race between them however the threads are scheduled.
void run_on_plain_threads(Index chunks, FunctionRef<void(const Chunks&)> run) {
  const Index count = std::min(chunks, std::max<Index>(thread_count(), 2));
  std::vector<std::jthread> threads(count);
  for (Index first = 0; first < count; ++first) {
    threads[first] = std::jthread([=] {
      for (Index chunk = first; chunk < chunks; chunk += count) run({chunk, chunk + 1});
    });
  }
}

}  // namespace

Index thread_count() { return tbb::this_task_arena::max_concurrency(); }

Index split_loops() { return loops; }

void run_chunks(Index count, Index grain, FunctionRef<void(Index, Index)> body) {
  loops.fetch_add(1, std::memory_order_relaxed);
  const Index chunks = ceil_div(count, grain);
  std::atomic<Index> first_failed = chunks;
  std::exception_ptr error;
  std::mutex error_mutex;

  const auto run = [&](const Chunks& range) {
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
  (kThreadSanitizer ? run_on_plain_threads : run_in_arena)(chunks, run);
  if (error) reporting_exhaustion("allocate", [&] { std::rethrow_exception(error); });
}

void parallel_for_runs(const IndexArray& starts, Index grain,
                       FunctionRef<void(Index, Index)> body) {
  const Index runs = starts.size() - 1;
  const auto run_at = [&](Index work) {
    return first_where(0, runs, [&](Index s) { return starts[s] + s >= work; });
  };
  parallel_for(starts[runs] + runs, grain, [&](Index begin, Index end) {
    const Index first = run_at(begin);
    const Index last = run_at(end);
    if (first < last) body(first, last);
  });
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
