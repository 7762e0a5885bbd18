// The left adjoint of the sparse product. A table by column finds the entries of C's current row.
#include "backend/cpu/spgemm/plan.hpp"
#include "ops/arithmetic.hpp"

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

void backend::spgemm_adjoint(const ProductPatterns& patterns, const CompressedRows& product,
                             const Strided& c, const Strided& b, const Strided& out) {
  const ProductPlan plan(patterns, ProductPlan::SplitBy::entries);
  with_computed_type(c.dtype, [&]<class T>(T) {
    with_pairings(plan, [&](const auto& pairings) {
      parallel_for(std::ssize(plan.tasks()), 1, [&](Index t, Index) {
        run_task(pairings, plan.tasks()[t], product, patterns.width, c.as<T>(), b.as<T>(),
                 out.as<T>());
      });
    });
  });
}

}  // namespace sparsor::detail
