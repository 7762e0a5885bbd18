// exp(t A) b, in steps along y' = t A y.
//
// A Krylov basis V with A V = V H + beta v e^T gives y(s) = V exp(s t H) e1, which misses the
// equation by t beta times the last of those coordinates. A step goes as far as that stays at
// rounding level. The relation needs no orthogonality, so each vector is made orthogonal to only
// two, which for a Hermitian A is Lanczos's method.
#include <sparsor/checkpoint.hpp>
#include <sparsor/spectral.hpp>

#include "dense/views.hpp"
#include "linalg/dense/matrices.hpp"
#include "linalg/krylov/faber_series.hpp"
#include "linalg/linear_system.hpp"

namespace sparsor {

using namespace detail;

namespace {

constexpr std::string_view kCall = "expm_multiply";
constexpr Index kMostVectors = 30;
/// The defect that is allowed, relative to |t| |A| |y|.
constexpr double kDefect = 0x1p-48;
constexpr double kMostSteps = 1e6;

[[noreturn]] void refuse_long_run() {
  fail<LimitError>(kCall, "|t| times the operator's norm is so large that it would take over ",
                   kMostSteps, " steps");
}

struct Reach {
  double time;
  Tensor coordinates;
};

/// Follows exp(s h) e1 up to s = `wanted`, or as far as its last coordinate stays below `allowed`
/// times its length. The points lie closer at the start, where fast modes have not yet decayed.
Reach follow(const Tensor& h, double wanted, double allowed) {
  constexpr int kPointsToDouble = 8;
  const double size = one_norms(h).item<double>() * wanted;
  if (!std::isfinite(size)) refuse_long_run();
  double stride = std::ldexp(wanted, -std::max(std::ilogb(std::max(size, 1.0)) + 1, 4));
  Tensor propagator = expm(h * stride);
  Reach reach{0, select(eye(h.shape()[0], h.dtype()), 0, 0)};
  for (int point = 1; reach.time < wanted; ++point) {
    const Tensor next = matmul(propagator, reach.coordinates);
    const double whole = length(next);
    const bool holds = std::abs(next.at<Complex>({-1})) <= allowed * whole && whole < 0x1p900;
    if (point > 1 && !holds) break;
    reach = {wanted - reach.time < 1.5 * stride ? wanted : reach.time + stride, next};
    if (point < 2 * kPointsToDouble || point % kPointsToDouble != 0) continue;
    propagator = matmul(propagator, propagator);
    stride *= 2;
  }
  return reach;
}

Tensor combined(const Leaves& basis, const Tensor& coordinates) {
  const std::vector<Complex> weights = coordinates.to_vector<Complex>();
  return fusing([&] {
    Tensor total = multiple(weights[0], basis[0]);
    for (std::size_t j = 1; j < weights.size(); ++j)
      total = std::move(total) + multiple(weights[j], basis[j]);
    return total;
  });
}

/// Replaces a unit vector y with exp(s t A) y for some s up to `wanted`, and returns that s.
double take_step(const Map& a, Complex t, double wanted, Tensor& y) {
  constexpr Index kBetweenChecks = 5;
  constexpr double kMostCancelled = 64;
  const DType dtype = y.dtype();
  const bool is_cheap_to_check = y.size() > 20'000;
  Leaves basis{std::move(y)};
  std::vector<Complex> h((kMostVectors + 1) * kMostVectors);
  for (double size = 0;;) {
    const Index m = std::ssize(basis);
    const Index j = m - 1;
    Tensor w = a(basis[j]);
    const Complex own = inner(basis[j], w);
    const Complex earlier = j > 0 ? inner(basis[j - 1], w) : 0;
    const double beta = length_after([&] {
      w = std::move(w) - multiple(own, basis[j]);
      return w = j > 0 ? std::move(w) - multiple(earlier, basis[j - 1]) : w;
    });
    if (!std::isfinite(beta))
      fail<ValueError>(kCall, "a product with the operator has a NaN or an infinity");
    if (j > 0) h[((j - 1) * kMostVectors) + j] = t * earlier;
    h[(j * kMostVectors) + j] = t * own;
    h[(m * kMostVectors) + j] = t * beta;
    size = std::max(size, std::hypot(std::abs(own), std::abs(earlier), beta));
    const bool is_last = m == kMostVectors || beta <= kDefect * size;
    if (is_last || m % (is_cheap_to_check ? kBetweenChecks : kMostVectors / 2) == 0) {
      const Tensor small =
          slice(tensor_of(h, {kMostVectors + 1, kMostVectors}, dtype), {{0, m}, {0, m}});
      const double allowed = beta <= kDefect * size ? 2 : kDefect * size / beta;
      Reach reach = follow(small, wanted, allowed);
      // A basis that is far from orthogonal can need large coordinates for a short vector.
      while (is_last || reach.time == wanted) {
        y = combined(basis, reach.coordinates);
        if (!(length(reach.coordinates) > kMostCancelled * length(y))) return reach.time;
        reach = follow(small, reach.time / 2, allowed);
        if (!is_last) break;
      }
    }
    basis.push_back(std::move(w) * (1 / beta));
  }
}

Tensor propagated(const Map& a, Complex t, Tensor y) {
  const IterationScope scope;
  if (!is_finite(y)) return y + std::nan("");  // only a cotangent can be so
  for (double left = 1; left > 0;) {
    const double size = length(y);
    if (size == 0) break;
    y /= size;
    const double time = take_step(a, t, left, y);
    y *= size;
    if (!is_finite(y)) fail<ValueError>(kCall, "the result overflows");
    if (time * kMostSteps < left) refuse_long_run();
    left = time == left ? 0 : left - time;
  }
  return y;
}

/// Compares rough nanoseconds, for a gradient through the series and through the dense exponential.
bool is_quicker_dense(double order, double products) {
  return order <= 2048 && !(order * order * order * (std::log2(products) + 8) / 8 >=
                            products * (20'000 + (20 * order)));
}

/// For gradients by the operator. Each step is a checkpoint, so a tape holds one vector for it, and
/// notes.
Tensor by_recorded_series(const Operator& a, Complex t, const FieldOfValues& field, Tensor y) {
  constexpr double kNoteBytes = 5000;
  const Tensor start = untraced(y);
  const double growth =
      std::log(length(propagated(a.constant(), t / a.unit(), start)) / length(start));
  const FaberSeries series(field, std::isfinite(growth) ? std::optional(growth) : std::nullopt);
  if (!(series.steps() < kMostSteps)) refuse_long_run();
  require_memory(kCall,
                 (series.products() * kNoteBytes) +
                     (series.steps() * static_cast<double>(y.size() * item_bytes(y.dtype()))));
  for (auto left = static_cast<Index>(series.steps()); left > 0; --left) {
    const CheckpointScope one_step;
    y = series.advanced(a, t, y);
  }
  return y;
}

/// These two move each row of a matrix.
Tensor with_operator_traced(const Operator& a, Complex t, const Tensor& rows) {
  const Index n = a.shape()[0];
  FieldOfValues field(a, t, 12);
  // A closer look takes 200 products, and can save three quarters of the series.
  const double rough = FaberSeries(field).products();
  const bool deserves_closer_look = rough > 150;
  if (is_quicker_dense(static_cast<double>(n), deserves_closer_look ? rough / 4 : rough)) {
    const Tensor transposed =
        on_rows([&](const Tensor& x) { return a.times(x); }, eye(n, a.dtype()));
    return matmul(rows, expm(t.imag() == 0 ? t.real() * transposed : t * transposed));
  }
  if (deserves_closer_look) field = FieldOfValues(a, t, 48);
  return on_rows([&](const Tensor& row) { return by_recorded_series(a, t, field, row); }, rows);
}

Tensor with_operator_constant(const Operator& a, Complex t, const Tensor& rows) {
  const auto flow = [unit = a.unit()](const Map& map, Complex time) -> Map {
    return [=](const Tensor& x) { return propagated(map, time / unit, x); };
  };
  const Linear pair = is_traced(rows) ? a.lasting() : Linear{};
  const Linear exponential{flow(pair.times, t), flow(pair.adjoint, std::conj(t))};
  return on_rows(
      [&](const Tensor& row) {
        return applied(exponential, row, flow(a.constant(), t)(untraced(row)));
      },
      rows);
}

}  // namespace

Tensor expm_multiply(const LinearOperator& a, const Tensor& b, Scalar t) {
  if (a.shape()[0] != a.shape()[1])
    fail<ShapeError>(kCall, "needs a square matrix, not shape ", a.shape());
  require_right_side(kCall, a.shape(), b);
  const FloatModeScope default_mode;
  const auto time = t.as<Complex>();
  if (!std::isfinite(std::abs(time))) fail<ValueError>(kCall, "t is ", t, ", and must be finite");
  for (const Device device : {a.device(), b.device()}) require_host(kCall, device);
  const Operator op(kCall, a);
  const DType dtype = inexact_dtype(promote(promote(a.dtype(), b.dtype()), t));
  if (b.size() == 0) return zeros(b.shape(), dtype);
  const DType working = promote(dtype, DType::float64);
  const Tensor rows = transpose(astype(as_columns(b), working));
  const Tensor moved = op.was_traced() ? with_operator_traced(op, time, rows)
                                       : with_operator_constant(op, time, rows);
  return contiguous(astype(reshaped(transpose(moved), b.shape()), dtype));
}

// exp(t a) b is exp((t - t0) a) times that at t0, and the first factor's series ends with the
// tapes.
Tensor expm_multiply(const LinearOperator& a, const Tensor& b, const Tensor& t) {
  if (t.size() != 1)
    fail<ShapeError>(kCall, "t must be one number, not shape ", t.shape(),
                     "; step from each time to the next");
  Tensor y = expm_multiply(a, b, first_element(t));
  Tensor term = y;
  const Tensor offset = reshaped(t - untraced(t), {});
  for (int order = 1; order <= tape_count(t); ++order) {
    term = astype(a(term) * offset / order, y.dtype());
    y = y + term;
  }
  return y;
}

}  // namespace sparsor
