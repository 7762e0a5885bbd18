// The left adjoint of the sparse product. A table by column finds the entries of C's current row.
#include "ops/arithmetic.hpp"
#include "backend/cpu/spgemm/plan.hpp"

namespace sparsor::detail {
namespace {

template <class T, class I>
void run_task(const Pairings<I>& pairings, const ProductPlan::Task& task, const CompressedRows& c,
              Index width, const T* product, const T* b, T* a) {
  const IndexArray slots(width, c.columns.size());
  for (Index row = task.rows.begin; row < task.rows.end; ++row) {
    for (Index e = c.starts[row]; e < c.starts[row + 1]; ++e) slots.set(c.columns[e], e);
    pairings.for_each(task, row, b, [&](Index a_entry, Interval b_entries) {
      T total{};
      for (Index e = b_entries.begin; e < b_entries.end; ++e) {
        total = plus(total, times(product[slots[pairings.b_columns()[e]]], b[e]));
      }
      a[a_entry] = total;
    });
  }
}

}  // namespace

void left_adjoint_values(const ProductPatterns& patterns, const CompressedRows& c, DType dtype,
                         const void* c_values, const void* b_values, void* a_values) {
  const ProductPlan plan(patterns, ProductPlan::SplitBy::entries);
  with_computed_type(dtype, [&]<class T>(T) {
    with_pairings(plan, [&](const auto& pairings) {
      parallel_for(std::ssize(plan.tasks()), 1, [&](Index t, Index) {
        run_task(pairings, plan.tasks()[t], c, patterns.width, static_cast<const T*>(c_values),
                 static_cast<const T*>(b_values), static_cast<T*>(a_values));
      });
    });
  });
}

}  // namespace sparsor::detail
