// The dense solve: LU with partial pivoting in double precision, after the sparse solvers'
// scalings, so that a matrix counts as singular only if neither of them helps.
#include <sparsor/reductions.hpp>
#include <sparsor/structure.hpp>

#include "autodiff/rules/rules.hpp"
#include "backend/elementwise.hpp"
#include "backend/products.hpp"
#include "core/fail.hpp"
#include "core/memory/stack_room.hpp"
#include "dense/indexing.hpp"
#include "dense/matmul.hpp"
#include "dense/record.hpp"
#include "dense/views.hpp"
#include "linalg/linear_system.hpp"
#include "linalg/scaling.hpp"

// LAPACK's own Fortran interface, which every implementation has. A trailing size_t is the length
// of a character argument.
extern "C" {
using Complex = std::complex<double>;
void dgetrf_(const int*, const int*, double*, const int*, int*, int*);
void zgetrf_(const int*, const int*, Complex*, const int*, int*, int*);
void dgetrf2_(const int*, const int*, double*, const int*, int*, int*);
void zgetrf2_(const int*, const int*, Complex*, const int*, int*, int*);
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

/// From order 100 on, OpenBLAS's getrf recurses with half a MiB of stack a level. LAPACK's getrf2
/// needs almost none, but is slower.
bool has_stack_for_getrf(Index order) { return order < 100 || stack_room() > (6U << 20); }

/// Overwrites the column-major `a` with its factors and, if it is regular, `b` with the solution.
/// Returns the reciprocal condition number.
template <class T, class Work, class Factor, class Estimate, class Substitute>
double solve_in_place(Factor getrf, Estimate gecon, Substitute getrs, int n, int columns, T* a,
                      T* b, double norm) {
  const Array<int> pivots(n);
  const Array<T> work(Index{4} * n);
  const Array<Work> more_work(Index{2} * n);
  int status = 0;
  double reciprocal_condition = 0;
  getrf(&n, &n, a, &n, pivots.data(), &status);
  if (status != 0) return 0;
  gecon("1", &n, a, &n, &norm, &reciprocal_condition, work.data(), more_work.data(), &status, 1);
  if (is_regular(reciprocal_condition)) {
    getrs("N", &n, &columns, a, &n, pivots.data(), b, &n, &status, 1);
  }
  return reciprocal_condition;
}

/// A batch of systems under one scaling each, laid out for LAPACK.
class ScaledSystems {
 public:
  ScaledSystems(const Tensor& a, const Tensor& b, const Scaling& scaling)
      : column_scales_(expand_dims(scaling.columns, -1)),
        factors_(contiguous(matrix_transposed(scaled(a, scaling)))),
        norms_(max(sum(abs(factors_), -1), -1)),
        right_sides_(matrix_transposed(b) * expand_dims(scaling.rows, -2)) {}

  Index count() const { return norms_.size(); }

  /// Solves one system, if it is regular, and returns its reciprocal condition number.
  double solve(Index k) const {
    const Index n = factors_.shape()[-1];
    const Index columns = right_sides_.shape()[-2];
    const auto run = [&]<class T, class Work>(T, Work, auto... routines) {
      return solve_in_place<T, Work>(routines..., static_cast<int>(n), static_cast<int>(columns),
                                     elements<T>(factors_) + (k * n * n),
                                     elements<T>(right_sides_) + (k * n * columns),
                                     elements<double>(norms_)[k]);
    };
    const bool is_roomy = has_stack_for_getrf(n);
    return is_complex(factors_.dtype())
               ? run(Complex{}, double{}, is_roomy ? zgetrf_ : zgetrf2_, zgecon_, zgetrs_)
               : run(double{}, int{}, is_roomy ? dgetrf_ : dgetrf2_, dgecon_, dgetrs_);
  }

  Tensor solutions() const { return matrix_transposed(right_sides_) * column_scales_; }

 private:
  Tensor column_scales_, factors_, norms_, right_sides_;
};

/// The solutions, unless a matrix is singular under both scalings. `place` finds one in the batch.
Tensor solve_on_lapack(const Tensor& a, const Tensor& b, FunctionRef<Shape(Index)> place) {
  if (b.shape()[-1] > INT32_MAX) {
    fail<LimitError>("solve", "LAPACK cannot take ", b.shape()[-1], " columns");
  }
  backend::require_narrow_blas("solve");
  const FloatModeScope default_mode;
  const FusionScope factors_are_written_in_place(FusionScope::Mode::eager);
  const ScaledSystems systems(a, b, scale_by_largest(a));
  std::vector<std::pair<Index, Tensor>> rescaled;
  for (Index k = 0; k < systems.count(); ++k) {
    if (is_regular(systems.solve(k))) continue;
    Tensor matrix = a;
    Tensor right_side = b;
    for (const Index position : place_of(k, batch_axes(b.shape()))) {
      matrix = select(matrix, 0, position);
      right_side = select(right_side, 0, position);
    }
    const ScaledSystems system(matrix, right_side, scale_by_logarithms(to_sparse(matrix)));
    require_regular(matrix.shape(), system.solve(0), place(k));
    rescaled.emplace_back(k, system.solutions());
  }
  Tensor x = systems.solutions();
  for (const auto& [k, own] : rescaled) {
    backend::copy(raw(own), raw(x).part(k * own.size(), own.size()));
  }
  return x;
}

/// Both are constants of one double-precision dtype, and b has all the batch axes. `check` runs
/// unless all their numbers have proved finite.
Tensor solve_constants(const Tensor& a, const Tensor& b, FunctionRef<void()> check) {
  const Index n = a.shape()[-1];
  const auto all_matrices = [&] { return broadcasted(a, batch_of(batch_axes(b.shape()), n, n)); };
  const auto place = [&](Index k) -> Shape {
    const Shape whole = place_of(k, batch_axes(b.shape()));
    return Dims(whole.end() - (a.rank() - 2), whole.end());
  };
  if (b.size() == 0 || n > kMostSmallOrder || b.shape()[-1] > 4 * kMostSmallOrder) {
    check();
    return b.size() == 0 ? copy(b) : solve_on_lapack(all_matrices(), b, place);
  }
  Tensor x = allocate("solve", b.shape(), b.dtype());
  const IndexArray left =
      backend::solve_small(raw(contiguous(all_matrices())), raw(contiguous(b)), raw(x));
  if (left.size() == 0) return x;
  check();
  const auto of_left = [&](const Tensor& all) {
    return gather(reshape(all, {-1, n, all.shape()[-1]}), left, Repeats::no);
  };
  const Tensor rest =
      solve_on_lapack(of_left(all_matrices()), of_left(b), [&](Index k) { return place(left[k]); });
  backend::scatter(raw(rest), left, raw(x));
  return x;
}

Tensor adjoint(const Tensor& x) { return matrix_transposed(conjugate(x)); }

Tensor recorded_solve(const Tensor& a, const Tensor& b, FunctionRef<void()> check) {
  if (!is_traced(a) && !is_traced(b)) return solve_constants(a, b, check);
  const auto rule = [by_matrix = is_traced(a)](const Tensor& g, const Tensor& x,
                                               const Leaves& inputs) {
    // With no check, a cotangent that is not finite spreads as it would in a product.
    const Tensor by_b = recorded_solve(adjoint(inputs[0]), g, [] {});
    return Leaves{by_matrix ? matmul(-by_b, adjoint(x)) : Tensor(), by_b};
  };
  return with_own_rule(solve_constants(untraced(a), untraced(b), check), {a, b}, rule);
}

}  // namespace

Tensor solve(const Tensor& a, const Tensor& b) {
  const Shape columns = b.rank() == 1 ? Shape{b.size(), 1} : b.shape();
  if (a.rank() < 2 || b.rank() < 1 || a.shape()[-1] != a.shape()[-2] ||
      a.shape()[-1] != columns[-2]) {
    fail<ShapeError>("solve", "needs a square matrix and a right-hand side with as many rows, not ",
                     a.shape(), " and ", b.shape());
  }
  const auto check = [&] {
    require_finite("solve", "matrix", a);
    require_finite("solve", "right-hand side", b);
  };
  const Shape batch = broadcast_shapes("solve", batch_axes(a.shape()), batch_axes(columns));
  const DType dtype = inexact_dtype(promote(a.dtype(), b.dtype()));
  const DType working = promote(dtype, DType::float64);
  Tensor x = recorded_solve(
      astype(a, working),
      broadcasted(astype(reshaped(b, columns), working), batch_of(batch, columns[-2], columns[-1])),
      check);
  const Shape shape = Dims(x.shape().begin(), x.shape().end() - (b.rank() == 1 ? 1 : 0));
  return astype(reshaped(std::move(x), shape), dtype);
}

}  // namespace sparsor
