// The dense solve: LU with partial pivoting in double precision, after scaling rows and columns by
// powers of two, so that a matrix counts as singular only if no such scaling helps.
#include <sparsor/binary.hpp>
#include <sparsor/contractions.hpp>
#include <sparsor/reductions.hpp>
#include <sparsor/unary.hpp>

#include "core/fail.hpp"
#include "dense/linear_system.hpp"
#include "dense/matmul.hpp"
#include "dense/record.hpp"
#include "dense/steps.hpp"
#include "dense/views.hpp"

// LAPACK's own Fortran interface, which every implementation has. A trailing size_t is the length
// of a character argument.
extern "C" {
using Complex = std::complex<double>;
void dgetrf_(const int*, const int*, double*, const int*, int*, int*);
void zgetrf_(const int*, const int*, Complex*, const int*, int*, int*);
void dgetrs_(const char*, const int*, const int*, const double*, const int*, const int*, double*,
             const int*, int*, std::size_t);
void zgetrs_(const char*, const int*, const int*, const Complex*, const int*, const int*, Complex*,
             const int*, int*, std::size_t);
void dgecon_(const char*, const int*, const double*, const int*, const double*, double*, double*,
             int*, int*, std::size_t);
void zgecon_(const char*, const int*, const Complex*, const int*, const double*, double*, Complex*,
             double*, int*, std::size_t);
}

namespace sparsor {

using namespace detail;

namespace {

/// Overwrites the column-major matrices: `a` with its factors and `b` with the solution.
template <class T, class Work, class Factor, class Estimate, class Substitute>
void solve_in_place(Factor getrf, Estimate gecon, Substitute getrs, int n, int columns, T* a, T* b,
                    double norm) {
  const Array<int> pivots(n);
  const Array<T> work(Index{4} * n);
  const Array<Work> more_work(Index{2} * n);
  int status = 0;
  double reciprocal_condition = 0;
  getrf(&n, &n, a, &n, pivots.data(), &status);
  if (status == 0) {
    gecon("1", &n, a, &n, &norm, &reciprocal_condition, work.data(), more_work.data(), &status, 1);
  }
  require_regular("solve", {n, n}, reciprocal_condition);
  getrs("N", &n, &columns, a, &n, pivots.data(), b, &n, &status, 1);
}

/// The powers of two that bring the largest element along an axis near 1.
Tensor scale_along(const Tensor& magnitudes, int axis) {
  return map<double>(max(magnitudes, axis, KeepDims::yes), scale_for);
}

/// Both have the same double-precision dtype and batch axes.
Tensor solve_batches(const Tensor& a, const Tensor& b) {
  if (b.size() == 0) return copy(b);
  const Index n = a.shape()[-1];
  const Index columns = b.shape()[-1];
  if (columns > INT32_MAX) fail<LimitError>("solve", "LAPACK cannot take ", columns, " columns");
  Tensor magnitudes = abs(a);
  const Tensor row_scale = scale_along(magnitudes, -1);
  magnitudes *= row_scale;
  const Tensor column_scale = scale_along(magnitudes, -2);
  const Tensor norms = max(sum(std::move(magnitudes) * column_scale, -2), -1);
  const Tensor factors =
      matrix_transposed(a) * matrix_transposed(row_scale) * matrix_transposed(column_scale);
  const Tensor x = matrix_transposed(b) * matrix_transposed(row_scale);
  for (Index batch = 0; batch < norms.size(); ++batch) {
    const auto run = [&]<class T, class Work>(T, Work, auto... routines) {
      solve_in_place<T, Work>(routines..., static_cast<int>(n), static_cast<int>(columns),
                              elements<T>(factors) + (batch * n * n),
                              elements<T>(x) + (batch * n * columns),
                              elements<double>(norms)[batch]);
    };
    if (is_complex(a.dtype())) {
      run(Complex{}, double{}, zgetrf_, zgecon_, zgetrs_);
    } else {
      run(double{}, int{}, dgetrf_, dgecon_, dgetrs_);
    }
  }
  return matrix_transposed(x) * matrix_transposed(column_scale);
}

}  // namespace

Tensor solve(const Tensor& a, const Tensor& b) {
  const Shape columns = b.rank() == 1 ? Shape{b.size(), 1} : b.shape();
  if (a.rank() < 2 || b.rank() < 1 || a.shape()[-1] != a.shape()[-2] ||
      a.shape()[-1] != columns[-2]) {
    fail<ShapeError>("solve", "needs a square matrix and a right-hand side with as many rows, not ",
                     a.shape(), " and ", b.shape());
  }
  require_finite("solve", "matrix", a);
  require_finite("solve", "right-hand side", b);
  const Shape batch = broadcast_shapes("solve", batch_axes(a.shape()), batch_axes(columns));
  const DType dtype = inexact_dtype(promote(a.dtype(), b.dtype()));
  const auto prepared = [&](const Tensor& x) {
    return broadcasted(astype(x, promote(dtype, DType::float64)),
                       batch_of(batch, x.shape()[-2], x.shape()[-1]));
  };
  const Tensor matrices = prepared(a);
  const Tensor sides = prepared(reshaped(b, columns));
  Tensor x =
      record(step::Solve{}, {matrices, sides}, solve_batches(untraced(matrices), untraced(sides)));
  if (b.rank() == 1) x = reshaped(x, Dims(x.shape().begin(), x.shape().end() - 1));
  return astype(std::move(x), dtype);
}

}  // namespace sparsor
