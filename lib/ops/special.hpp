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

struct Lgamma : Floating<"lgamma"> {
  template <std::floating_point T>
  static T scalar(T x) {
    int sign = 0;  // std::lgamma would write it to a global
    // Below 0 its terms cancel, and the C library's error passes 4 ULP.
    return static_cast<T>(x < 0 && sizeof(T) == sizeof(double) ? lgammal_r(x, &sign)
                                                               : lgamma_r(x, &sign));
  }
};

}  // namespace sparsor::detail::ops
