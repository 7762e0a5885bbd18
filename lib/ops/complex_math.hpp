// Complex functions that the standard library lacks, or computes with cancellation or spurious
// overflow. They work in a wider type, so they are slow and right for every input.
#pragma once

#include <cmath>
#include <complex>
#include <limits>

#include "ops/arithmetic.hpp"

namespace sparsor::detail {

/// A type with the range to square any T, and more digits.
template <class T>
using Wider = std::conditional_t<std::same_as<T, float>, double, long double>;

template <std::floating_point T>
Wider<T> widen(T x) {
  return x;
}

template <class T>
std::complex<Wider<T>> widen(std::complex<T> z) {
  return {z.real(), z.imag()};
}

template <class T>
bool is_finite(std::complex<T> z) {
  return std::isfinite(z.real()) && std::isfinite(z.imag());
}

template <class T>
bool is_infinite(std::complex<T> z) {
  return std::isinf(z.real()) || std::isinf(z.imag());
}

template <class T>
std::complex<T> complex_divide(std::complex<T> a, std::complex<T> b) {
  if (b == T{0}) return {a.real() / T{0}, a.imag() / T{0}};
  return std::complex<T>(widen(a) / widen(b));
}

/// Small whole exponents multiply, so that i^2 is exactly -1.
template <class T>
std::complex<T> complex_pow(std::complex<T> a, std::complex<T> b) {
  constexpr T kNan = std::numeric_limits<T>::quiet_NaN();
  if (b == T{0}) return 1;
  if (a == T{0}) return b.real() > 0 ? std::complex<T>() : std::complex(kNan, kNan);
  if (b.imag() != 0 || b.real() != std::trunc(b.real()) || std::abs(b.real()) > 100) {
    return std::complex<T>(std::exp(widen(b) * std::log(widen(a))));
  }
  const auto base = b.real() < 0 ? Wider<T>{1} / widen(a) : widen(a);
  return std::complex<T>(whole_power(base, static_cast<std::uint64_t>(std::abs(b.real()))));
}

template <class T>
std::complex<T> complex_sign(std::complex<T> z) {
  constexpr T kNan = std::numeric_limits<T>::quiet_NaN();
  if (z == T{0}) return {};
  if (std::isinf(z.real()) && std::isinf(z.imag())) return {kNan, kNan};
  if (std::isinf(z.real())) return {std::copysign(T{1}, z.real()), 0};
  if (std::isinf(z.imag())) return {0, std::copysign(T{1}, z.imag())};
  return std::complex<T>(widen(z) / std::abs(widen(z)));
}

/// exp(z) + one, where `one` is 1 or -1. The half-angle form does not cancel near the zeros.
template <class T>
std::complex<T> exp_plus(std::complex<T> z, int one) {
  if (!is_finite(z) || std::abs(z.real()) > 1) return std::exp(z) + static_cast<T>(one);
  const T half = one > 0 ? std::cos(z.imag() / 2) : std::sin(z.imag() / 2);
  return {(std::expm1(z.real()) * std::cos(z.imag())) + (static_cast<T>(2 * one) * half * half),
          std::exp(z.real()) * std::sin(z.imag())};
}

template <class T>
std::complex<T> complex_sigmoid(std::complex<T> z) {
  const auto w = widen(z);
  if (z.real() < -1) return std::complex<T>(std::exp(w) / exp_plus(w, 1));
  return std::complex<T>(Wider<T>{1} / exp_plus(-w, 1));
}

template <class T>
std::complex<T> complex_log1p(std::complex<T> z) {
  const Wider<T> x = z.real();
  const Wider<T> y = z.imag();
  if (std::hypot(x, y) < 0.5) {
    return std::complex<T>(
        std::complex(std::log1p((x * (2 + x)) + (y * y)) / 2, std::atan2(y, 1 + x)));
  }
  return std::complex<T>(std::log(std::complex(1 + x, y)));
}

}  // namespace sparsor::detail
