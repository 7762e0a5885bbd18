#include "einsum/matrices.hpp"

#include "dense/indexing.hpp"
#include "sparse/pattern/match.hpp"
#include "sparse/rearrange.hpp"

namespace sparsor::detail {

Grouping grouped(const SparseTerm& term, const Labels& labels) {
  return group_by(*pattern_in(term), axes_of(labels, term.labels));
}

Coordinates on_labels(const SparseTerm& term, const Labels& labels) {
  return on_axes(*pattern_in(term), axes_of(labels, term.labels));
}

SparseTensor in_order(const SparseTerm& term, const Labels& labels) {
  return permuted(term.tensor, axes_of(labels, term.labels));
}

SparseTerm converted(const SparseTerm& term, DType dtype) {
  if (term.tensor.dtype() == dtype) return term;
  return {make_sparse(pattern_in(term), astype(term.tensor.values(), dtype)), term.labels};
}

MatrixAxis::MatrixAxis(const SparseTerm& term, Labels labels, Index entries)
    : term_(term), labels_(std::move(labels)) {
  const Shape shape = on_labels(term, labels_).shape;
  if (shape.size() > 1 || (shape.size() == 1 && !is_listable(shape[0], entries))) {
    numbered_ = grouped(term, labels_);
  }
  extent_ = numbered_ ? numbered_->pattern->count : element_count("einsum", shape);
}

IndexArray MatrixAxis::positions_of(const SparseTerm& term) const {
  const Coordinates own = on_labels(term, labels_);
  if (!numbered_) return flat_positions("einsum", own);
  return &term == &term_ ? group_ids(*numbered_) : find_all(*numbered_->pattern, own);
}

Coordinates MatrixAxis::coordinates_at(const IndexArray& positions) const {
  if (numbered_) return of_entries(*numbered_->pattern, positions);
  return labels_.empty() ? Coordinates{{}, positions.size(), {}} : unflatten(positions, {extent_});
}

SparseTensor as_matrix(const SparseTerm& term, const MatrixAxis& rows, const MatrixAxis& columns,
                       DType dtype) {
  const SparseTerm typed = converted(term, dtype);
  const Shape shape{rows.extent(), columns.extent()};
  if (rows.is_plain() && columns.is_plain() &&
      (set_of(rows.labels()) & set_of(columns.labels())).none())
    return reshaped(in_order(typed, concatenated({rows.labels(), columns.labels()})), shape);
  const Coordinates places{
      shape, entries_in(term), {rows.positions_of(term), columns.positions_of(term)}};
  const IndexArray placed = backend::positions_where(
      places.count, [&](Index e) { return std::min(places.axes[0][e], places.axes[1][e]) >= 0; });
  return assemble({of_entries(places, placed)}, gather(typed.tensor.values(), placed, Repeats::no));
}

SparseTerm as_term(const SparseTensor& matrix, const MatrixAxis& rows, const MatrixAxis& columns) {
  const Labels added = among(columns.labels(), ~set_of(rows.labels()));
  const Labels labels = concatenated({rows.labels(), added});
  if (rows.is_plain() && columns.is_plain() && rows.labels().size() == 1 && added.size() == 1)
    return {matrix, labels};
  const Pattern& places = *pattern_of(matrix);
  const Coordinates across = columns.coordinates_at(places.axes[1]);
  return {make_sparse(make_pattern(side_by_side(rows.coordinates_at(places.axes[0]),
                                                on_axes(across, axes_of(added, columns.labels())))),
                      matrix.values()),
          labels};
}

}  // namespace sparsor::detail
