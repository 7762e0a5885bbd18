// Parallel tasks whose outputs follow one another with no gaps, though a task learns the size of
// its own only by making it. Each waits for the sizes before it while its output is still in cache.
#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "core/parallel/parallel.hpp"

namespace sparsor::detail {

/// One thread's turns. Tasks are handed out in order, so whoever is waited for is already running.
class Appender {
 public:
  struct Tasks {
    explicit Tasks(Index count);

    std::atomic<Index> next = 0;
    /// Each task's size, or -1 until that is known.
    std::vector<std::atomic<Index>> sizes;
  };

  explicit Appender(Tasks& tasks) : tasks_(tasks) {}
  Appender(const Appender&) = delete;
  Appender& operator=(const Appender&) = delete;
  /// If its task failed, this stops the others and frees those that wait for it.
  ~Appender();

  std::optional<Index> take_task();
  /// Where the output of the task just taken begins. Each task must call this once.
  Index place(Index size);

 private:
  Tasks& tasks_;
  std::optional<Index> task_;
  Index summed_tasks_ = 0;
  Index summed_sizes_ = 0;
};

/// Runs `work` once for each thread that so many cheap steps are worth. Returns the total size.
Index parallel_append(Index tasks, Index steps, FunctionRef<void(Appender&)> work);

}  // namespace sparsor::detail
