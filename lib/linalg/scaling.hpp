// Scaling the rows and columns of a matrix in double precision, for the dense and sparse solvers.
#pragma once

#include <sparsor/sparse_tensor.hpp>

#include "core/export.hpp"

namespace sparsor::detail {

/// The power of two that brings a magnitude into [1, 2). Scaling by it rounds nothing.
SPARSOR_EXPORTED double scale_for(double magnitude);

/// Such powers, by which the rows and columns are multiplied. They have a dense matrix's batch
/// axes.
struct Scaling {
  Tensor rows, columns;
};

template <AnyTensor T>
SPARSOR_EXPORTED T scaled(const T& a, const Scaling& scaling);

/// Brings the largest entry of each column near 1.
SPARSOR_EXPORTED Scaling scale_columns(const SparseTensor& a);
Scaling scale_columns(const Tensor& a);
/// Brings the largest entry of each row, and then of each column, near 1.
template <AnyTensor T>
SPARSOR_EXPORTED Scaling scale_by_largest(const T& a);
/// Slower, but undoes any scaling that a square matrix came with.
SPARSOR_EXPORTED Scaling scale_by_logarithms(const SparseTensor& a);
/// Brings the diagonal near 1 and keeps the matrix Hermitian.
SPARSOR_EXPORTED Scaling scale_by_diagonal(const SparseTensor& a);

}  // namespace sparsor::detail
