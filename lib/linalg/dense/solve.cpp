// The dense solve: LU with partial pivoting in double precision, after the sparse solvers'
// scalings, so that a matrix counts as singular only if neither of them helps.
#include <sparsor/dense_solve.hpp>

#include "backend/elementwise.hpp"
#include "backend/lapack.hpp"
#include "backend/products.hpp"
#include "dense/indexing.hpp"
#include "dense/views.hpp"
#include "linalg/dense/matrices.hpp"
#include "linalg/linear_system.hpp"
#include "linalg/scaling.hpp"

namespace sparsor {

using namespace detail;

namespace {

/// Overwrites the column-major `a` with its factors and, if it is regular, `b` with the solution.
/// Returns the reciprocal condition number.
template <class T>
double solve_in_place(int n, int columns, T* a, T* b, double norm) {
  using namespace lapack;
  const Array<int> pivots(n);
  const Array<T> work(Index{4} * n);
  const Array<std::conditional_t<std::same_as<T, D>, int, D>> more_work(Index{2} * n);
  int status = 0;
  double reciprocal_condition = 0;
  getrf<T>(n)(&n, &n, a, &n, pivots.data(), &status);
  if (status != 0) return 0;
  for_type<T>(dgecon_, zgecon_)("1", &n, a, &n, &norm, &reciprocal_condition, work.data(),
                                more_work.data(), &status, 1);
  if (is_regular(reciprocal_condition)) {
    for_type<T>(dgetrs_, zgetrs_)("N", &n, &columns, a, &n, pivots.data(), b, &n, &status, 1);
  }
  return reciprocal_condition;
}

/// A batch of systems under one scaling each, laid out for LAPACK.
class ScaledSystems {
 public:
  ScaledSystems(const Tensor& a, const Tensor& b, const Scaling& scaling)
      : column_scales_(expand_dims(scaling.columns, -1)),
        factors_(contiguous(matrix_transpose(scaled(a, scaling)))),
        norms_(max(sum(abs(factors_), -1), -1)),
        right_sides_(matrix_transpose(b) * expand_dims(scaling.rows, -2)) {}

  Index count() const { return norms_.size(); }

  /// Solves one system, if it is regular, and returns its reciprocal condition number.
  double solve(Index k) const {
    const Index n = factors_.shape()[-1];
    const Index columns = right_sides_.shape()[-2];
    const auto run = [&]<class T>(T) {
      return solve_in_place(
          static_cast<int>(n), static_cast<int>(columns), elements<T>(factors_) + (k * n * n),
          elements<T>(right_sides_) + (k * n * columns), elements<double>(norms_)[k]);
    };
    return is_complex(factors_.dtype()) ? run(lapack::Z{}) : run(double{});
  }

  Tensor solutions() const { return matrix_transpose(right_sides_) * column_scales_; }

 private:
  Tensor column_scales_, factors_, norms_, right_sides_;
};

/// The solutions, unless a matrix is singular under both scalings. `place` finds one in the batch.
Tensor solve_on_lapack(std::string_view call, const Tensor& a, const Tensor& b,
                       FunctionRef<Shape(Index)> place) {
  if (b.shape()[-1] > INT32_MAX) {
    fail<LimitError>(call, "LAPACK cannot take ", b.shape()[-1], " columns");
  }
  backend::require_narrow_blas(call);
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
    require_regular(call, matrix.shape(), system.solve(0), place(k));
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
Tensor solve_constants(std::string_view call, const Tensor& a, const Tensor& b,
                       FunctionRef<void()> check) {
  const Index n = a.shape()[-1];
  const auto all_matrices = [&] { return broadcasted(a, batch_of(batch_axes(b.shape()), n, n)); };
  const auto place = [&](Index k) -> Shape {
    const Shape whole = place_of(k, batch_axes(b.shape()));
    return Dims(whole.end() - (a.rank() - 2), whole.end());
  };
  if (b.size() == 0 || n > kMostSmallOrder || b.shape()[-1] > 4 * kMostSmallOrder) {
    check();
    return b.size() == 0 ? copy(b) : solve_on_lapack(call, all_matrices(), b, place);
  }
  Tensor x = allocate(call, b.shape(), b.dtype());
  const IndexArray left =
      backend::solve_small(raw(contiguous(all_matrices())), raw(contiguous(b)), raw(x));
  if (left.size() == 0) return x;
  check();
  const auto of_left = [&](const Tensor& all) {
    return gather(reshape(all, {-1, n, all.shape()[-1]}), left, Repeats::no);
  };
  const Tensor rest = solve_on_lapack(call, of_left(all_matrices()), of_left(b),
                                      [&](Index k) { return place(left[k]); });
  backend::scatter(raw(rest), left, raw(x));
  return x;
}

Tensor recorded_solve(std::string_view call, const Tensor& a, const Tensor& b,
                      FunctionRef<void()> check) {
  if (!is_traced(a) && !is_traced(b)) return solve_constants(call, a, b, check);
  const auto rule = [call, by_matrix = is_traced(a)](const Tensor& g, const Tensor& x,
                                                     const Leaves& inputs) {
    // With no check, a cotangent that is not finite spreads as it would in a product.
    const Tensor by_b = recorded_solve(call, adjoint(inputs[0]), g, [] {});
    return Leaves{by_matrix ? matmul(-by_b, adjoint(x)) : Tensor(), by_b};
  };
  return with_own_rule(solve_constants(call, untraced(a), untraced(b), check), {a, b}, rule);
}

}  // namespace

Tensor detail::solved(std::string_view call, const Tensor& a, const Tensor& b) {
  const Systems systems(call, a, b, Needs::square);
  const auto check = [&] {
    require_finite(call, "matrix", a);
    require_finite(call, "right-hand side", b);
  };
  return systems.result(recorded_solve(call, systems.a, systems.b, check));
}

Tensor solve(const Tensor& a, const Tensor& b) { return solved("solve", a, b); }

}  // namespace sparsor
