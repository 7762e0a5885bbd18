// The unary ops that need no series: signs, parts, roots, rounding and tests.
// Real results are correctly rounded, except rsqrt (1.5 ULP) and angle and abs of complex numbers
// (4 ULP). Complex results are within 8 epsilon of their modulus.
#pragma once

#include "ops/complex_math.hpp"

namespace sparsor::detail::ops {

// clang-format off

struct Neg : Exact<"neg"> {
  template <Integer T> static T scalar(T x) { return static_cast<T>(0 - wrapping(x)); }
  template <Inexact T> static T scalar(T x) { return -x; }
};

struct Abs : Exact<"abs"> {
  template <std::same_as<bool> T> static T scalar(T x) { return x; }
  template <Integer T> static T scalar(T x) { return x < 0 ? Neg::scalar(x) : x; }
  template <Inexact T> static RealOf<T> scalar(T x) { return std::abs(x); }
};

struct Sign : Exact<"sign"> {
  template <Integer T> static T scalar(T x) { return (x > 0 ? 1 : 0) - (x < 0 ? 1 : 0); }
  template <std::floating_point T> static T scalar(T x) {
    if (x == 0) return 0;
    return std::isnan(x) ? x : std::copysign(T{1}, x);
  }
  template <ComplexNumber T> static T scalar(T z) { return complex_sign(z); }
};

struct Square : Numeric<"square"> {
  template <Integer T> static T scalar(T x) { return static_cast<T>(wrapping(x) * wrapping(x)); }
  template <std::floating_point T> static T scalar(T x) { return x * x; }
  template <ComplexNumber T> static T scalar(T z) { return T(widen(z) * widen(z)); }
};

struct Sqrt : Floating<"sqrt"> {
  template <Inexact T> static T scalar(T x) { return std::sqrt(x); }
};

struct Reciprocal : Floating<"reciprocal"> {
  template <std::floating_point T> static T scalar(T x) { return 1 / x; }
  template <ComplexNumber T> static T scalar(T z) { return complex_divide(T{1}, z); }
};

struct Rsqrt : Floating<"rsqrt"> {
  template <Inexact T> static T scalar(T x) { return Reciprocal::scalar(std::sqrt(x)); }
};

struct Relu : Exact<"relu"> {
  template <Ordered T> static T scalar(T x) { return x <= T{0} ? T{0} : x; }
};

struct Floor : Exact<"floor"> {
  template <std::integral T> static T scalar(T x) { return x; }
  template <std::floating_point T> static T scalar(T x) { return std::floor(x); }
};

struct Ceil : Exact<"ceil"> {
  template <std::integral T> static T scalar(T x) { return x; }
  template <std::floating_point T> static T scalar(T x) { return std::ceil(x); }
};

struct Round : Exact<"round"> {
  template <std::integral T> static T scalar(T x) { return x; }
  template <std::floating_point T> static T scalar(T x) { return std::nearbyint(x); }
};

struct Trunc : Exact<"trunc"> {
  template <std::integral T> static T scalar(T x) { return x; }
  template <std::floating_point T> static T scalar(T x) { return std::trunc(x); }
};

struct Conj : Numeric<"conj"> {
  template <Ordered T> static T scalar(T x) { return x; }
  template <ComplexNumber T> static T scalar(T z) { return std::conj(z); }
};

struct Real : Exact<"real"> {
  template <Ordered T> static T scalar(T x) { return x; }
  template <ComplexNumber T> static RealOf<T> scalar(T z) { return z.real(); }
};

struct Imag : Exact<"imag"> {
  template <Ordered T> static T scalar(T /*x*/) { return 0; }
  template <ComplexNumber T> static RealOf<T> scalar(T z) { return z.imag(); }
};

struct Angle : Floating<"angle"> {
  template <Inexact T> static RealOf<T> scalar(T x) { return std::atan2(std::imag(x), std::real(x)); }
};

struct IsNan : Exact<"isnan"> {
  template <Ordered T> static bool scalar(T x) { return std::isnan(x); }
  template <ComplexNumber T> static bool scalar(T z) { return std::isunordered(z.real(), z.imag()); }
};

struct IsInf : Exact<"isinf"> {
  template <Ordered T> static bool scalar(T x) {
    return std::abs(static_cast<RealOf<T>>(x)) == std::numeric_limits<RealOf<T>>::infinity();
  }
  template <ComplexNumber T> static bool scalar(T z) { return is_infinite(z); }
};

struct IsFinite : Exact<"isfinite"> {
  template <Ordered T> static bool scalar(T x) {
    return std::abs(static_cast<RealOf<T>>(x)) <= std::numeric_limits<RealOf<T>>::max();
  }
  template <ComplexNumber T> static bool scalar(T z) { return is_finite(z); }
};

struct LogicalNot : Exact<"logical_not"> {
  template <Computable T> static bool scalar(T x) { return x == T{0}; }
};

// clang-format on

}  // namespace sparsor::detail::ops
