// The work of a sparse matrix product, cut into tasks with about equal numbers of triples. A row
// with more than that is shared between tasks by ranges of C's columns, so that each result is
// still summed by one task, in order.
#pragma once

#include <algorithm>
#include <array>

#include "backend/cpu/tuning.hpp"
#include "backend/products.hpp"

namespace sparsor::detail {

inline bool are_narrow(std::initializer_list<IndexArray> arrays) {
  return std::ranges::all_of(arrays, [](const IndexArray& x) { return x.dtype() == DType::int32; });
}

template <class I>
IndexArray widened(const IndexArray& array) {
  if (array.dtype() == dtype_of<I>) return array;
  return backend::tabulate(array.size(), INT64_MAX, [&](Index i) { return array[i]; });
}

class ProductPlan {
 public:
  struct Task {
    Interval rows, columns;
    /// An upper bound on its entries of C.
    Index most_entries;
  };

  explicit ProductPlan(const ProductPatterns& patterns);

  const ProductPatterns& patterns() const { return patterns_; }
  const std::vector<Task>& tasks() const { return tasks_; }
  Index triples_in(Index row) const { return triples_[row]; }
  /// True if an array as long as a row of C would cost more than all the triples.
  bool has_few_triples() const { return has_few_triples_; }
  /// Where the row of B that each entry of A meets begins and ends: two numbers an entry.
  const IndexArray& b_rows() const { return b_rows_; }
  /// A lower bound on C's entries.
  Index least_entries() const { return least_entries_; }

 private:
  /// Fills in the rows' share of `b_rows_` and `triples_`, and returns a lower bound on their
  /// entries.
  Index measure_rows(Index first, Index last) const;
  void add_tasks(Interval rows, Index pieces, Index most_entries);

  const ProductPatterns& patterns_;
  IndexArray b_rows_;
  Array<Index> triples_;
  std::vector<Task> tasks_;
  Index least_entries_;
  bool has_few_triples_;
};

/// Walks a product's triples, with every index of type I.
template <class I>
class Pairings {
 public:
  /// It widens the arrays that are narrower than I.
  explicit Pairings(const ProductPlan& plan)
      : arrays_{widened<I>(plan.patterns().a.starts), widened<I>(plan.b_rows()),
                widened<I>(plan.patterns().b.columns)},
        a_starts_(arrays_[0].as<I>()),
        b_rows_(arrays_[1].as<I>()),
        b_columns_(arrays_[2].as<I>()),
        a_entries_(plan.patterns().a.columns.size()),
        b_entries_(plan.patterns().b.columns.size()),
        width_(plan.patterns().width) {}

  const I* b_columns() const { return b_columns_; }

  /// Calls f(a_entry, b_entries) for the task's share of one row, and prefetches from B.
  template <class T, class F>
  [[gnu::always_inline]] void for_each(const ProductPlan::Task& task, Index row, const T* b_values,
                                       const F& f) const {
    constexpr Index kAhead = 16;
    const Index last = a_starts_[row + 1];
    const I* coming = b_rows_ + (last + kAhead <= a_entries_ ? 2 * kAhead : 0);
    const bool takes_all_columns = task.columns.end - task.columns.begin == width_;
    for (Index e = a_starts_[row]; e < last; ++e) {
      const Index first = coming[2 * e];
      for (const Index soon : {first, std::min(first + 7, b_entries_)}) {
        __builtin_prefetch(b_columns_ + soon);
        __builtin_prefetch(b_values + soon);
      }
      const Interval b_row{b_rows_[2 * e], b_rows_[(2 * e) + 1]};
      f(e, takes_all_columns ? b_row : within(b_row, task.columns));
    }
  }

 private:
  [[gnu::noinline]] Interval within(Interval b_row, Interval columns) const {
    const auto first_from = [&](Index column) {
      return first_where(b_row.begin, b_row.end, [&](Index e) { return b_columns_[e] >= column; });
    };
    return {first_from(columns.begin), first_from(columns.end)};
  }

  std::array<IndexArray, 3> arrays_;
  const I *a_starts_, *b_rows_, *b_columns_;
  Index a_entries_, b_entries_, width_;
};

/// Calls `f` with the plan's Pairings, which are wide if any of its arrays is.
template <class F>
auto with_pairings(const ProductPlan& plan, const F& f) {
  const auto& [a, b, width] = plan.patterns();
  const bool is_narrow = are_narrow({a.starts, plan.b_rows(), b.columns});
  return is_narrow ? f(Pairings<std::int32_t>(plan)) : f(Pairings<std::int64_t>(plan));
}

}  // namespace sparsor::detail
