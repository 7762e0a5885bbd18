// Sparse direct solvers. Link sparsor::solve, which brings in SuiteSparse's GPL modules.
//
// The right-hand side is a vector, or a matrix with one system to a column. All work is done in
// double precision, and every call is differentiable by the matrix's values and by that side.
#pragma once

#include <memory>
#include <optional>

#include <sparsor/contractions.hpp>
#include <sparsor/linalg.hpp>

#pragma GCC visibility push(default)
namespace sparsor {
namespace detail {

class FactoredMatrix;

}  // namespace detail

/// `automatic` is Cholesky for a Hermitian positive definite matrix, and otherwise LU.
enum class Method { automatic, cholesky, lu, qr };

/// The x with a x = b. SingularError if no scaling of rows and columns makes a regular.
Tensor solve(const SparseTensor& a, const Tensor& b, Method method = Method::automatic);

/// The x that minimises |a x - b|, and the shortest one if a is wide. SingularError below full
/// rank.
Tensor lstsq(const SparseTensor& a, const Tensor& b);

/// A factored square matrix. It is a value: `refactor` changes no copy and no recorded solve.
class Factorization {
 public:
  /// Factors `a`, with the errors of `solve`.
  explicit Factorization(const SparseTensor& a, Method method = Method::automatic);
  // With no move operations, a moved-from Factorization still works.
  Factorization(const Factorization&) = default;
  Factorization& operator=(const Factorization&) = default;
  ~Factorization() = default;

  /// The x with a x = b. Several threads may call this at once.
  Tensor solve(const Tensor& b) const;
  /// The same for the conjugate transpose of a, with the same factors.
  Tensor solve_adjoint(const Tensor& b) const;
  /// Factors new values on an equal pattern, and keeps the analysis. If it throws, nothing changes.
  void refactor(const SparseTensor& a);
  /// The method in use, which is never `automatic`.
  Method method() const;

 private:
  SparseTensor matrix_;
  Method asked_;
  std::shared_ptr<const detail::FactoredMatrix> factored_;
};

}  // namespace sparsor
#pragma GCC visibility pop
