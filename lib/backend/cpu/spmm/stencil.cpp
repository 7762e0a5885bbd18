// A matrix or its transpose times a vector, where most rows repeat the one before, one column on.
//
// Special case: such a run of rows is a few diagonals, which need no indices. That makes a product
// with a stencil on a grid 1.5 times as fast, and one with its transpose twice.
#include <algorithm>
#include <array>

#include "backend/cpu/tuning.hpp"
#include "backend/products.hpp"
#include "core/plan_cache.hpp"
#include "ops/arithmetic.hpp"

namespace sparsor::detail {
namespace {

constexpr Index kLongestRow = 32;
constexpr Index kLeastMeanRun = 16;

/// Run s starts at row rows[s] and entry entries[s]. There are none if the matrix is no stencil.
struct Runs {
  IndexArray rows, entries;
  /// The least and the greatest of column - row.
  Index lowest = 0, highest = 0;

  std::vector<IndexArray> arrays() const { return {rows, entries}; }
};

/// True if most of a few entries recur along their diagonal, at equal distances.
bool looks_like_stencil(const std::int32_t* rows, const std::int32_t* columns, Index count) {
  constexpr Index kSamples = 16;
  Index recurring = 0;
  for (Index k = 0; k < kSamples; ++k) {
    // Evenly spaced samples could all fall on the edge of a grid.
    const Index e =
        static_cast<std::uint32_t>((k + 1) * 0x9e3779b9) * (count - (4 * kLongestRow)) >> 32;
    for (Index length = 1; length <= kLongestRow; ++length) {
      const auto recurs = [&](Index times) {
        const Index later = e + (times * length);
        return rows[later] - rows[e] == times && columns[later] - columns[e] == times;
      };
      recurring += recurs(1) && recurs(3) ? 1 : 0;
    }
  }
  return 2 * recurring > kSamples;
}

Runs find_runs(const Coordinates& matrix) {
  const auto* columns = matrix.axes[1].as<const std::int32_t>();
  if (!looks_like_stencil(matrix.axes[0].as<std::int32_t>(), columns, matrix.count)) return {};
  const Index count = matrix.shape[0];
  const IndexArray row_starts = backend::starts_from_ids(matrix.axes[0], count);
  const IndexArray rows =
      backend::positions_where(count + 1, [=, starts = row_starts.as<std::int32_t>()](Index row) {
        if (row == 0 || row == count) return true;
        const std::int32_t length = starts[row + 1] - starts[row];
        std::int32_t differs = length ^ (starts[row] - starts[row - 1]);
        for (Index e = starts[row]; differs == 0 && e < starts[row + 1]; ++e)
          differs = (columns[e] - columns[e - length]) ^ 1;
        return differs != 0;
      });
  if (run_count(rows) * kLeastMeanRun > count) return {};
  Runs runs{rows, pick(row_starts, rows, matrix.count)};
  for (Index s = 0; s < run_count(rows); ++s) {
    const Interval first_row{runs.entries[s], row_starts[rows[s] + 1]};
    if (first_row.end - first_row.begin > kLongestRow) return {};
    if (first_row.end == first_row.begin) continue;
    runs.lowest = std::min(runs.lowest, columns[first_row.begin] - rows[s]);
    runs.highest = std::max(runs.highest, columns[first_row.end - 1] - rows[s]);
  }
  return runs;
}

template <class T, class Value>
[[gnu::noinline]] void add_diagonal(T* __restrict out, const Value* values, Index stride,
                                    const T* x, Index count) {
#pragma GCC unroll 4
  for (Index i = 0; i < count; ++i) out[i] = plus(out[i], times(values[i * stride], x[i]));
}

/// Some rows of one run, which starts at row `top`.
template <class Value>
struct Diagonals {
  const Value* values;
  const std::int32_t* columns;  ///< of its first row
  Index length, top;
  Interval rows;  ///< counted from `top`
};

template <class T, class Value>
[[gnu::noinline]] void multiply(Diagonals<Value> run, const T* x, T* __restrict out) {
  const auto sum_rows = [&]<Index Count>(Index row) {
    const Value* values = run.values + (row * run.length);
    std::array<T, Count> totals{};
    for (Index k = 0; k < run.length; ++k) {
      __builtin_prefetch(values + kStreamAhead + (k * Count));
      for (Index i = 0; i < Count; ++i)
        totals[i] =
            plus(totals[i], times(values[(i * run.length) + k], x[run.columns[k] + row + i]));
    }
    std::ranges::copy(totals, out + run.top + row);
  };
  constexpr Index kAtOnce = kCacheLine / sizeof(T);
  Index row = run.rows.begin;
  for (; row + kAtOnce <= run.rows.end; row += kAtOnce) sum_rows.template operator()<kAtOnce>(row);
  for (; row < run.rows.end; ++row) sum_rows.template operator()<1>(row);
}

/// Adds to this part of `out` alone.
template <class T, class Value>
void add_transposed(Diagonals<Value> run, const T* x, Interval part, T* out) {
  constexpr Index kRows = 64;  // their values stay in cache from one diagonal to the next
  for (Index block = run.rows.begin; block < run.rows.end; block += kRows) {
    for (Index k = 0; k < run.length; ++k) {
      const Index first = std::max(block, part.begin - run.columns[k]);
      const Index last = std::min({block + kRows, run.rows.end, part.end - run.columns[k]});
      if (first >= last) continue;
      const Value* coming = run.values + ((block + (2 * kRows)) * run.length) + (k * kRows);
      for (Index at = 0; at < kRows; at += kCacheLine / sizeof(Value))
        __builtin_prefetch(coming + at);
      add_diagonal(out + run.columns[k] + first, run.values + (first * run.length) + k, run.length,
                   x + run.top + first, last - first);
    }
  }
}

template <class T, class Value>
void write_part(const Runs& runs, const std::int32_t* columns, const Value* values, const T* x,
                bool is_transposed, Interval part, T* out) {
  const Interval rows =
      is_transposed ? Interval{part.begin - runs.highest, part.end - runs.lowest} : part;
  if (is_transposed) std::fill(out + part.begin, out + part.end, T{});
  const Index count = run_count(runs.rows);
  for (Index s = first_where(0, count, [&](Index k) { return runs.rows[k + 1] > rows.begin; });
       s < count && runs.rows[s] < rows.end; ++s) {
    // Only a run's first row of columns is read, so the processor sees no stream in them.
    constexpr Index kRunsAhead = 8;
    __builtin_prefetch(columns + runs.entries[std::min(s + kRunsAhead, count)]);
    const Index top = runs.rows[s];
    const Index entry = runs.entries[s];
    const Index height = runs.rows[s + 1] - top;
    const Diagonals<Value> run{
        values + entry,
        columns + entry,
        (runs.entries[s + 1] - entry) / height,
        top,
        {std::max<Index>(rows.begin - top, 0), std::min(height, rows.end - top)}};
    is_transposed ? add_transposed(run, x, part, out) : multiply(run, x, out);
  }
}

}  // namespace

bool backend::try_stencil_spmv(const Strided& values, const Coordinates& matrix,
                               const PlanCache& plans, bool is_transposed, const Strided& x,
                               const Strided& out) {
  const bool is_narrow = std::max({matrix.count, matrix.shape[0], matrix.shape[1]}) < INT32_MAX &&
                         matrix.axes[0].dtype() == DType::int32 &&
                         matrix.axes[1].dtype() == DType::int32;
  if (matrix.count < 4 * kGrain || matrix.shape[0] > matrix.count || !is_narrow ||
      !is_inexact(out.dtype))
    return false;
  const Runs runs = plans.cached<Runs>({}, [&] { return find_runs(matrix); });
  if (runs.rows.size() == 0) return false;
  // A part looks at every run that might reach it, so the runs of a wide band get fewer parts.
  const Index reach = is_transposed ? runs.highest - runs.lowest : 0;
  const Index grain = std::max(kGrain / 4, 4 * reach * run_count(runs.rows) / matrix.shape[0]);
  Meter::add_steps(matrix.count);
  with_computed_type(out.dtype, [&]<class T>(T) {
    if constexpr (Inexact<T>) {
      const auto run = [&](const auto* entries) {
        parallel_for(out.size, grain, [&](Index begin, Index end) {
          write_part(runs, matrix.axes[1].as<std::int32_t>(), entries, x.as<const T>(),
                     is_transposed, {begin, end}, out.as<T>());
        });
      };
      values.dtype == out.dtype ? run(values.as<const T>()) : run(values.as<const RealOf<T>>());
    }
  });
  return true;
}

}  // namespace sparsor::detail
