// Scalar arithmetic with tensor semantics: integers wrap, bool is logical, NaN wins comparisons.
#pragma once

#include "ops/traits.hpp"

namespace sparsor::detail {

template <class T>
constexpr T plus(T a, T b) {
  if constexpr (Integer<T>) {
    return static_cast<T>(wrapping(a) + wrapping(b));
  } else if constexpr (std::integral<T>) {
    return static_cast<T>(a | b);
  } else {
    return a + b;
  }
}

/// Complex products use the plain formula, as NumPy does, without C's recovery of infinities.
template <class T>
constexpr T times(T a, T b) {
  if constexpr (Integer<T>) {
    return static_cast<T>(wrapping(a) * wrapping(b));
  } else if constexpr (std::integral<T>) {
    return static_cast<T>(a & b);
  } else if constexpr (ComplexNumber<T>) {
    return {(a.real() * b.real()) - (a.imag() * b.imag()),
            (a.real() * b.imag()) + (a.imag() * b.real())};
  } else {
    return a * b;
  }
}

template <std::floating_point Real, std::same_as<std::complex<Real>> T>
constexpr T times(Real a, T b) {
  return {a * b.real(), a * b.imag()};
}

/// By repeated squaring.
template <class T>
constexpr T whole_power(T base, std::uint64_t exponent) {
  if (exponent <= 1) return exponent == 0 ? T{1} : base;
  const T even_part = whole_power(times(base, base), exponent / 2);
  return exponent % 2 == 0 ? even_part : times(even_part, base);
}

// Two selections, rather than one with ||, let the compiler vectorise these.
template <Ordered T>
constexpr T lesser(T a, T b) {
  const T least = a < b ? a : b;
  return a != a ? a : least;
}

template <Ordered T>
constexpr T greater_of(T a, T b) {
  const T most = a > b ? a : b;
  return a != a ? a : most;
}

}  // namespace sparsor::detail
