// Sparse terms with each other, two at a time: a join where no label is summed, and otherwise a
// product of matrices whose rows and columns stand for groups of coordinates.
#include <sparsor/binary.hpp>

#include "dense/access.hpp"
#include "einsum/sparse.hpp"
#include "sparse/access.hpp"
#include "sparse/pattern/match.hpp"
#include "sparse/products.hpp"
#include "sparse/rearrange.hpp"

namespace sparsor::detail {
namespace {

Grouping grouped(const SparseTerm& term, const Labels& labels) {
  return group_by(*pattern_of(term.tensor), axes_of(labels, term.labels));
}

Coordinates on_labels(const SparseTerm& term, const Labels& labels) {
  return on_axes(*pattern_of(term.tensor), axes_of(labels, term.labels));
}

/// Pairs come sorted by a's entry and then by b's, which is the order of the result's labels.
SparseTerm join(std::string_view call, const SparseTerm& a, const SparseTerm& b) {
  if (a.labels == b.labels) return {a.tensor * b.tensor, a.labels};
  const Labels shared = among(a.labels, set_of(b.labels));
  const Labels added = among(b.labels, ~set_of(a.labels));
  const Matches pairs = match(call, on_labels(a, shared), grouped(b, shared));
  PatternPtr pattern = pattern_of(a.tensor);
  if (!added.empty() || pairs.queries.size() != pattern->count) {
    pattern = make_pattern(side_by_side(of_entries(*pattern, pairs.queries),
                                        of_entries(on_labels(b, added), pairs.entries)));
  }
  return {make_sparse(pattern, gather(a.tensor.values(), pairs.queries, Repeats::maybe) *
                                   gather(b.tensor.values(), pairs.entries, Repeats::maybe)),
          concatenated({a.labels, added})};
}

/// Numbers only the rows, inner coordinates and columns that have an entry, so extents are free.
SparseTensor multiply_groups(const SparseTerm& a, const SparseTerm& b, const Labels& row_labels,
                             const Labels& shared, const Labels& column_labels) {
  const Grouping rows = grouped(a, row_labels);
  const Grouping inner = grouped(b, shared);
  const Grouping columns = grouped(b, column_labels);
  const Index inner_count = inner.pattern->count;
  const IndexArray partners = find_all(*inner.pattern, on_labels(a, shared));
  const IndexArray paired =
      backend::positions_where(partners.size(), [&](Index e) { return partners[e] >= 0; });
  const Coordinates left{
      {rows.pattern->count, inner_count}, partners.size(), {group_ids(rows), partners}};
  const Coordinates right{{inner_count, columns.pattern->count},
                          b.tensor.nnz(),
                          {group_ids(inner), group_ids(columns)}};
  const SparseTensor product =
      spgemm(assemble({of_entries(left, paired)}, gather(a.tensor.values(), paired, Repeats::no)),
             assemble({right}, b.tensor.values()));
  const Pattern& numbered = *pattern_of(product);
  return make_sparse(make_pattern(side_by_side(of_entries(*rows.pattern, numbered.axes[0]),
                                               of_entries(*columns.pattern, numbered.axes[1]))),
                     product.values());
}

SparseTerm contract_pair(std::string_view call, const SparseTerm& a, const SparseTerm& b,
                         const LabelSet& needed, const Subscripts& subscripts) {
  const Labels shared = among(b.labels, set_of(a.labels));
  const LabelSet inner = set_of(shared) & ~needed;
  if (inner.none()) return join(call, a, b);
  const Labels rows = among(a.labels, ~inner);
  const Labels columns = among(b.labels, ~set_of(shared));
  const Labels labels = concatenated({rows, columns});
  require_valid(call, subscripts.shape_of(labels));
  const auto is_one_short_axis = [&](const Labels& some) {
    return some.size() == 1 &&
           is_listable(subscripts.extents[some[0]], a.tensor.nnz() + b.tensor.nnz());
  };
  if (!is_one_short_axis(rows) || !is_one_short_axis(shared) || !is_one_short_axis(columns)) {
    return {multiply_groups(a, b, rows, shared, columns), labels};
  }
  return {spgemm(permuted(a.tensor, axes_of({rows[0], shared[0]}, a.labels)),
                 permuted(b.tensor, axes_of({shared[0], columns[0]}, b.labels))),
          labels};
}

/// The pair that would meet in the fewest places if their entries were spread evenly.
std::pair<std::size_t, std::size_t> cheapest_pair(const std::vector<SparseTerm>& terms,
                                                  const Subscripts& subscripts) {
  return cheapest_of(terms.size(), [&](std::size_t i, std::size_t j) {
    return static_cast<double>(terms[i].tensor.nnz()) * static_cast<double>(terms[j].tensor.nnz()) /
           subscripts.size_of(set_of(terms[i].labels) & set_of(terms[j].labels));
  });
}

}  // namespace

SparseTerm summed(const SparseTerm& term, const LabelSet& needed) {
  const Labels kept = among(term.labels, needed);
  if (kept == term.labels) return term;
  const Grouping groups = grouped(term, kept);
  return {make_sparse(groups.pattern, fold_groups(Fold::sum, term.tensor.values(), groups)), kept};
}

SparseTerm contract_sparse(std::string_view call, std::vector<SparseTerm> terms,
                           const LabelSet& needed, const Subscripts& subscripts) {
  sum_own_labels(terms, needed);
  while (terms.size() > 1) {
    const auto [i, j] = cheapest_pair(terms, subscripts);
    terms[i] =
        contract_pair(call, terms[i], terms[j], needed | labels_of_others(terms, i, j), subscripts);
    terms.erase(terms.begin() + static_cast<std::ptrdiff_t>(j));
  }
  return terms[0];
}

}  // namespace sparsor::detail
