// A few eigenpairs or singular triples of a large operator, and the action of its exponential.
#pragma once

#include <optional>

#include <sparsor/decompositions.hpp>
#include <sparsor/linear_operator.hpp>

#pragma GCC visibility push(default)
namespace sparsor {

/// Which end of the spectrum. `smallest` is the most negative.
enum class Which { smallest, largest, largest_magnitude };

/// What `eigsh` and `svds` look for, and when they stop.
struct EigenOptions {
  Which which = Which::largest_magnitude;
  /// The bound on |a v - value v|, relative to an estimate of |a|.
  double tolerance = 1e-10;
  /// Left out, it is 10,000 more than 100 times the order.
  std::optional<Index> max_products{};
  /// Of the starting vectors.
  std::uint64_t seed = 0;
};

/// k eigenpairs of a Hermitian operator, repeated eigenvalues included.
Eigenpairs eigsh(const LinearOperator& a, Index k, const EigenOptions& options = {});
/// The k largest singular triples.
Svd svds(const LinearOperator& a, Index k, const EigenOptions& options = {});
/// exp(t a) b, without forming the exponential. t may be complex, and b may have columns.
Tensor expm_multiply(const LinearOperator& a, const Tensor& b, Scalar t = 1);
/// The same for a t of one element, by which it is differentiable too.
Tensor expm_multiply(const LinearOperator& a, const Tensor& b, const Tensor& t);

}  // namespace sparsor
#pragma GCC visibility pop
