// Factorisations and functions of dense matrices, real or complex. Leading axes are a batch.
//
// The work is in double precision. A NaN or an infinity in an operand is a ValueError.
#pragma once

#include <sparsor/sparse_tensor.hpp>

#pragma GCC visibility push(default)
namespace sparsor {

/// a = q r. q's columns are orthonormal, and r is upper triangular.
struct Qr {
  Tensor q, r;
};
/// a = u diag(s) vh, and s descends.
struct Svd {
  Tensor u, s, vh;
};
/// The values ascend, and the vectors are columns.
struct Eigenpairs {
  Tensor values, vectors;
};
/// A number as sign * exp(log_abs).
struct SignedLog {
  Tensor sign, log_abs;
};
/// Which part of a matrix is read, with the diagonal.
enum class Triangle { lower, upper };

/// The lower factor l with a = l l^H. ValueError unless a is Hermitian positive definite.
Tensor cholesky(const Tensor& a);
/// The thin QR factorisation.
Qr qr(const Tensor& a);
/// The thin singular value decomposition.
Svd svd(const Tensor& a);
/// All the eigenpairs of a Hermitian matrix. ValueError for any other.
Eigenpairs eigh(const Tensor& a);
/// The inverse, with the errors of `solve`.
Tensor inv(const Tensor& a);
/// The determinant.
Tensor det(const Tensor& a);
/// The determinant in a form that does not overflow. A singular matrix gives 0 and -inf.
SignedLog slogdet(const Tensor& a);
/// The matrix exponential.
Tensor expm(const Tensor& a);
/// The x that minimises |a x - b|, and the shortest one if a is wide. SingularError below full
/// rank.
Tensor lstsq(const Tensor& a, const Tensor& b);
/// The x with a x = b, for one triangle of a. SingularError for a 0 on the diagonal.
template <AnyTensor T = Tensor>
Tensor solve_triangular(const T& a, const Tensor& b, Triangle triangle);

}  // namespace sparsor
#pragma GCC visibility pop
