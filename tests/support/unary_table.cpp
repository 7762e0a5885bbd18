#include "unary_table.hpp"

#include <cmath>
#include <numbers>

#include <boost/math/special_functions/digamma.hpp>

namespace sparsor::test {
namespace {

using Real = long double;
constexpr Real kOne = 1;

Real real_sign(Real x) { return x == 0 || std::isnan(x) ? std::abs(x) : std::copysign(kOne, x); }
Exact complex_sign(Exact z) { return z == Exact() ? Exact() : z / std::abs(z); }

/// Identities that the library does not use, and that do not cancel where it matters.
Exact complex_expm1(Exact z) {
  const Exact half = z / 2.0L;
  return std::abs(z.real()) < 1 ? 2.0L * std::exp(half) * std::sinh(half) : std::exp(z) - kOne;
}
Exact complex_log1p(Exact z) {
  return std::abs(z) < 0.25L ? 2.0L * std::atanh(z / (2.0L + z)) : std::log(kOne + z);
}
Exact complex_sigmoid(Exact z) {
  if (std::abs(z.real()) < 1) return std::exp(z / 2.0L) / (2.0L * std::cosh(z / 2.0L));
  return z.real() > 0 ? kOne / (kOne + std::exp(-z)) : std::exp(z) / (kOne + std::exp(z));
}

/// 1 + x and 1 - x, with the sign of a zero that says which side of a branch cut x is on.
Real one_plus(Real x) { return 1 + x; }
Exact one_plus(Exact z) { return {1 + z.real(), z.imag()}; }
template <class T>
T asin_slope(T x) {
  return kOne / (std::sqrt(one_plus(-x)) * std::sqrt(one_plus(x)));
}
template <class T>
T atanh_slope(T x) {
  return kOne / (one_plus(-x) * one_plus(x));
}
template <class T>
T inverse_square(T x) {
  return kOne / x / x;
}
Exact times_i(Exact z) { return {-z.imag(), z.real()}; }

Real digamma(Real x) {
  if (x <= 0 && x == std::floor(x)) return kNan;
  return x < 0 && x > -0.25L ? boost::math::digamma(x + 1) - (1 / x) : boost::math::digamma(x);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and expressions in x
#define REAL(expression) []([[maybe_unused]] Real x) -> Real { return expression; }
#define BOTH(expression) REAL(expression), [](Exact x) -> Exact { return expression; }
#define ROW(op) UnaryOp::op, #op
#define PULL(slope, gradient) \
  {REAL(slope),               \
   []([[maybe_unused]] Exact g, [[maybe_unused]] Exact x) -> Exact { return gradient; }}
#define SLOPE(slope) PULL(slope, g* std::conj(Exact(slope)))
#define STANDARD(op, slope) {ROW(op), floating, 4, BOTH(std::op(x)), SLOPE(slope)}
// NOLINTEND(bugprone-macro-parentheses)

Real ulp_at(Real x, DType dtype) {
  const Format format = format_of(dtype);
  const int exponent = std::min(std::ilogb(x), format.max_exponent) + 1;
  return std::ldexp(kOne,
                    std::clamp(exponent, format.min_exponent, format.max_exponent) - format.digits);
}

/// The distance between two numbers, where infinity stands just past the largest finite one.
Real gap(Real got, Real want, DType dtype) {
  if (std::isnan(got) || std::isnan(want)) return std::isnan(got) && std::isnan(want) ? 0 : kInf;
  const Real top = std::ldexp(kOne, format_of(dtype).max_exponent);
  return std::abs(std::clamp(got, -top, top) - std::clamp(want, -top, top));
}

bool is_finite(Exact z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); }

/// The error as a share of the bound.
Real real_error(const UnaryRow& row, Real x, Real got, Real want, DType dtype) {
  if (is_whole(dtype)) return got == want ? 0 : kInf;
  if (x == 0 && want == 0 && std::signbit(got) != std::signbit(want)) return kInf;
  // A float16 is a float32 result rounded once more.
  const double bound = dtype == DType::float16 ? 0.501 : row.ulps;
  return gap(got, want, dtype) / ulp_at(want, dtype) / bound;
}

Real complex_error(Exact got, Exact want, DType dtype) {
  const Real modulus = std::abs(want);
  const Real allowed =
      (8 * epsilon_of(dtype) * (std::isfinite(modulus) ? modulus : 0)) + ulp_at(0, dtype);
  return std::hypot(gap(got.real(), want.real(), dtype), gap(got.imag(), want.imag(), dtype)) /
         allowed;
}

/// The error in ULP, or for a complex number in epsilons of its modulus; 0 if there is no bound.
Real gradient_error_of(const UnaryRow& row, DType dtype, Exact x, Exact g, Exact got, Real margin) {
  const bool is_real = !is_complex(dtype);
  if (!is_finite(x) || (is_real && std::isnan(row.on_real(x.real())))) return 0;
  const Exact want =
      is_real ? g.real() * row.derivative.on_real(x.real()) : row.derivative.on_complex(g, x);
  const Format format = format_of(dtype);
  // The two parts of the cotangent can cancel in the gradient of the complex sign.
  const Real size = row.op == UnaryOp::sign && !is_real ? std::abs(g / x) : std::abs(want);
  if (size == 0) return got == Exact() ? 0 : kInf;
  const bool is_bounded = size >= std::ldexp(margin, format.min_exponent - 1) &&
                          size * margin < std::ldexp(kOne, format.max_exponent);
  if (!is_bounded) return 0;
  return std::hypot(gap(got.real(), want.real(), dtype), gap(got.imag(), want.imag(), dtype)) /
         (is_real ? ulp_at(size, dtype) : epsilon_of(dtype) * size);
}

/// The position with the greatest error, and that error.
std::pair<std::size_t, Real> worst_of(std::size_t count,
                                      const std::function<Real(std::size_t)>& error_at) {
  std::pair<std::size_t, Real> worst{0, 0};
  for (std::size_t i = 0; i < count; ++i) {
    const Real error = error_at(i);
    if (!(error <= worst.second)) worst = {i, std::isnan(error) ? kInf : error};
  }
  return worst;
}

Real error_of(const UnaryRow& row, DType dtype, Exact x, Exact got) {
  const DType result = row.result(dtype);
  if (!is_complex(dtype)) {
    return real_error(row, x.real(), got.real(), row.on_real(x.real()), result);
  }
  const Exact want = row.on_complex(x);
  if (is_complex(result)) {
    return is_finite(x) && is_finite(want) ? complex_error(got, want, result) : 0;
  }
  UnaryRow inexact = row;
  inexact.ulps = 4;
  return real_error(inexact, 1, got.real(), want.real(), result);
}

}  // namespace

std::span<const UnaryRow> unary_rows() {
  using enum Gives;
  static const std::vector<UnaryRow> rows{
      {ROW(neg), same, 0.5, BOTH(-x), SLOPE(-1), OnBool::refused},
      {ROW(abs), real_part, 0.5, BOTH(std::abs(x)), PULL(real_sign(x), g * complex_sign(x))},
      {ROW(sign), same, 0.5, real_sign, complex_sign,
       PULL(0, times_i(x) * std::imag(g / x) / std::abs(x)), OnBool::refused},
      {ROW(square), same, 0.5, BOTH(x * x), SLOPE(x + x), OnBool::as_int32},
      {ROW(sqrt), floating, 0.5, BOTH(std::sqrt(x)), SLOPE(0.5L / std::sqrt(x))},
      {ROW(rsqrt), floating, 1.5, BOTH(kOne / std::sqrt(x)), SLOPE(-0.5L / (x * std::sqrt(x)))},
      {ROW(reciprocal), floating, 0.5, BOTH(kOne / x), SLOPE(-inverse_square(x))},
      STANDARD(exp, std::exp(x)),
      {ROW(expm1), floating, 4, REAL(std::expm1(x)), complex_expm1, SLOPE(std::exp(x))},
      STANDARD(log, kOne / x),
      {ROW(log1p), floating, 4, REAL(std::log1p(x)), complex_log1p, SLOPE(kOne / one_plus(x))},
      STANDARD(sin, std::cos(x)),
      STANDARD(cos, -std::sin(x)),
      STANDARD(tan, inverse_square(std::cos(x))),
      STANDARD(asin, asin_slope(x)),
      STANDARD(acos, -asin_slope(x)),
      {ROW(atan), floating, 4, BOTH(std::atan(x)),
       PULL(1 / (1 + (x * x)), g * std::conj(atanh_slope(times_i(x))))},
      STANDARD(sinh, std::cosh(x)),
      STANDARD(cosh, std::sinh(x)),
      STANDARD(tanh, inverse_square(std::cosh(x))),
      {ROW(asinh), floating, 4, BOTH(std::asinh(x)),
       PULL(1 / std::hypot(kOne, x), g * std::conj(asin_slope(times_i(x))))},
      STANDARD(acosh, kOne / (std::sqrt(-one_plus(-x)) * std::sqrt(one_plus(x)))),
      STANDARD(atanh, atanh_slope(x)),
      {ROW(erf),
       floating,
       4,
       REAL(std::erf(x)),
       nullptr,
       {REAL(2 * std::numbers::inv_sqrtpi_v<Real> * std::exp(-x * x)), nullptr}},
      {ROW(sigmoid), floating, 4, REAL(1 / (1 + std::exp(-x))), complex_sigmoid,
       SLOPE(inverse_square(2.0L * std::cosh(x / 2.0L)))},
      {ROW(relu), same, 0.5, REAL(x <= 0 ? 0 : x), nullptr, {REAL(x > 0), nullptr}},
      {ROW(floor), same, 0.5, REAL(std::floor(x)), nullptr, SLOPE(0)},
      {ROW(ceil), same, 0.5, REAL(std::ceil(x)), nullptr, SLOPE(0)},
      {ROW(round), same, 0.5, REAL(std::nearbyint(x)), nullptr, SLOPE(0)},
      {ROW(trunc), same, 0.5, REAL(std::trunc(x)), nullptr, SLOPE(0)},
      {ROW(conj), same, 0.5, REAL(x), [](Exact z) { return std::conj(z); }, PULL(1, std::conj(g)),
       OnBool::as_int32},
      {ROW(real), real_part, 0.5, BOTH(std::real(x)), PULL(1, g)},
      {ROW(imag), real_part, 0.5, BOTH(std::imag(x)), PULL(0, times_i(g))},
      {ROW(angle), angle, 0.5, BOTH(std::atan2(std::imag(x), std::real(x))),
       PULL(0, g * times_i(x) / std::norm(x))},
      {ROW(isnan), boolean, 0, BOTH(std::isnan(std::real(x)) || std::isnan(std::imag(x)))},
      {ROW(isinf), boolean, 0, BOTH(std::isinf(std::real(x)) || std::isinf(std::imag(x)))},
      {ROW(isfinite), boolean, 0, BOTH(is_finite(x))},
      {ROW(logical_not), boolean, 0, BOTH(x == Real{0})},
      {ROW(log2), floating, 4, BOTH(std::log(x) / std::log(2.0L)),
       SLOPE(kOne / x / std::log(2.0L))},
      STANDARD(log10, kOne / x / std::log(10.0L)),
      {ROW(cbrt),
       floating,
       1,
       REAL(std::cbrt(x)),
       nullptr,
       {REAL(inverse_square(std::cbrt(x)) / 3), nullptr}},
      {ROW(softplus),
       floating,
       4,
       REAL(x > 99 ? x : std::log1p(std::exp(x))),
       nullptr,
       {REAL(1 / (1 + std::exp(-x))), nullptr}},
      {ROW(erfc),
       floating,
       4,
       REAL(std::erfc(x)),
       nullptr,
       {REAL(-2 * std::numbers::inv_sqrtpi_v<Real> * std::exp(-x * x)), nullptr}},
      {ROW(lgamma), floating, 4, REAL(std::lgamma(x)), nullptr, {digamma, nullptr}},
  };
  return rows;
}

bool UnaryRow::accepts(DType dtype) const {
  return is_complex(dtype) ? on_complex != nullptr
                           : dtype != DType::boolean || on_bool != OnBool::refused;
}

DType UnaryRow::result(DType dtype) const {
  if (gives == Gives::boolean) return DType::boolean;
  if (is_whole(dtype) && (gives == Gives::floating || gives == Gives::angle)) return DType::float64;
  if (is_complex(dtype) && (gives == Gives::real_part || gives == Gives::angle)) {
    return dtype == DType::complex64 ? DType::float32 : DType::float64;
  }
  return dtype == DType::boolean && on_bool == OnBool::as_int32 ? DType::int32 : dtype;
}

Check within_bound(const UnaryRow& row, const Tensor& input, const Tensor& got) {
  if (got.dtype() != row.result(input.dtype()) || got.shape() != input.shape()) {
    return failure(row.name, " of ", input.dtype(), input.shape(), " gave ", got.dtype(),
                   got.shape());
  }
  const std::vector<Exact> x = exact_values(input);
  const std::vector<Exact> y = exact_values(got);
  const auto [at, worst] =
      worst_of(x.size(), [&](std::size_t i) { return error_of(row, input.dtype(), x[i], y[i]); });
  if (worst <= 1) return true;
  return failure(row.name, " of ", input.dtype(), ' ', x[at], " is ", y[at], ", at ", worst,
                 " times its bound");
}

Check gradient_within_bound(const UnaryRow& row, const Tensor& input, const Tensor& cotangent,
                            const Tensor& got, double margin) {
  const std::vector<Exact> x = exact_values(input);
  const std::vector<Exact> g = exact_values(cotangent);
  const std::vector<Exact> y = exact_values(got);
  const auto [at, worst] = worst_of(x.size(), [&](std::size_t i) {
    return gradient_error_of(row, input.dtype(), x[i], g[i], y[i], margin);
  });
  if (worst <= 16) return true;
  return failure("the gradient of ", row.name, " at ", input.dtype(), ' ', x[at], " along ", g[at],
                 " is ", y[at], ", off by ", worst, " ULP");
}

Tensor hard_inputs(DType dtype, Index count) {
  Rng rng(7);
  if (is_whole(dtype)) return random_values(rng, {count}, dtype);
  const Format format = format_of(dtype);
  const auto uniform = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(rng);
  };
  const auto either_sign = [&](Real x) { return below(rng, 2) == 0 ? x : -x; };
  const auto power = [&](double low, double high) {
    return either_sign(std::exp2l(uniform(low, high)));
  };
  const auto anywhere = [&] {
    return power(format.min_exponent - format.digits, format.max_exponent);
  };
  const auto tiny = [&] { return power(-format.digits, 0); };
  const auto near_quarter_turn = [&] {
    return std::round(power(0, 34)) * std::numbers::pi_v<Real> / 2;
  };
  const double overflow = format.max_exponent * std::numbers::ln2;

  std::vector<Exact> values;
  const Real largest = std::ldexp(1 - std::ldexp(kOne, -format.digits), format.max_exponent);
  const std::vector<Real> special{0,    1,   0.5, 2.5, 4, 9, 1000, largest, ulp_at(0, dtype),
                                  kInf, kNan};
  for (const Real re : special) {
    for (const Real im : special) {
      values.insert(values.end(), {{re, im}, {-re, im}, {re, -im}, {-re, -im}});
    }
  }
  for (Index i = 0; i < count; ++i) {
    values.emplace_back(uniform(-1, 1), uniform(-1, 1));
    values.emplace_back(uniform(-7, 7), uniform(-7, 7));
    values.emplace_back(uniform(-1.2, 1.2) * overflow, uniform(-100, 100));
    values.emplace_back(anywhere(), anywhere());
    values.emplace_back(power(-30, 30), power(-30, 30));
    values.emplace_back(either_sign(1 + tiny()), tiny());
    values.push_back(is_complex(dtype) ? Exact(tiny(), near_quarter_turn()) : near_quarter_turn());
  }
  return tensor_of(values, {values.size()}, dtype);
}

}  // namespace sparsor::test
