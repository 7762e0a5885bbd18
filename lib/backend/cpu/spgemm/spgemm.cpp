// C = A B by Gustavson's method, over the triples (i, k, j) with A[i][k] and B[k][j] both stored.
//
// Each task has room for an upper bound on its entries, and the gaps are closed afterwards, so
// every triple is visited once. Tasks that run in turn leave no gaps between them, so the pages of
// their spare room are never touched. Where that room would be far more than the operands and the
// result need, a first run only counts.
#include <numeric>

#include "backend/cpu/spgemm/plan.hpp"
#include "backend/cpu/spgemm/row_sums.hpp"
#include "backend/cpu/spgemm/spares.hpp"
#include "backend/cpu/streaming.hpp"
#include "core/memory/limit.hpp"

namespace sparsor::detail {
namespace {

using Task = ProductPlan::Task;

/// Sums the rows of any task.
template <class T, class I>
class Multiplier {
 public:
  Multiplier(const ProductPlan& plan, const Pairings<I>& pairings, const void* a, const void* b)
      : plan_(plan),
        pairings_(pairings),
        a_(static_cast<const T*>(a)),
        b_(static_cast<const T*>(b)),
        long_rows_(plan.patterns().width) {}

  /// Writes the task's entries and each row's end, and returns their number. Without `row_ends`,
  /// every row is written over the one before.
  Index run(const Task& task, I* columns, T* values, Index* row_ends) {
    ShortRow<T> few;
    ListedRow<T, I> listed;
    std::unique_ptr<LongRow<T>> many;
    Index count = 0;
    for (Index row = task.rows.begin; row < task.rows.end; ++row) {
      const Index at = row_ends != nullptr ? count : 0;
      if (kHasShortRows && plan_.triples_in(row) <= ShortRow<T>::kMostTerms) {
        if constexpr (kHasShortRows) {
          count += sum_short_row(task, row, few, columns + at, values + at);
        }
      } else if (plan_.has_few_triples()) {
        count += sum_long_row(task, row, listed, columns + at, values + at);
      } else {
        if (many == nullptr) many = long_rows_.take();
        count += sum_long_row(task, row, *many, columns + at, values + at);
      }
      if (row_ends != nullptr) *row_ends++ = count;
    }
    long_rows_.give_back(std::move(many));
    return count;
  }

 private:
  static constexpr bool kHasShortRows = std::same_as<I, std::int32_t>;

  Index sum_short_row(const Task& task, Index row, ShortRow<T>& sums, I* columns, T* values) const {
    const Index b_count = plan_.patterns().b.columns.size();
    pairings_.for_each(task, row, b_, [&](Index a_entry, Interval b) {
      sums.add(a_[a_entry], pairings_.b_columns() + b.begin, b_ + b.begin, b.end - b.begin,
               b_count - b.begin);
    });
    return sums.drain(columns, values);
  }

  template <class Row>
  [[gnu::noinline]] Index sum_long_row(const Task& task, Index row, Row& sums, I* columns,
                                       T* values) const {
    pairings_.for_each(task, row, b_, [&](Index a_entry, Interval b) {
      sums.add(a_[a_entry], pairings_.b_columns() + b.begin, b_ + b.begin, b.end - b.begin);
    });
    return sums.drain(columns, values);
  }

  const ProductPlan& plan_;
  Pairings<I> pairings_;
  const T *a_, *b_;
  Spares<LongRow<T>> long_rows_;
};

/// The columns and values of some entries.
struct Entries {
  Entries(Index count, DType index_dtype, DType dtype)
      : index(item_bytes(index_dtype)),
        item(item_bytes(dtype)),
        columns(count, index_dtype == DType::int32 ? 0 : INT64_MAX),
        values(Buffer::allocate(count, item)) {}

  std::byte* column_at(Index entry) const { return columns.buffer().data() + (entry * index); }
  std::byte* value_at(Index entry) const { return values.data() + (entry * item); }

  Index index, item;
  IndexArray columns;
  Buffer values;
};

/// `Multiplier::run`, whatever its types.
using RunTask = FunctionRef<Index(const Task&, void* columns, void* values, Index* row_ends)>;

class Assembly {
 public:
  Assembly(const ProductPlan& plan, DType index, DType dtype, RunTask run)
      : plan_(plan),
        tasks_(plan.tasks()),
        index_(index),
        dtype_(dtype),
        run_(run),
        row_ends_(plan.patterns().a.starts.size() + std::ssize(tasks_)) {}

  ProductEntries compute() const {
    const std::vector<Index> room = find_room();
    const Entries spaced(room.back(), index_, dtype_);
    constexpr Index kTurnsOfThread = 6;
    const Index count = std::ssize(tasks_);
    const Index in_turn = std::max<Index>(ceil_div(count, kTurnsOfThread * thread_count()), 1);
    std::vector<Index> places(count);
    std::vector<Index> offsets(count + 1);
    parallel_for(count, in_turn, [&](Index first, Index last) {
      for (Index t = first, at = room[first]; t < last; at += offsets[++t]) {
        places[t] = at;
        offsets[t + 1] = run_(tasks_[t], spaced.column_at(at), spaced.value_at(at), ends_of(t));
      }
    });
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    const Entries closed = offsets == room ? spaced : close_gaps(spaced, places, offsets);
    return {rows_from_ends(offsets), closed.columns, closed.values};
  }

 private:
  std::vector<Index> by_task(FunctionRef<Index(Index)> count) const {
    return chunk_offsets(std::ssize(tasks_), 1, [&](Index t, Index) { return count(t); });
  }

  /// Neighbouring tasks may share a row, so each has one end more.
  Index* ends_of(Index t) const { return &row_ends_[tasks_[t].rows.begin + t]; }

  double bytes_for(double entries) const {
    return entries * static_cast<double>(item_bytes(dtype_) + (2 * item_bytes(index_)));
  }

  Index count_entries(Index t) const {
    const Entries row(std::min(tasks_[t].most_entries, plan_.patterns().width), index_, dtype_);
    return run_(tasks_[t], row.column_at(0), row.value_at(0), nullptr);
  }

  /// Many triples fall on each entry of a product such as J'J, which only a sample can tell.
  bool would_waste(double most, double operands) const {
    constexpr double kHarmlessBytes = 32 << 20;
    constexpr Index kTasksToASample = 64;
    if (bytes_for(most) <= kHarmlessBytes || most <= 2 * operands) return false;
    const Index samples = ceil_div(std::ssize(tasks_), kTasksToASample);
    const auto task_of = [&](Index k) {
      return ((2 * k) + 1) * std::ssize(tasks_) / (2 * samples);
    };
    const auto total = [&](FunctionRef<Index(Index)> count) {
      return static_cast<double>(
          chunk_offsets(samples, 1, [&](Index k, Index) { return count(task_of(k)); }).back());
    };
    const double bound = total([&](Index t) { return tasks_[t].most_entries; });
    const double expected =
        most * total([&](Index t) { return count_entries(t); }) / std::max(bound, 1.0);
    return most - expected > 2 * (expected + operands);
  }

  std::vector<Index> find_room() const {
    const auto& [a, b, width] = plan_.patterns();
    const auto least = static_cast<double>(plan_.least_entries());
    require_memory("matmul", bytes_for(least));
    double most = 0;
    for (const Task& task : tasks_) most += static_cast<double>(task.most_entries);
    const auto operands = static_cast<double>(a.columns.size() + b.columns.size());
    if (most <= 8 * (least + operands) &&
        bytes_for(most) <= static_cast<double>(memory_limit()) / 4 &&
        !would_waste(most, operands)) {
      return by_task([&](Index t) { return tasks_[t].most_entries; });
    }
    std::vector<Index> room = by_task([&](Index t) { return count_entries(t); });
    require_memory("matmul", bytes_for(static_cast<double>(room.back())));
    return room;
  }

  Entries close_gaps(const Entries& spaced, const std::vector<Index>& places,
                     const std::vector<Index>& offsets) const {
    Entries closed(offsets.back(), index_, dtype_);
    parallel_for(std::ssize(tasks_), 1, [&](Index t, Index) {
      const StreamingWriter writer(offsets.back() * (closed.index + closed.item));
      const Index count = offsets[t + 1] - offsets[t];
      writer.write(closed.column_at(offsets[t]), spaced.column_at(places[t]), count * closed.index);
      writer.write(closed.value_at(offsets[t]), spaced.value_at(places[t]), count * closed.item);
    });
    return closed;
  }

  IndexArray rows_from_ends(const std::vector<Index>& offsets) const {
    Meter::add_steps(offsets.back());
    IndexArray rows(offsets.back(), plan_.patterns().a.starts.size());
    parallel_for(std::ssize(tasks_), 1, [&](Index t, Index) {
      rows.visit([&, own = tasks_[t].rows]<class I>(I* all) {
        I* out = all + offsets[t];
        const Index* end = ends_of(t);
        for (Index row = own.begin, begin = 0; row < own.end; ++row, begin = *end++) {
          std::fill(out + begin, out + *end, static_cast<I>(row));
        }
      });
    });
    return rows;
  }

  const ProductPlan& plan_;
  const std::vector<Task>& tasks_;
  DType index_, dtype_;
  RunTask run_;
  Array<Index> row_ends_;
};

}  // namespace

ProductEntries backend::spgemm(const ProductPatterns& patterns, const Strided& a,
                               const Strided& b) {
  const ProductPlan plan(patterns);
  return with_computed_type(a.dtype, [&]<class T>(T) {
    return with_pairings(plan, [&]<class I>(const Pairings<I>& pairings) {
      Multiplier<T, I> multiplier(plan, pairings, a.data, b.data);
      const auto run = [&](const Task& task, void* columns, void* values, Index* row_ends) {
        return multiplier.run(task, static_cast<I*>(columns), static_cast<T*>(values), row_ends);
      };
      return Assembly(plan, dtype_of<I>, a.dtype, run).compute();
    });
  });
}

}  // namespace sparsor::detail
