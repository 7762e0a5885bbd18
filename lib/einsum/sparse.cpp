// Sparse terms with each other: a join where no label is summed, and otherwise a product of
// matrices.
#include "einsum/sparse.hpp"

#include <sparsor/binary.hpp>
#include <sparsor/factories.hpp>

#include "dense/record.hpp"
#include "einsum/matrices.hpp"
#include "sparse/pattern/lines.hpp"
#include "sparse/pattern/match.hpp"
#include "sparse/products.hpp"
#include "sparse/rearrange.hpp"
#include "sparse/slicing.hpp"

namespace sparsor::detail {
namespace {

/// The term without the entries that a far smaller one does not meet.
SparseTerm near(const SparseTerm& term, const SparseTerm& other) {
  const Labels shared = among(term.labels, set_of(other.labels));
  if (shared.empty() || !are_rare(entries_in(other), entries_in(term))) return term;
  const IndexArray met =
      entries_at(pattern_in(term), axes_of(shared, term.labels), *grouped(other, shared).pattern);
  if (!are_few(met.size(), entries_in(term))) return term;
  return {with_entries(term.tensor, met), term.labels};
}

/// Pairs come sorted by a's entry and then by b's, which is the order of the result's labels.
SparseTerm join(const SparseTerm& a, const SparseTerm& b, const Summation& summation) {
  const Labels shared = among(a.labels, set_of(b.labels));
  const Labels added = among(b.labels, ~set_of(a.labels));
  if (shared == a.labels && !added.empty()) return join(b, a, summation);
  const Labels labels = concatenated({a.labels, added});
  require_valid(summation.call, summation.subscripts.shape_of(labels));
  const auto values_of = [&](const SparseTerm& term, const IndexArray& entries) {
    const Repeats repeats = term.labels.size() == labels.size() ? Repeats::no : Repeats::maybe;
    const Tensor& all = term.tensor.values();
    const bool takes_all = &term == &a && added.empty() && entries.size() == all.size();
    return astype(takes_all ? all : gather(all, entries, repeats), summation.dtype);
  };
  PatternPtr pattern = pattern_in(a);
  if (a.labels == b.labels && same_entries(*pattern, *pattern_in(b)))
    return {converted(a, summation.dtype).tensor * converted(b, summation.dtype).tensor, labels};
  const Matches pairs = match(summation.call, pattern, axes_of(shared, a.labels), pattern_in(b),
                              axes_of(shared, b.labels));
  if (!added.empty() || pairs.queries.size() != pattern->count) {
    pattern = make_pattern(side_by_side(of_entries(*pattern, pairs.queries),
                                        of_entries(on_labels(b, added), pairs.entries)));
  }
  return {make_sparse(pattern, values_of(a, pairs.queries) * values_of(b, pairs.entries)), labels};
}

/// True if a product can read any few rows of the term as it is, at no cost for the others.
bool is_read_by_rows(const SparseTerm& term, const Labels& rows, DType dtype) {
  const SparseTensor& x = term.tensor;
  return x.rank() == 2 && rows == Labels{term.labels[0]} && x.dtype() == dtype &&
         is_listable(std::max(x.shape()[0], x.shape()[1]), x.nnz());
}

// A shared label that is kept belongs to the rows of a, and to those of b too.
SparseTerm multiply(const SparseTerm& whole_a, const SparseTerm& whole_b, const LabelSet& inner,
                    const Summation& summation) {
  const Labels shared = among(whole_b.labels, set_of(whole_a.labels));
  const SparseTerm a = near(whole_a, whole_b);
  // A tape's rules would transpose b, or give it a whole gradient.
  const bool stays_whole = is_read_by_rows(whole_b, shared, summation.dtype) &&
                           !is_traced(a.tensor.values()) && !is_traced(whole_b.tensor.values());
  const SparseTerm b = stays_whole ? whole_b : near(whole_b, whole_a);
  const MatrixAxis rows(a, among(a.labels, ~inner), entries_in(a));
  const MatrixAxis between(b, shared, entries_in(a) + entries_in(b));
  const MatrixAxis columns(b, among(b.labels, ~set_of(shared)), entries_in(a) + entries_in(b));
  require_valid(summation.call,
                summation.subscripts.shape_of(concatenated({rows.labels(), columns.labels()})));
  return as_term(spgemm(as_matrix(a, rows, between, summation.dtype),
                        as_matrix(b, between, columns, summation.dtype)),
                 rows, columns);
}

/// The product of a and b, summed over `inner`, times a mask that has all their other labels.
SparseTerm sum_under_mask(const SparseTerm& mask, const SparseTerm& a, const SparseTerm& b,
                          const Labels& inner, const Summation& summation) {
  const Index entries = entries_in(mask) + entries_in(a) + entries_in(b);
  const MatrixAxis rows(a, among(mask.labels, set_of(a.labels)), entries);
  // The labels that it shares with the rows come first, so that the result is in order.
  const MatrixAxis columns(b,
                           concatenated({among(rows.labels(), set_of(b.labels)),
                                         among(mask.labels, set_of(b.labels) & ~set_of(a.labels))}),
                           entries);
  const MatrixAxis between(b, inner, entries);
  const Labels own = among(mask.labels, set_of(a.labels) | set_of(b.labels));
  const bool is_whole = own == mask.labels;
  const PatternPtr outline = is_whole ? pattern_in(mask) : grouped(mask, own).pattern;
  const SparseTerm weights =
      is_whole ? mask
               : SparseTerm{make_sparse(outline, ones({outline->count}, summation.dtype)), own};
  const SparseTensor allowed = as_matrix(weights, rows, columns, summation.dtype);
  Tensor meets;
  Tensor sums = masked_product(pattern_of(allowed), as_matrix(a, rows, between, summation.dtype),
                               as_matrix(b, columns, between, summation.dtype), &meets);
  const IndexArray met = nonzero_positions(meets);
  const SparseTensor kept = with_entries(allowed, met);
  if (met.size() < sums.size()) sums = gather(sums, met, Repeats::no);
  if (is_whole) sums = std::move(sums) * kept.values();
  const SparseTerm product = as_term(kept.with_values(std::move(sums)), rows, columns);
  return is_whole ? product : join(mask, product, summation);
}

/// The same with nothing summed. Each entry of the mask goes along the shorter of its two rows.
SparseTerm join_under_mask(const SparseTerm& mask, const SparseTerm& a, const SparseTerm& b,
                           const Summation& summation) {
  const auto row_lengths = [&](const SparseTerm& term) {
    const Labels rows = among(term.labels, set_of(mask.labels));
    const Grouping index = index_on(pattern_in(term), axes_of(rows, term.labels));
    return find_stretches(on_labels(mask, rows), index).lengths;
  };
  const IndexArray in_a = row_lengths(a);
  const IndexArray in_b = row_lengths(b);
  const auto along = [&](const SparseTerm& shorter, const SparseTerm& longer, bool a_is_shorter) {
    const IndexArray entries = backend::positions_where(
        in_a.size(), [&](Index e) { return (in_a[e] <= in_b[e]) == a_is_shorter; });
    const SparseTerm part{with_entries(mask.tensor, entries), mask.labels};
    return join(join(part, shorter, summation), longer, summation);
  };
  const SparseTerm first = along(a, b, true);
  return {first.tensor + in_order(along(b, a, false), first.labels), first.labels};
}

}  // namespace

void drop_unmet_entries(std::vector<Term>& terms) {
  std::vector<SparseTerm*> waiting;
  for (Term& term : terms) {
    if (auto* sparse = std::get_if<SparseTerm>(&term)) waiting.push_back(sparse);
  }
  while (waiting.size() > 1) {
    const auto smallest = std::ranges::min_element(
        waiting, {}, [](const SparseTerm* term) { return entries_in(*term); });
    const SparseTerm& filter = **smallest;
    waiting.erase(smallest);
    for (SparseTerm* term : waiting) *term = near(*term, filter);
  }
}

SparseTerm summed(const SparseTerm& term, const LabelSet& needed, const Summation& summation) {
  const Labels kept = among(term.labels, needed);
  SparseTerm typed = converted(term, summation.dtype);
  if (kept == term.labels) return typed;
  const Lines lines(*pattern_in(term), axes_of(kept, term.labels));
  return {
      make_sparse(lines.pattern(), lines.fold(Fold::sum, lines.arranged(typed.tensor.values()))),
      kept};
}

SparseTerm contract_pair(const SparseTerm& a, const SparseTerm& b, const LabelSet& needed,
                         const Summation& summation) {
  const LabelSet inner = set_of(a.labels) & set_of(b.labels) & ~needed;
  const auto is_within = [](const SparseTerm& x, const SparseTerm& y) {
    return (set_of(x.labels) & ~set_of(y.labels)).none();
  };
  const bool is_vector_times_matrix = a.labels.size() == 1 && b.labels.size() == 2 &&
                                      a.labels[0] == b.labels[0] &&
                                      a.tensor.device() == Device::cpu;
  // A term with no label of its own meets each entry of the other once at most.
  if (inner.none() || is_within(b, a) || (is_within(a, b) && !is_vector_times_matrix))
    return summed(join(a, b, summation), needed, summation);
  const bool is_reversed = inner[a.labels[0]] && !inner[b.labels[0]];
  return summed(is_reversed ? multiply(b, a, inner, summation) : multiply(a, b, inner, summation),
                needed, summation);
}

SparseTerm contract_masked(const SparseTerm& mask, const SparseTerm& a, const SparseTerm& b,
                           const LabelSet& needed, const Summation& summation) {
  const Labels inner = among(b.labels, ~set_of(mask.labels));
  const bool leads_with_a = set_of(a.labels)[mask.labels[0]] || !set_of(b.labels)[mask.labels[0]];
  const SparseTerm left = near(leads_with_a ? a : b, mask);
  const SparseTerm right = near(leads_with_a ? b : a, mask);
  return summed((set_of(inner) & needed).none()
                    ? sum_under_mask(mask, left, right, inner, summation)
                    : join_under_mask(mask, left, right, summation),
                needed, summation);
}

SparseTerm contract_through_dense(const SparseTerm& mask, const SparseTerm& sparse,
                                  const DenseTerm& dense, const LabelSet& needed,
                                  const Summation& summation) {
  const Labels shared = among(mask.labels, set_of(sparse.labels));
  const IndexArray met =
      entries_at(pattern_in(mask), axes_of(shared, mask.labels), *grouped(sparse, shared).pattern);
  return contract_to_sparse(
      {with_entries(mask.tensor, met), mask.labels},
      {contract_to_dense(sparse, {dense}, needed | set_of(mask.labels), summation)}, needed,
      summation);
}

}  // namespace sparsor::detail
