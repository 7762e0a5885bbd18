// A polynomial that is near exp on the field of values of a matrix is near it at that matrix
// (Crouzeix and Palencia). On the ellipse z = w + d / w, the series in F_k(z) = w^k + (d / w)^k is
// nearly the best. It is Taylor's if d is 0, and Chebyshev's if the ellipse is a line, as it is for
// a Hermitian matrix.
#include "linalg/krylov/faber_series.hpp"

#include "linalg/krylov/lanczos.hpp"
#include "linalg/linear_system.hpp"

namespace sparsor::detail {
namespace {

/// This bounds the vectors that a step's backward pass holds.
constexpr double kLargestRadius = 16;
constexpr double kLeastRadius = 0.25;
/// The logarithm of how far a step's terms may exceed their sum.
constexpr double kMostCancelled = 4;

/// The series of exp(r (z - 1 - d)), by Miller's method on k a_k = r (a_{k-1} - d a_{k+1}).
std::vector<double> coefficients_for(double r, double d) {
  const int last = 50 + static_cast<int>(5 * r);
  std::vector<double> a(last + 2);
  a[last] = 1;
  double at_one = 0;
  for (int k = last; k > 0; --k) {
    a[k - 1] = (k * a[k] / r) + (d * a[k + 1]);
    at_one += a[k] * (1 + std::pow(d, k));
  }
  at_one += a[0];
  for (double& coefficient : a) coefficient /= at_one;
  const double negligible = kEpsilon * std::exp(-kMostCancelled);
  const auto needed =
      std::find_if(a.rbegin(), a.rend(), [&](double c) { return std::abs(c) > negligible; });
  constexpr int kForDerivatives = 4;  // each uses a term up
  a.resize((a.rend() - needed) + kForDerivatives);
  return a;
}

}  // namespace

FieldOfValues::FieldOfValues(const Operator& a, Complex t, Index lanczos_steps) {
  const IterationScope scope;
  const Linear pair = a.constant_pair();
  // Lanczos's method misses an end by more with a chance under 3e-9 times the root of the order
  // (Kuczynski and Wozniakowski).
  const double margin = std::pow(20.0 / static_cast<double>((2 * lanczos_steps) - 1), 2);
  const auto range_along = [&](Complex turn) {
    const auto hermitian_part = [&](const Tensor& x) {
      return (turn / 2.0 * pair.times(x)) + (std::conj(turn) / 2.0 * pair.adjoint(x));
    };
    const auto [low, high] =
        ritz_range(hermitian_part, a.shape()[0], DType::complex128, lanczos_steps);
    const double scale = std::abs(t) / a.unit();
    return std::pair{scale * (low + high) / 2, scale * (high - low) * (0.5 + margin)};
  };
  const Complex phase = std::polar(1.0, std::arg(t));
  const auto [across, width] = range_along(phase);
  const auto [up, height] = range_along(phase * Complex(0, -1));
  // A real series needs a real centre, and the field of a real matrix has one.
  const bool is_real = !is_complex(a.dtype()) && t.imag() == 0;
  centre = {across, is_real ? 0 : up};
  half_width = width;
  half_height = is_real ? height + std::abs(up) : height;
}

FaberSeries::FaberSeries(const FieldOfValues& field, std::optional<double> growth) {
  const double middle = field.centre.real();
  const double level =
      std::clamp(growth.value_or(0), middle - field.half_width, middle + field.half_width);
  // Of the ellipses through the corners, a flat one is short but a tall one overhangs less.
  double width = 0;
  double height = 0;
  double least_work = std::numeric_limits<double>::infinity();
  steps_ = least_work;
  for (int power = -12; power <= 12; ++power) {
    const double x = field.half_width * std::sqrt(1 + std::ldexp(1, power));
    const double y = field.half_height * std::sqrt(1 + std::ldexp(1, -power));
    const double steps = std::ceil(
        std::max({(x + y) / 2 / kLargestRadius, (middle + x - level) / kMostCancelled, 1.0}));
    const double work = (25 * steps) + x + y;
    if (!(work < least_work)) continue;
    std::tie(least_work, steps_, width, height) = std::tuple{work, steps, x / steps, y / steps};
  }
  centre_ = field.centre / steps_;
  radius_ = std::max((width + height) / 2, kLeastRadius);
  squeeze_ = (width - height) / 2 / radius_;
  coefficients_ = coefficients_for(radius_, squeeze_);
}

Tensor FaberSeries::advanced(const Operator& a, Complex t, const Tensor& y) const {
  Tensor previous;
  Tensor term = y;
  Tensor total = coefficients_[0] * y;
  for (std::size_t k = 1; k < coefficients_.size(); ++k) {
    Tensor next =
        multiple(t / (steps_ * radius_), a.times(term)) - multiple(centre_ / radius_, term);
    if (k > 1) next = std::move(next) - ((k == 2 ? 2 : 1) * squeeze_ * previous);
    total = std::move(total) + (coefficients_[k] * next);
    previous = std::exchange(term, std::move(next));
  }
  return multiple(std::exp(centre_ + (radius_ * (1 + squeeze_))), total);
}

}  // namespace sparsor::detail
