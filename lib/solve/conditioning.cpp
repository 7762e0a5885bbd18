#include "solve/conditioning.hpp"

#include <sparsor/binary.hpp>
#include <sparsor/contractions.hpp>
#include <sparsor/factories.hpp>
#include <sparsor/structure.hpp>

#include "dense/access.hpp"
#include "dense/linear_system.hpp"

// LAPACK's 1-norm estimator, by Hager and Higham.
extern "C" {
void dlacn2_(const int*, double*, double*, int*, double*, int*, int*);
void zlacn2_(const int*, std::complex<double>*, std::complex<double>*, double*, int*, int*);
}

namespace sparsor::detail {
namespace {

class Unscaled final : public Inverse {
 public:
  Unscaled(InversePtr inverse, Scaling scaling)
      : inverse_(std::move(inverse)), scaling_(std::move(scaling)) {}

  Tensor apply(const Tensor& vectors, Side side) const override {
    const bool forward = side == Side::matrix;
    return inverse_->apply(vectors * (forward ? scaling_.rows : scaling_.columns), side) *
           (forward ? scaling_.columns : scaling_.rows);
  }

 private:
  InversePtr inverse_;
  Scaling scaling_;
};

Tensor scales_for(const Tensor& magnitudes) { return map<double>(magnitudes, scale_for); }
Tensor largest_along(const SparseTensor& a, int axis) { return to_dense(max(abs(a), axis)); }

/// The r and c that minimise the sum over entries of (logs + r[row] + c[column])^2, joined, by
/// conjugate gradients. This is Curtis and Reid's scaling.
Tensor centre_logarithms(const SparseTensor& logs) {
  constexpr int kMostSteps = 2000;
  const Index n = logs.shape()[0];
  const SparseTensor present = logs.with_values(ones({logs.nnz()}));
  const auto by_line = [](const SparseTensor& x) {
    return concatenate({to_dense(sum(x, 1)), to_dense(sum(x, 0))}, 0);
  };
  const Tensor counts = maximum(by_line(present), 1);
  Tensor shifts = zeros({2 * n});
  Tensor residual = -by_line(logs);
  Tensor direction = zeros({2 * n});
  double previous = 1;
  for (int step = 0; step < kMostSteps; ++step) {
    const auto size = sum(square(residual) / counts).item<double>();
    if (size < 1e-6) break;
    direction = (residual / counts) + (direction * (size / std::exchange(previous, size)));
    const Tensor across = concatenate(
        {matmul(present, slice(direction, 0, {n})), matmul(slice(direction, 0, {0, n}), present)},
        0);
    const Tensor change = (counts * direction) + across;
    const Tensor length = size / sum(direction * change);
    shifts += length * direction;
    residual -= length * change;
  }
  return shifts;
}

double estimate_inverse_norm(Solver solver, Index order, DType dtype) {
  if (order > INT32_MAX) fail<LimitError>("solve", "LAPACK cannot judge a matrix of order ", order);
  const auto n = static_cast<int>(order);
  Tensor x = zeros({1, n}, dtype);
  const Tensor work = zeros({n}, dtype);
  const Array<int> signs(n);
  std::array<int, 3> state{};
  double estimate = 0;
  for (int request = 0;;) {
    if (is_complex(dtype)) {
      using Complex = std::complex<double>;
      zlacn2_(&n, elements<Complex>(work), elements<Complex>(x), &estimate, &request, state.data());
    } else {
      dlacn2_(&n, elements<double>(work), elements<double>(x), signs.data(), &estimate, &request,
              state.data());
    }
    if (request == 0) return estimate;
    x = copy(solver(x, request == 1 ? Side::matrix : Side::adjoint));
    if (!all(isfinite(x)).item<bool>()) return std::numeric_limits<double>::infinity();
  }
}

}  // namespace

SparseTensor scaled(const SparseTensor& a, const Scaling& scaling) {
  return a * expand_dims(scaling.rows, 1) * scaling.columns;
}

InversePtr unscaled(InversePtr inverse, Scaling scaling) {
  return std::make_shared<Unscaled>(std::move(inverse), std::move(scaling));
}

Scaling scale_columns(const SparseTensor& a) {
  return {ones({1}), scales_for(largest_along(a, 0))};
}

Scaling scale_by_largest(const SparseTensor& a) {
  const Tensor rows = scales_for(largest_along(a, 1));
  return {rows, scale_columns(a * expand_dims(rows, 1)).columns};
}

Scaling scale_by_logarithms(const SparseTensor& a) {
  const SparseTensor nonzeros = prune(abs(a));
  const Tensor shifts = centre_logarithms(nonzeros.with_values(log(nonzeros.values())));
  const Tensor scales = scales_for(exp(clip(-shifts, -700, 700)));
  const Index n = a.shape()[0];
  const Scaling centred{slice(scales, 0, {0, n}), slice(scales, 0, {n})};
  const Scaling rest = scale_by_largest(scaled(a, centred));
  return {centred.rows * rest.rows, centred.columns * rest.columns};
}

Scaling scale_by_diagonal(const SparseTensor& a) {
  const Tensor scales = scales_for(sqrt(abs(diagonal(a))));
  return {scales, scales};
}

bool is_hermitian(const SparseTensor& a, DType original) {
  const bool is_single = is_inexact(original) && real_dtype(original) != DType::float64;
  const double rounding = 8 * (is_single ? std::numeric_limits<float>::epsilon() : kEpsilon);
  return allclose(a, conj(transpose(a)), rounding, rounding);
}

double reciprocal_condition(Solver solver, Index n, DType dtype, double norm, double threshold) {
  // The inverse stretches a Gaussian vector by less than kUnlikely times its 2-norm with about that
  // probability, so two vectors both do with about 1e-10.
  constexpr double kUnlikely = 1e-5;
  const auto stretch =
      sparsor::norm(solver(random_normal({2, n}, 0, dtype), Side::matrix)).item<double>();
  const double lower_bound = kUnlikely / (norm * std::sqrt(static_cast<double>(n)) * stretch);
  if (lower_bound > threshold) return lower_bound;
  return 1 / (norm * estimate_inverse_norm(solver, n, dtype));
}

}  // namespace sparsor::detail
