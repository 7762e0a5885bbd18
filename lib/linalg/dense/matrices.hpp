// What the calls on batches of dense matrices share: their checks, and terms of their derivatives.
#pragma once

#include <sparsor/contractions.hpp>
#include <sparsor/decompositions.hpp>
#include <sparsor/factories.hpp>
#include <sparsor/reductions.hpp>
#include <sparsor/structure.hpp>

#include "autodiff/rules/rules.hpp"
#include "core/fail.hpp"
#include "dense/matmul.hpp"
#include "dense/record.hpp"

namespace sparsor::detail {

enum class Needs { any, square, hermitian };

void require_matrices(std::string_view call, const Shape& shape, Needs needs);
/// The matrices in double precision and contiguous, once they have proved finite and as needed.
Tensor checked_matrices(std::string_view call, const Tensor& a, Needs needs);
/// A result in the precision of the call's operands.
Tensor in_precision_of(DType given, Tensor result);

/// Matrices and a right-hand side, which is a vector or has columns.
struct Systems {
  /// ShapeError unless they fit. It checks no number.
  Systems(std::string_view call, const Tensor& matrices, const Tensor& right_side, Needs needs);
  /// The solutions in the shape and dtype that the caller expects.
  Tensor result(Tensor x) const;

  /// Both in double precision. b has columns, and all the batch axes.
  Tensor a, b;
  DType dtype;
  bool is_vector;
};

/// "the matrix of shape (3, 3)", and its index if it is number `k` of a batch.
std::string matrix_named(const Shape& whole, Index k);

Tensor hermitian_part(const Tensor& x);
/// The matrices with these diagonals.
Tensor diagonal_matrices(const Tensor& diagonals);
/// A batch of numbers, to broadcast against its matrices.
inline Tensor for_each_matrix(const Tensor& x) { return expand_dims(expand_dims(x, -1), -1); }
/// The largest sum of magnitudes in a column.
Tensor one_norms(const Tensor& a);
/// 1 / x, or 0 where |x| is at most `least`.
Tensor inverse_above(const Tensor& x, const Tensor& least);
/// True for the cotangent of an output that nothing used.
bool is_absent(const Tensor& cotangent);

/// These take operands of one double-precision dtype, with the same batch axes, and check nothing.
Tensor substituted(const Tensor& a, const Tensor& b, Triangle triangle);
Svd singular_triples(std::string_view call, const Tensor& a);
/// `solve`, under another name in its errors.
Tensor solved(std::string_view call, const Tensor& a, const Tensor& b);

}  // namespace sparsor::detail
