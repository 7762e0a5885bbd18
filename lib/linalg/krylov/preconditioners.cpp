#include "linalg/krylov/preconditioners.hpp"

#include <sparsor/masks.hpp>
#include <sparsor/matrices.hpp>

#include "autodiff/rules/rules.hpp"
#include "backend/factor.hpp"
#include "core/fail.hpp"
#include "sparse/access.hpp"

namespace sparsor::detail {
namespace {

Linear scaling_by(const Tensor& scales) {
  return {[scales](const Tensor& x) { return x * scales; },
          [scales = conjugate(scales)](const Tensor& x) { return x * scales; }};
}

Linear by_diagonal(const Tensor& pivots, Iteration method) {
  return scaling_by(1 / where(pivots, method == Iteration::minres ? abs(pivots) : pivots, 1));
}

/// Overwrites x, for the matrix with these entries and a diagonal of ones.
void substitute(const SparseTensor& entries, Triangle triangle, bool is_adjoint, const Tensor& x) {
  const Pattern& pattern = *pattern_of(entries);
  backend::substitute({{pattern.row_starts(), pattern.axes[1]},
                       raw(entries.values()),
                       triangle == Triangle::lower,
                       true},
                      is_adjoint, raw(x));
}

/// The inverse of (I + lower) diag(pivots) (I + upper). For a Hermitian matrix those triangles are
/// each other's adjoints, so it is definite once the pivots are positive.
Linear from_factors(const SparseTensor& factors, bool is_hermitian) {
  const Tensor pivots = diagonal(factors);
  const SparseTensor lower = tril(factors, -1);
  const SparseTensor upper = triu(factors, 1) * expand_dims(1 / pivots, 1);
  const Linear middle = scaling_by(1 / (is_hermitian ? abs(pivots) : pivots));
  const auto solver = [&](bool is_adjoint) -> Map {
    return [=](const Tensor& b) {
      const FusionScope written_in_place(FusionScope::Mode::eager);
      Tensor x = converted_copy("solve_iterative", b, b.dtype());
      substitute(is_adjoint ? upper : lower, is_adjoint ? Triangle::upper : Triangle::lower,
                 is_adjoint, x);
      x = (is_adjoint ? middle.adjoint : middle.times)(x);
      substitute(is_adjoint ? lower : upper, is_adjoint ? Triangle::lower : Triangle::upper,
                 is_adjoint, x);
      return x;
    };
  };
  return {solver(false), solver(true)};
}

/// Where the factors break down or are unstable, the diagonal is raised until they are not.
Linear incomplete(std::string_view call, const SparseTensor& a, Iteration method) {
  constexpr double kMostAmplified = 100;
  const bool is_hermitian = needs_hermitian(method);
  const SparseTensor matrix = is_hermitian ? (a + conj(transpose(a))) * 0.5 : a;
  const Tensor pivots = diagonal(matrix);
  const Tensor sizes = to_dense(max(abs(matrix), 1));
  const Tensor raise = method == Iteration::cg ? pivots : where(pivots, sign(pivots), 1) * sizes;
  const Tensor row_scales = 1 / where(sizes, sizes, 1);
  const Tensor probe = matmul(matrix, random_normal(pivots.shape(), 0, a.dtype()));
  for (double shift = 0; shift < 1e6; shift = std::max(4 * shift, 0x1p-10)) {
    const SparseTensor raised = matrix + sparse_diag(raise * shift);
    const Pattern& pattern = *pattern_of(raised);
    const Tensor values = converted_copy(call, raised.values(), a.dtype());
    if (!backend::incomplete_lu({pattern.row_starts(), pattern.axes[1]}, raw(values),
                                method == Iteration::cg))
      continue;
    Linear inverse = from_factors(raised.with_values(values), is_hermitian);
    const Tensor misfit = matmul(matrix, inverse.times(probe)) - probe;
    if (length(misfit * row_scales) <= kMostAmplified * length(probe * row_scales)) return inverse;
  }
  return by_diagonal(pivots, method);
}

}  // namespace

Linear preconditioner_for(std::string_view call, const Operator& a,
                          const IterativeOptions& options) {
  const Preconditioner kind = options.preconditioner;
  if (kind == Preconditioner::none || a.shape()[0] == 0 ||
      (kind == Preconditioner::diagonal && a.is_function()))
    return {std::identity(), std::identity()};
  const std::string_view name =
      kind == Preconditioner::multigrid ? "multigrid" : "an incomplete factorisation";
  if (a.is_function())
    fail<ValueError>(call, name,
                     " needs a matrix; give IterativeSolver a preconditioner of your own");
  const IterationScope scope;
  if (kind == Preconditioner::diagonal) return by_diagonal(a.diagonal(), options.method);
  if (a.device() != Device::cpu)
    fail<DeviceError>(call, name, " does not run on ", a.device(),
                      "; use Preconditioner::diagonal, or to_device");
  if (kind == Preconditioner::multigrid || options.method == Iteration::cg) {
    const Tensor rows = nonzero(real(a.diagonal()) <= 0);
    if (rows.size() > 0)
      fail<ValueError>(call, kind == Preconditioner::multigrid ? name : "incomplete Cholesky",
                       " needs a positive diagonal, which row ",
                       a.space().first_row + rows.at<Index>({0}),
                       " lacks; if that unknown is in no equation, drop it or put 1 there");
  }
  if (kind == Preconditioner::incomplete)
    return incomplete(call, a.sparse_matrix(), options.method);
  const Map cycle = multigrid(call, a.sparse_matrix());
  return {cycle, cycle};
}

}  // namespace sparsor::detail
