#include "reduction_table.hpp"

#include <algorithm>
#include <numeric>

namespace sparsor::test {
namespace {

using Values = std::vector<Exact>;

template <class F>
Exact total(const Values& x, const F& term) {
  return std::transform_reduce(x.begin(), x.end(), Exact(), std::plus(), term);
}

Exact sum_of(const Values& x) { return std::accumulate(x.begin(), x.end(), Exact()); }
Exact mean_of(const Values& x) { return sum_of(x) / static_cast<long double>(x.size()); }
long double real_part(Exact z) { return z.real(); }

Exact variance_of(const Values& x) {
  const Exact squares =
      total(x, [mean = mean_of(x)](Exact z) { return Exact(std::norm(z - mean)); });
  return squares / static_cast<long double>(x.size());
}

}  // namespace

// NOLINTNEXTLINE(bugprone-macro-parentheses): op is a template's name
#define ROW(op) #op, &op<Tensor>, &op<SparseTensor>

std::span<const ReductionRow> reduction_rows() {
  static const std::vector<ReductionRow> rows{
      {ROW(sum), sum_of, true, true},
      {ROW(prod),
       [](const Values& x) {
         return std::accumulate(x.begin(), x.end(), Exact(1), std::multiplies());
       }},
      {ROW(mean), mean_of, true, true},
      {ROW(min), [](const Values& x) { return std::ranges::min(x, {}, real_part); }, false},
      {ROW(max), [](const Values& x) { return std::ranges::max(x, {}, real_part); }, false},
      {ROW(any),
       [](const Values& x) { return Exact(std::ranges::count(x, Exact()) < std::ssize(x)); }},
      {ROW(all), [](const Values& x) { return Exact(std::ranges::count(x, Exact()) == 0); }},
      {ROW(norm),
       [](const Values& x) {
         return std::sqrt(total(x, [](Exact z) { return Exact(std::norm(z)); }));
       }},
      {ROW(variance), variance_of},
      {ROW(logsumexp),
       [](const Values& x) { return std::log(total(x, [](Exact z) { return std::exp(z); })); },
       false, true},
      {ROW(stddev), [](const Values& x) { return std::sqrt(variance_of(x)); }},
      {ROW(count_nonzero),
       [](const Values& x) { return Exact(std::ssize(x) - std::ranges::count(x, Exact())); }},
  };
  return rows;
}

Tensor reduce_serially(const ReductionRow& row, const Tensor& x, const std::vector<int>& axes,
                       DType result) {
  std::vector<Index> kept(x.shape().begin(), x.shape().end());
  for (const int axis : axes) kept[(axis + x.rank()) % x.rank()] = 1;
  std::vector<Values> groups(std::reduce(kept.begin(), kept.end(), Index{1}, std::multiplies()));
  const Values values = exact_values(x);
  auto next = values.begin();
  for_each_coordinate(x.shape(), [&](const std::vector<Index>& at) {
    Index group = 0;
    for (int axis = 0; axis < x.rank(); ++axis) {
      group = (group * kept[axis]) + (at[axis] % kept[axis]);
    }
    groups[group].push_back(*next++);
  });
  Values results(groups.size());
  std::ranges::transform(groups, results.begin(), row.reference);
  return tensor_of(results, kept, result);
}

}  // namespace sparsor::test
