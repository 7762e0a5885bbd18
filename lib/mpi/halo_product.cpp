// Special case: in a banded matrix only a rank's first and last rows reach its halo. The rows
// between them multiply the rank's own part where it lies, which saves a copy of that part.
#include "mpi/halo_product.hpp"

#include <sparsor/edit.hpp>
#include <sparsor/masks.hpp>

#include "dense/indexing.hpp"
#include "mpi/entries.hpp"

namespace sparsor::detail {
namespace {

/// Some consecutive rows, as a matrix of their own.
struct Block {
  Interval rows{}, entries{};
  PatternPtr pattern{};
};

/// It has no patterns if the copy is cheaper.
struct Plan {
  std::vector<IndexArray> arrays() const {
    if (!inner.pattern) return {};
    std::vector<IndexArray> all{inner.pattern->axes[1], read_at_edges};
    for (const Block& edge : edges)
      all.insert(all.end(), edge.pattern->axes.begin(), edge.pattern->axes.end());
    return all;
  }

  /// It has every row, though those of the edges are empty.
  Block inner{};
  std::array<Block, 2> edges{};
  /// The own rows that the edges multiply.
  IndexArray read_at_edges{};
};

/// The longest run of rows whose columns all lie in `own`.
Interval inner_rows(const Pattern& matrix, Interval own) {
  const Tensor columns = as_tensor(matrix.axes[1]);
  const auto outside = nonzero((columns < own.begin) | (columns >= own.end)).to_vector<Index>();
  Interval longest{0, 0};
  for (Index k = 0, begin = 0; k <= std::ssize(outside); ++k) {
    const Index end = k < std::ssize(outside) ? matrix.axes[0][outside[k]] : matrix.shape[0];
    if (end - begin > longest.end - longest.begin) longest = {begin, end};
    begin = end + 1;
  }
  return longest;
}

Block block_of(const Pattern& matrix, Interval rows) {
  const Interval entries{count_below(matrix.axes[0], rows.begin),
                         count_below(matrix.axes[0], rows.end)};
  const Index count = entries.end - entries.begin;
  return {rows, entries,
          make_pattern({matrix.shape,
                        count,
                        {matrix.axes[0].part(entries.begin, count),
                         matrix.axes[1].part(entries.begin, count)}})};
}

Plan plan_for(const Pattern& matrix, Interval own) {
  constexpr Index kMostEdgeShare = 4;
  const Index length = own.end - own.begin;
  const Interval inner = inner_rows(matrix, own);
  Plan plan{block_of(matrix, inner),
            {block_of(matrix, {0, inner.begin}), block_of(matrix, {inner.end, matrix.shape[0]})}};
  if (kMostEdgeShare * (matrix.count - plan.inner.pattern->count) >= matrix.count) return {};
  const Tensor used = concatenate(
      {as_tensor(plan.edges[0].pattern->axes[1]), as_tensor(plan.edges[1].pattern->axes[1])}, 0);
  const IndexArray read = distinct_where(used, (used >= own.begin) & (used < own.end), own.end);
  if (kMostEdgeShare * read.size() > length) return {};

  plan.read_at_edges =
      backend::tabulate(read.size(), length, [&](Index k) { return read[k] - own.begin; });
  plan.inner.pattern =
      relabelled(*plan.inner.pattern, 1, length, [&](Index column) { return column - own.begin; });
  const Index skipped = length - read.size();
  const auto place = [&](Index column) {
    if (column < own.begin) return column;
    return column < own.end ? own.begin + count_below(read, column) : column - skipped;
  };
  for (Block& edge : plan.edges) {
    const auto from_top = [&](Index row) { return row - edge.rows.begin; };
    edge.pattern = relabelled(*relabelled(*edge.pattern, 1, matrix.shape[1] - skipped, place), 0,
                              edge.rows.end - edge.rows.begin, from_top);
  }
  return plan;
}

}  // namespace

Tensor halo_product(const Halo& halo, const SparseTensor& rows, const Tensor& own) {
  const Pattern& matrix = *pattern_of(rows);
  const Plan plan = matrix.shape[1] == own.shape()[0]
                        ? Plan{}
                        : matrix.cached<Plan>({}, [&] { return plan_for(matrix, halo.own()); });
  if (!plan.inner.pattern) return matmul(rows, halo.fetched(own));
  const auto times = [&](const Block& block, const Tensor& x) {
    return matmul(
        make_sparse(block.pattern, in_range(rows.values(), 0, block.entries), rows.fill()), x);
  };
  const Tensor at_edges = halo.surrounded(taken(own, plan.read_at_edges, 0), halo.received(own));
  Tensor product = times(plan.inner, own);
  for (const Block& edge : plan.edges)
    product =
        with_slice(std::move(product), {{edge.rows.begin, edge.rows.end}}, times(edge, at_edges));
  return product;
}

}  // namespace sparsor::detail
