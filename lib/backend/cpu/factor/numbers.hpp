// What the factorisations need of a number, real or complex.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/memory/array.hpp"
#include "ops/arithmetic.hpp"

namespace sparsor::detail {

inline double conjugated(double x) { return x; }
inline std::complex<double> conjugated(std::complex<double> z) { return std::conj(z); }

inline double squared(double x) { return x * x; }
inline double squared(std::complex<double> z) { return squared(z.real()) + squared(z.imag()); }

/// Within a factor of sqrt(2) of the modulus.
inline double largest_part(double x) { return std::abs(x); }
inline double largest_part(std::complex<double> z) {
  return std::max(std::abs(z.real()), std::abs(z.imag()));
}

/// A power of two that brings the largest of these numbers near 1.
template <class T>
double unit_scale(const T* x, Index count) {
  double largest = 0;
  for (Index i = 0; i < count; ++i) largest = std::max(largest, largest_part(x[i]));
  const auto exponent =
      std::clamp<std::uint64_t>(std::bit_cast<std::uint64_t>(largest) >> 52, 1, 2045);
  return std::bit_cast<double>((2046 - exponent) << 52);
}

/// The 2-norm, over the whole range.
template <class T>
double length_of(const T* x, Index count) {
  double total = 0;
  for (Index i = 0; i < count; ++i) total += squared(x[i]);
  if (total > 0x1p-900 && total < 0x1p900) return std::sqrt(total);
  const double scale = unit_scale(x, count);
  total = 0;
  for (Index i = 0; i < count; ++i) total += squared(x[i] * scale);
  return std::sqrt(total) / scale;
}

/// Calls `f` with a zero of the dtype, which is float64 or complex128.
template <class F>
decltype(auto) with_double_type(DType dtype, const F& f) {
  return is_complex(dtype) ? f(std::complex<double>{}) : f(double{});
}

}  // namespace sparsor::detail
