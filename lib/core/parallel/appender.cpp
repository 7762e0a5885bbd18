#include "core/parallel/appender.hpp"

#include <algorithm>
#include <numeric>
#include <thread>

#include "core/shapes.hpp"

namespace sparsor::detail {

Appender::Tasks::Tasks(Index count) : sizes(count) { std::ranges::fill(sizes, -1); }

Appender::~Appender() {
  if (!task_) return;
  tasks_.next = std::ssize(tasks_.sizes);
  tasks_.sizes[*task_] = 0;
}

std::optional<Index> Appender::take_task() {
  if (const Index task = tasks_.next++; task < std::ssize(tasks_.sizes)) task_ = task;
  return task_;
}

Index Appender::place(Index size) {
  const Index task = *std::exchange(task_, std::nullopt);
  tasks_.sizes[task] = size;
  for (; summed_tasks_ < task; ++summed_tasks_) {
    // Waking from a sleep would take longer than most tasks do.
    while (tasks_.sizes[summed_tasks_] < 0) std::this_thread::yield();
    summed_sizes_ += tasks_.sizes[summed_tasks_];
  }
  return summed_sizes_;
}

Index parallel_append(Index tasks, Index steps, FunctionRef<void(Appender&)> work) {
  Appender::Tasks shared(tasks);
  const Index wanted = std::min(tasks, ceil_div(steps, kGrain));
  parallel_for(wanted > 1 ? std::min(wanted, thread_count()) : wanted, 1, [&](Index, Index) {
    Appender appender(shared);
    work(appender);
  });
  return std::accumulate(shared.sizes.begin(), shared.sizes.end(), Index{0});
}

}  // namespace sparsor::detail
