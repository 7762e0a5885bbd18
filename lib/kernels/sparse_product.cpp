// Tasks hold about equal numbers of triples. A row with more than that is shared between tasks: by
// ranges of C's columns for the product and by ranges of A's entries for the adjoint, so that each
// result is still summed by one task, in one order.
#include "kernels/sparse_product.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "core/memory_limit.hpp"
#include "core/shapes.hpp"
#include "kernels/arithmetic.hpp"

namespace sparsor::detail {
namespace {

constexpr Index kMostTasks = 256;
constexpr Index kMostPiecesOfRow = 16;

struct Interval {
  Index begin, end;
};

struct Task {
  Interval rows, a_entries, columns;
};

enum class SplitBy { columns, entries };

Index row_length(const CompressedRows& m, Index row) { return m.starts[row + 1] - m.starts[row]; }

/// The entries of one row that lie in a range of columns.
[[gnu::always_inline]] inline Interval entries_within(const CompressedRows& m, Index row,
                                                      Interval columns, Index width) {
  const Interval whole{m.starts[row], m.starts[row + 1]};
  if (columns.end - columns.begin == width) return whole;
  const auto first_from = [&](Index column) {
    return first_where(whole.begin, whole.end, [&](Index e) { return m.columns[e] >= column; });
  };
  return {first_from(columns.begin), first_from(columns.end)};
}

class Plan {
 public:
  /// B's values, if given, are prefetched along with its columns.
  Plan(const ProductPatterns& patterns, SplitBy split, std::span<const std::byte> b_values = {})
      : patterns_(patterns),
        b_values_(b_values.data()),
        item_bytes_(std::ssize(b_values) / std::max<Index>(patterns.b.columns.size(), 1)) {
    const auto& [a, b, width] = patterns;
    const Index rows = a.starts.size() - 1;
    const Array<Index> work(rows);
    const std::vector<Index> least =
        chunk_offsets(rows, grain_for(16),
                      [&](Index first, Index last) { return measure_rows(first, last, work); });
    least_entries_ = least.back();
    double total = 0;
    for (const Index triples : work) total += static_cast<double>(triples);
    const Index grain = std::max({kGrain, width / 64, static_cast<Index>(total / kMostTasks)});

    const Interval all_entries{0, a.starts[rows]};
    for (Index first = 0, last = 0; first < rows; first = last) {
      Index taken = work[last++];
      while (last < rows && taken + work[last] <= grain) taken += work[last++];
      const Index pieces = std::min(ceil_div(taken, grain), kMostPiecesOfRow);
      for (Index p = 0; p < pieces; ++p) {
        const auto piece_of = [&](Index begin, Index length) {
          return Interval{begin + (length * p / pieces), begin + (length * (p + 1) / pieces)};
        };
        Task task{{first, last}, all_entries, {0, width}};
        if (split == SplitBy::columns) task.columns = piece_of(0, width);
        if (split == SplitBy::entries && pieces > 1)
          task.a_entries = piece_of(a.starts[first], row_length(a, first));
        tasks_.push_back(task);
      }
    }
  }

  const std::vector<Task>& tasks() const { return tasks_; }
  /// A lower bound on C's entries.
  Index least_entries() const { return least_entries_; }

  /// Calls f(a_entry, b_entries) for the task's share of one row.
  template <class F>
  void for_each_pairing(const Task& task, Index row, const F& f) const {
    const auto& [a, b, width] = patterns_;
    const Index last = std::min(a.starts[row + 1], task.a_entries.end);
    for (Index e = std::max(a.starts[row], task.a_entries.begin); e < last; ++e) {
      // B's rows lie anywhere, and finding one takes two dependent loads.
      b.starts.prefetch(a.columns[std::min(e + 16, a.columns.size() - 1)]);
      const Index soon = b.starts[a.columns[std::min(e + 8, a.columns.size() - 1)]];
      b.columns.prefetch(soon);
      __builtin_prefetch(b_values_ + (soon * item_bytes_));
      f(e, entries_within(b, a.columns[e], task.columns, width));
    }
  }

 private:
  Index measure_rows(Index first, Index last, const Array<Index>& work) const {
    Index least = 0;
    for (Index row = first; row < last; ++row) {
      Index longest = 0;
      work[row] = 1;
      for (Index e = patterns_.a.starts[row]; e < patterns_.a.starts[row + 1]; ++e) {
        const Index length = row_length(patterns_.b, patterns_.a.columns[e]);
        longest = std::max(longest, length);
        work[row] += length + 1;
      }
      least += longest;
    }
    return least;
  }

  const ProductPatterns& patterns_;
  const std::byte* b_values_;
  Index item_bytes_;
  std::vector<Task> tasks_;
  Index least_entries_ = 0;
};

/// The distinct columns of one row of C.
class ColumnSet {
 public:
  explicit ColumnSet(Index width) : marks_(ceil_div(width, 64)) {}

  void collect(const Plan& plan, const Task& task, Index row, const IndexArray& b_columns) {
    for (const Index column : columns_) marks_[column / 64] = 0;
    columns_.clear();
    plan.for_each_pairing(task, row, [&](Index, Interval b_entries) {
      for (Index e = b_entries.begin; e < b_entries.end; ++e) {
        const auto column = static_cast<std::uint64_t>(b_columns[e]);
        const std::uint64_t bit = std::uint64_t{1} << (column % 64);
        if ((marks_[column / 64] & bit) == 0) columns_.push_back(static_cast<Index>(column));
        marks_[column / 64] |= bit;
      }
    });
  }

  Index size() const { return std::ssize(columns_); }

  /// Reading the marks in order beats sorting once they are dense enough.
  const std::vector<Index>& sorted() {
    if (size() <= kFew) {
      sort_few();
      return columns_;
    }
    if (size() * 16 < std::ssize(marks_)) {
      std::ranges::sort(columns_);
      return columns_;
    }
    columns_.clear();
    for (Index word = 0; word < std::ssize(marks_); ++word) {
      for (std::uint64_t bits = marks_[word]; bits != 0; bits &= bits - 1) {
        columns_.push_back((word * 64) + std::countr_zero(bits));
      }
    }
    return columns_;
  }

 private:
  static constexpr Index kFew = 48;

  /// Counting the smaller columns gives each one's place, with no branch to mispredict. Doubles
  /// hold every listable column, and unlike int64 they compare in any vector unit.
  void sort_few() {
    std::array<double, kFew> unsorted;
    const std::span columns(unsorted.begin(), std::ranges::copy(columns_, unsorted.begin()).out);
    for (const double column : columns) {
      columns_[std::ranges::count_if(columns, [column](double other) { return other < column; })] =
          static_cast<Index>(column);
    }
  }

  std::vector<std::uint64_t> marks_;
  std::vector<Index> columns_;
};

/// Calls f(a_entry, b_entries, slots) on every pairing, where slots[j] is C's entry in column j.
template <class T, class Open, class F>
void for_each_with_slots(const ProductPatterns& patterns, const CompressedRows& c, SplitBy split,
                         const T* b_values, const Open& open_entry, const F& f) {
  const Plan plan(patterns, split, std::as_bytes(std::span(b_values, patterns.b.columns.size())));
  parallel_for(std::ssize(plan.tasks()), 1, [&](Index t, Index) {
    const Task& task = plan.tasks()[t];
    const IndexArray slots(patterns.width, c.columns.size());
    for (Index row = task.rows.begin; row < task.rows.end; ++row) {
      const Interval entries = entries_within(c, row, task.columns, patterns.width);
      for (Index e = entries.begin; e < entries.end; ++e) {
        slots.set(c.columns[e], e);
        open_entry(e);
      }
      plan.for_each_pairing(
          task, row, [&](Index a_entry, Interval b_entries) { f(a_entry, b_entries, slots); });
    }
  });
}

}  // namespace

std::pair<IndexArray, IndexArray> product_coordinates(const ProductPatterns& patterns) {
  constexpr double kEntryBytes = 12;
  const Plan plan(patterns, SplitBy::columns);
  require_memory("matmul", static_cast<double>(plan.least_entries()) * kEntryBytes);
  const auto for_each_row = [&](Index t, const auto& f) {
    ColumnSet set(patterns.width);
    const Task& task = plan.tasks()[t];
    for (Index row = task.rows.begin; row < task.rows.end; ++row) {
      set.collect(plan, task, row, patterns.b.columns);
      f(row, set);
    }
  };
  const std::vector<Index> offsets =
      chunk_offsets(std::ssize(plan.tasks()), 1, [&](Index t, Index) {
        Index count = 0;
        for_each_row(t, [&](Index, const ColumnSet& set) { count += set.size(); });
        return count;
      });
  require_memory("matmul", static_cast<double>(offsets.back()) * kEntryBytes);
  const IndexArray rows(offsets.back(), patterns.a.starts.size() - 1);
  const IndexArray columns(offsets.back(), patterns.width);
  parallel_for(std::ssize(plan.tasks()), 1, [&](Index t, Index) {
    Index next = offsets[t];
    for_each_row(t, [&](Index row, ColumnSet& set) {
      for (const Index column : set.sorted()) {
        rows.set(next, row);
        columns.set(next++, column);
      }
    });
  });
  return {rows, columns};
}

void product_values(const ProductPatterns& patterns, const CompressedRows& c, DType dtype,
                    const void* a_values, const void* b_values, void* c_values) {
  with_computed_type(dtype, [&]<class T>(T) {
    const auto* a = static_cast<const T*>(a_values);
    const auto* b = static_cast<const T*>(b_values);
    auto* out = static_cast<T*>(c_values);
    for_each_with_slots(
        patterns, c, SplitBy::columns, b, [out](Index entry) { out[entry] = T{}; },
        [&](Index a_entry, Interval b_entries, const IndexArray& slots) {
          for (Index e = b_entries.begin; e < b_entries.end; ++e) {
            T& total = out[slots[patterns.b.columns[e]]];
            total = plus(total, times(a[a_entry], b[e]));
          }
        });
  });
}

void left_adjoint_values(const ProductPatterns& patterns, const CompressedRows& c, DType dtype,
                         const void* c_values, const void* b_values, void* a_values) {
  with_computed_type(dtype, [&]<class T>(T) {
    const auto* product = static_cast<const T*>(c_values);
    const auto* b = static_cast<const T*>(b_values);
    for_each_with_slots(
        patterns, c, SplitBy::entries, b, [](Index) {},
        [&](Index a_entry, Interval b_entries, const IndexArray& slots) {
          T total{};
          for (Index e = b_entries.begin; e < b_entries.end; ++e) {
            total = plus(total, times(product[slots[patterns.b.columns[e]]], b[e]));
          }
          static_cast<T*>(a_values)[a_entry] = total;
        });
  });
}

}  // namespace sparsor::detail
