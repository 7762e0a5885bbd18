// The work of a sparse matrix product, cut into tasks with about equal numbers of triples. A row
// with more than that is shared between tasks: by ranges of C's columns for the product and by
// ranges of A's entries for the adjoint, so that each result is still summed by one task, in order.
#pragma once

#include <algorithm>

#include "core/runs.hpp"
#include "kernels/sparse_product.hpp"

namespace sparsor::detail {

class ProductPlan {
 public:
  enum class SplitBy { columns, entries };
  struct Task {
    Interval rows, a_entries, columns;
    /// An upper bound on its entries of C.
    Index most_entries;
  };

  ProductPlan(const ProductPatterns& patterns, SplitBy split);

  const ProductPatterns& patterns() const { return patterns_; }
  const std::vector<Task>& tasks() const { return tasks_; }
  Index triples_in(Index row) const { return triples_[row]; }
  /// A lower bound on C's entries.
  Index least_entries() const { return least_entries_; }

 private:
  /// Counts the rows' triples, and returns a lower bound on their entries.
  Index measure_rows(Index first, Index last) const;
  void add_tasks(Interval rows, Index pieces, Index most_entries, SplitBy split);

  const ProductPatterns& patterns_;
  Array<Index> triples_;
  std::vector<Task> tasks_;
  Index least_entries_;
};

/// Walks a product's triples, with every index of type I.
template <class I>
class Pairings {
 public:
  explicit Pairings(const ProductPatterns& patterns)
      : a_starts_(patterns.a.starts.as<I>()),
        a_columns_(patterns.a.columns.as<I>()),
        b_starts_(patterns.b.starts.as<I>()),
        b_columns_(patterns.b.columns.as<I>()),
        a_entries_(patterns.a.columns.size()),
        b_entries_(patterns.b.columns.size()),
        width_(patterns.width) {}

  const I* b_columns() const { return b_columns_; }

  /// Calls f(a_entry, b_entries) for the task's share of one row, and prefetches from B.
  template <class T, class F>
  [[gnu::always_inline]] void for_each(const ProductPlan::Task& task, Index row, const T* b_values,
                                       const F& f) const {
    constexpr Index kAhead = 8;
    const Index last = std::min<Index>(a_starts_[row + 1], task.a_entries.end);
    const I* coming = a_columns_ + (last + (2 * kAhead) <= a_entries_ ? kAhead : 0);
    const I* later = coming + (coming - a_columns_);
    const bool takes_all_columns = task.columns.end - task.columns.begin == width_;
    for (Index e = std::max<Index>(a_starts_[row], task.a_entries.begin); e < last; ++e) {
      // B's rows lie anywhere, and finding one takes two dependent loads.
      __builtin_prefetch(b_starts_ + later[e]);
      const Index first = b_starts_[coming[e]];
      for (const Index soon : {first, std::min(first + 7, b_entries_)}) {
        __builtin_prefetch(b_columns_ + soon);
        __builtin_prefetch(b_values + soon);
      }
      const Interval b_row{b_starts_[a_columns_[e]], b_starts_[a_columns_[e] + 1]};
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

  const I *a_starts_, *a_columns_, *b_starts_, *b_columns_;
  Index a_entries_, b_entries_, width_;
};

/// Calls `f` with the patterns' Pairings. If any of their arrays is wide, all are widened first.
template <class F>
auto with_pairings(ProductPatterns patterns, const F& f) {
  const std::array arrays{&patterns.a.starts, &patterns.a.columns, &patterns.b.starts,
                          &patterns.b.columns};
  const auto is_narrow = [](const IndexArray* array) { return array->dtype() == DType::int32; };
  if (std::ranges::all_of(arrays, is_narrow)) return f(Pairings<std::int32_t>(patterns));
  for (IndexArray* array : arrays) {
    if (!is_narrow(array)) continue;
    *array = IndexArray::generate(array->size(), INT64_MAX, [&](Index i) { return (*array)[i]; });
  }
  return f(Pairings<std::int64_t>(patterns));
}

}  // namespace sparsor::detail
