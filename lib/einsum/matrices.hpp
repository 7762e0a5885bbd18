// Sparse terms as the matrices that the primitives multiply, and back.
#pragma once

#include "einsum/terms.hpp"
#include "sparse/access.hpp"
#include "sparse/pattern/grouping.hpp"

namespace sparsor::detail {

inline const PatternPtr& pattern_in(const SparseTerm& term) { return pattern_of(term.tensor); }
inline Index entries_in(const SparseTerm& term) { return term.tensor.nnz(); }

Grouping grouped(const SparseTerm& term, const Labels& labels);
Coordinates on_labels(const SparseTerm& term, const Labels& labels);
SparseTensor in_order(const SparseTerm& term, const Labels& labels);
SparseTerm converted(const SparseTerm& term, DType dtype);

/// One axis of a matrix, standing for some labels. Unless that is one short axis, it numbers only
/// the coordinates at which a term has entries, so extents are free.
class MatrixAxis {
 public:
  /// An array as long as the axis may cost as much as so many entries. The term must outlive this.
  MatrixAxis(const SparseTerm& term, Labels labels, Index entries);

  const Labels& labels() const { return labels_; }
  Index extent() const { return extent_; }
  bool is_plain() const { return !numbered_; }

  /// The position of each of a term's entries, or -1.
  IndexArray positions_of(const SparseTerm& term) const;
  Coordinates coordinates_at(const IndexArray& positions) const;

 private:
  const SparseTerm& term_;
  Labels labels_;
  std::optional<Grouping> numbered_;
  Index extent_;
};

/// The term as a matrix, without the entries that have no place in it.
SparseTensor as_matrix(const SparseTerm& term, const MatrixAxis& rows, const MatrixAxis& columns,
                       DType dtype);
/// The reverse, where the labels of the columns that the rows have too are left out.
SparseTerm as_term(const SparseTensor& matrix, const MatrixAxis& rows, const MatrixAxis& columns);

}  // namespace sparsor::detail
