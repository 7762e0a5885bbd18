// Scaling a matrix, and judging how near to singular it is. Matrices are in double precision.
#pragma once

#include "core/function_ref.hpp"
#include "solve/inverse.hpp"

namespace sparsor::detail {

/// Powers of two, by which the rows and columns are multiplied without rounding.
struct Scaling {
  Tensor rows, columns;
};

SparseTensor scaled(const SparseTensor& a, const Scaling& scaling);
/// The inverse of a, given that of its scaled form.
InversePtr unscaled(InversePtr inverse, Scaling scaling);

/// Brings the largest entry of each column near 1.
Scaling scale_columns(const SparseTensor& a);
/// Brings the largest entry of each row, and then of each column, near 1.
Scaling scale_by_largest(const SparseTensor& a);
/// Slower, but undoes any scaling that the matrix came with.
Scaling scale_by_logarithms(const SparseTensor& a);
/// Brings the diagonal near 1 and keeps the matrix Hermitian.
Scaling scale_by_diagonal(const SparseTensor& a);

/// True if a matrix with a diagonal near 1 is Hermitian to within the rounding of `original`.
bool is_hermitian(const SparseTensor& a, DType original);

using Solver = FunctionRef<Tensor(const Tensor& vectors, Side side)>;
/// An estimate of 1 / (norm * the 1-norm of an n x n inverse). Where one solve shows that it is far
/// above `threshold`, a lower bound is returned instead.
double reciprocal_condition(Solver solver, Index n, DType dtype, double norm, double threshold);

}  // namespace sparsor::detail
