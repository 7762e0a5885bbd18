// Iterative solves on Eigen's conjugate gradients and BiCGSTAB.
#include <Eigen/IterativeLinearSolvers>

#include <sparsor/binary.hpp>
#include <sparsor/detail/matrix_views.hpp>
#include <sparsor/reductions.hpp>
#include <sparsor/solve.hpp>
#include <sparsor/structure.hpp>
#include <sparsor/unary.hpp>

#include "core/fail.hpp"
#include "dense/access.hpp"
#include "linalg/linear_system.hpp"
#include "solve/conditioning.hpp"

namespace sparsor {

using namespace detail;

namespace {

template <class T>
using Vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;
template <class T>
using Matrix = Eigen::SparseMatrix<T, Eigen::RowMajor, Index>;

/// Not `as_eigen`, whose symbol would merge with a program's own.
template <class T>
Eigen::Map<const Matrix<T>> mapped(const SparseTensor& a) {
  const CompressedMatrix m = compressed_matrix(a, dtype_of<T>, DType::int64);
  return {a.shape()[0],
          a.shape()[1],
          a.nnz(),
          static_cast<const Index*>(m.row_starts),
          static_cast<const Index*>(m.columns),
          static_cast<const T*>(m.values)};
}

/// A preconditioner that is chosen at run time, so that each method is compiled once, not thrice.
template <class T>
struct AnyPreconditioner {
  template <class M>
  AnyPreconditioner& compute(const M& /*matrix*/) {
    return *this;
  }
  Eigen::ComputationInfo info() const { return Eigen::Success; }

  std::function<Vector<T>(const Vector<T>&)> solve = std::identity();
};

template <class Method, class T>
AnyPreconditioner<T> build(const Eigen::SparseMatrix<T, Eigen::ColMajor, Index>& a) {
  const auto method = std::make_shared<Method>(a);
  if (method->info() != Eigen::Success) {
    fail<ConvergenceError>("solve_iterative",
                           "the incomplete factorisation broke down, so the residual stays at 1; "
                           "try another preconditioner");
  }
  return {[method](const Vector<T>& v) -> Vector<T> { return method->solve(v); }};
}

template <class T>
AnyPreconditioner<T> preconditioner_for(const SparseTensor& a, const IterativeOptions& options) {
  if (options.preconditioner == Preconditioner::none) return {};
  if (options.preconditioner == Preconditioner::diagonal) {
    const Tensor pivots = diagonal(a);
    return {[scales = 1 / where(pivots, pivots, 1)](const Vector<T>& v) -> Vector<T> {
      return Eigen::Map<const Vector<T>>(elements<T>(scales), v.size()).cwiseProduct(v);
    }};
  }
  const Eigen::SparseMatrix<T, Eigen::ColMajor, Index> columns = mapped<T>(a);
  if (options.method == Iteration::bicgstab) return build<Eigen::IncompleteLUT<T, Index>>(columns);
  // Eigen's incomplete Cholesky takes each column's first entry for its diagonal.
  if (!all(real(diagonal(a)) > 0).template item<bool>()) {
    fail<ValueError>("solve_iterative", "incomplete Cholesky needs a positive diagonal");
  }
  return build<Eigen::IncompleteCholesky<T, Eigen::Lower, Eigen::AMDOrdering<Index>>>(columns);
}

/// The solver's own measure of the residual differs from the true one, so it solves for corrections
/// until the true one holds.
template <class T, class Solver>
Tensor iterate(const SparseTensor& a, const Tensor& vectors, const IterativeOptions& options) {
  const auto matrix = mapped<T>(a);
  const Index n = a.shape()[0];
  const Index limit = options.max_iterations.value_or(std::max<Index>(2 * n, 100));
  Solver solver(matrix);
  solver.preconditioner() = preconditioner_for<T>(a, options);
  Tensor solutions = allocate("solve_iterative", vectors.shape(), vectors.dtype());
  for (Index k = 0; k < vectors.shape()[0]; ++k) {
    Vector<T> b = Eigen::Map<Vector<T>>(elements<T>(vectors) + (k * n), n);
    if (!b.allFinite()) {  // only a cotangent can be so, and it must reach the gradient
      std::fill_n(elements<T>(solutions) + (k * n), n, T{1} * std::nan(""));
      continue;
    }
    const double scale = scale_for(b.cwiseAbs().maxCoeff());  // the solvers square it
    b *= scale;
    Vector<T> x = Vector<T>::Zero(n);
    Vector<T> rest = b;
    double residual = b.isZero(0) ? 0 : 1;
    for (Index used = 0; !(residual <= options.tolerance);
         used += std::max<Index>(solver.iterations(), 1)) {
      if (used >= limit || !std::isfinite(residual)) {
        fail<ConvergenceError>("solve_iterative", "after ", used,
                               " iterations the relative residual is ", residual,
                               ", above the tolerance of ", options.tolerance);
      }
      solver.setMaxIterations(limit - used);
      solver.setTolerance(std::min(options.tolerance / residual, 0.5));
      const double rest_scale = scale_for(rest.cwiseAbs().maxCoeff());
      x += Vector<T>(solver.solve(Vector<T>(rest * rest_scale))) / rest_scale;
      rest = b - matrix * x;
      residual = rest.norm() / b.norm();
    }
    Eigen::Map<Vector<T>>(elements<T>(solutions) + (k * n), n) = x / scale;
  }
  return solutions;
}

class IterativeInverse final : public Inverse {
 public:
  IterativeInverse(SparseTensor a, const IterativeOptions& options)
      : a_(std::move(a)), options_(options) {}

  Tensor apply(const Tensor& vectors, Form form) const override {
    const bool is_cg = options_.method == Iteration::cg;
    const SparseTensor a = form == Form::matrix || is_cg ? a_ : conj(transpose(a_));
    const auto run = [&]<class T>(T) {
      using Cg =
          Eigen::ConjugateGradient<Matrix<T>, Eigen::Lower | Eigen::Upper, AnyPreconditioner<T>>;
      using Bicgstab = Eigen::BiCGSTAB<Matrix<T>, AnyPreconditioner<T>>;
      return is_cg ? iterate<T, Cg>(a, vectors, options_)
                   : iterate<T, Bicgstab>(a, vectors, options_);
    };
    return making_room("solve_iterative: out of memory", [&] {
      return is_complex(a.dtype()) ? run(std::complex<double>{}) : run(double{});
    });
  }

 private:
  SparseTensor a_;
  IterativeOptions options_;
};

}  // namespace

Tensor solve_iterative(const SparseTensor& a, const Tensor& b, const IterativeOptions& options) {
  constexpr std::string_view kCall = "solve_iterative";
  require_square(kCall, a.shape());
  require_right_side(kCall, a, b);
  if (!(options.tolerance > 0) || options.max_iterations.value_or(0) < 0) {
    fail<ValueError>(kCall, "the tolerance must be above 0, and max_iterations not below");
  }
  const SparseTensor matrix = working_matrix(kCall, a);
  if (options.method == Iteration::cg &&
      !is_hermitian(scaled(matrix, scale_by_diagonal(matrix)), a.dtype())) {
    fail<ValueError>(kCall, "cg needs a Hermitian matrix; use Iteration::bicgstab");
  }
  return apply_inverse(std::make_shared<IterativeInverse>(matrix, options), a, b);
}

}  // namespace sparsor
