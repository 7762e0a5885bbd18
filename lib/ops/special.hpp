// The gamma function's logarithm, and its derivatives.
#pragma once

#include <limits>

#include "ops/complex_math.hpp"

namespace sparsor::detail::ops {

/// The sum of (q + k)^-s over k from 0 on, for q > 0. For s = 1, where that diverges, -digamma(q),
/// which obeys the same recurrence. It is Euler and Maclaurin's formula, after q has been raised.
template <std::floating_point T>
T hurwitz_zeta(int s, T q) {
  constexpr std::array kBernoulli{1 / 6.0L,  -1 / 30.0L,     1 / 42.0L, -1 / 30.0L,
                                  5 / 66.0L, -691 / 2730.0L, 7 / 6.0L,  -3617 / 510.0L};
  T head = 0;
  for (const int least = s + (std::numeric_limits<T>::digits / 2) - 17; q < least; q += 1)
    head += whole_power(1 / q, s);
  const T power = whole_power(1 / q, s - 1);
  T tail = 0;
  T factor = s * power / (2 * q * q);
  for (int k = 2; const long double bernoulli : kBernoulli) {
    tail += static_cast<T>(bernoulli) * factor;
    factor *= static_cast<T>((s + k - 1) * (s + k)) / (static_cast<T>((k + 1) * (k + 2)) * q * q);
    k += 2;
  }
  return (s == 1 ? -std::log(q) : power / (s - 1)) + (head + (tail + (power / (2 * q))));
}

/// Derivative n + 1 of lgamma. It is NaN at the negative poles.
template <std::floating_point T>
T polygamma(int n, T x) {
  const int s = n + 1;
  const T sign = s % 2 == 0 ? 1 : -1;
  T scale = sign;
  for (int k = 2; k <= n; ++k) scale *= k;
  if (x >= 0) return scale * hurwitz_zeta(s, x);
  if (!(x < std::ceil(x))) return std::numeric_limits<T>::quiet_NaN();
  const T below_zero = hurwitz_zeta(s, std::ceil(x) - x) - hurwitz_zeta(s, 1 - x);
  return scale * (hurwitz_zeta(s, x - std::floor(x)) + (sign * below_zero));
}

/// 1 / |gamma(x)| for x in (-32, 0). The recurrence leads to [1/2, 3/2], and there it is a Taylor
/// series, whose even and odd halves are summed side by side.
inline long double inverse_gamma_below_zero(double x) {
  constexpr std::array kSeries{1.0L,
                               0.577215664901532860606512L,
                               -0.655878071520253881077020L,
                               -0.042002635034095235529004L,
                               0.166538611382291489501701L,
                               -0.042197734555544336748208L,
                               -0.009621971527876973562115L,
                               0.007218943246663099542395L,
                               -0.001165167591859065112114L,
                               -0.000215241674114950972816L,
                               0.000128050282388116186153L,
                               -0.000020134854780788238656L,
                               -0.000001250493482142670657L,
                               0.000001133027231981695882L,
                               -0.000000205633841697760710L,
                               0.000000006116095104481416L,
                               0.000000005002007644469223L,
                               -0.000000001181274570487020L,
                               0.000000000104342671169110L,
                               0.000000000007782263439905L,
                               -0.000000000003696805618642L,
                               0.000000000000510037028745L};
  const int steps = static_cast<int>(0.5 - x);
  const long double t = x + steps;
  long double even = 0;
  long double odd = 0;
  for (std::size_t k = kSeries.size(); k > 0; k -= 2) {
    even = (even * (t * t)) + kSeries[k - 2];
    odd = (odd * (t * t)) + kSeries[k - 1];
  }
  long double product = 1;
  for (int k = 0; k <= steps; ++k) product *= t - k;
  return std::abs(product * (even + (t * odd)));
}

struct Lgamma : Floating<"lgamma"> {
  template <std::floating_point T>
  static T scalar(T x) {
    int sign = 0;  // std::lgamma would write it to a global
    if (!(x < 0)) return static_cast<T>(lgamma_r(x, &sign));
    // Below 0 terms cancel, and the C library's error passes 4 ULP unless it too works wider.
    if (x > -32 && x < -0x1p-100) {
      const long double inverse = inverse_gamma_below_zero(x);
      const auto high = static_cast<double>(inverse);
      if (high > 0 && std::abs(high - 1) > 0x1p-7)
        return static_cast<T>(-std::log(high) - (static_cast<double>(inverse - high) / high));
    }
    return static_cast<T>(lgammal_r(x, &sign));
  }
};

}  // namespace sparsor::detail::ops
