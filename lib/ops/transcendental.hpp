// The unary ops that rest on exp, log, sin or atan.
// Real results are within 4 ULP, and complex ones within 8 epsilon of their modulus.
#pragma once

#include <numbers>

#include "ops/complex_math.hpp"

namespace sparsor::detail::ops {

// clang-format off

struct Exp : Floating<"exp"> {
  template <std::floating_point T> static T scalar(T x) { return std::exp(x); }
  template <ComplexNumber T> static T scalar(T z) { return T(std::exp(widen(z))); }
};

struct Expm1 : Floating<"expm1"> {
  template <std::floating_point T> static T scalar(T x) { return std::expm1(x); }
  template <ComplexNumber T> static T scalar(T z) { return T(exp_plus(widen(z), -1)); }
};

struct Log : Floating<"log"> {
  template <Inexact T> static T scalar(T x) { return std::log(x); }
};

struct Log1p : Floating<"log1p"> {
  template <std::floating_point T> static T scalar(T x) { return std::log1p(x); }
  template <ComplexNumber T> static T scalar(T z) { return complex_log1p(z); }
};

struct Sin : Floating<"sin"> {
  template <Inexact T> static T scalar(T x) { return std::sin(x); }
};

struct Cos : Floating<"cos"> {
  template <Inexact T> static T scalar(T x) { return std::cos(x); }
};

struct Tan : Floating<"tan"> {
  template <Inexact T> static T scalar(T x) { return std::tan(x); }
};

struct Asin : Floating<"asin"> {
  template <Inexact T> static T scalar(T x) { return std::asin(x); }
};

struct Acos : Floating<"acos"> {
  template <Inexact T> static T scalar(T x) { return std::acos(x); }
};

struct Atan : Floating<"atan"> {
  template <Inexact T> static T scalar(T x) { return std::atan(x); }
};

struct Sinh : Floating<"sinh"> {
  template <Inexact T> static T scalar(T x) { return std::sinh(x); }
};

struct Cosh : Floating<"cosh"> {
  template <Inexact T> static T scalar(T x) { return std::cosh(x); }
};

struct Tanh : Floating<"tanh"> {
  template <Inexact T> static T scalar(T x) { return std::tanh(x); }
};

struct Asinh : Floating<"asinh"> {
  template <Inexact T> static T scalar(T x) { return std::asinh(x); }
};

struct Acosh : Floating<"acosh"> {
  template <Inexact T> static T scalar(T x) { return std::acosh(x); }
};

struct Atanh : Floating<"atanh"> {
  template <Inexact T> static T scalar(T x) { return std::atanh(x); }
};

struct Erf : Floating<"erf"> {
  template <std::floating_point T> static T scalar(T x) { return std::erf(x); }
};

struct Sigmoid : Floating<"sigmoid"> {
  template <std::floating_point T> static T scalar(T x) {
    const T e = std::exp(-std::abs(x));
    return (x < 0 ? e : 1) / (1 + e);
  }
  template <ComplexNumber T> static T scalar(T z) { return complex_sigmoid(z); }
};

struct Log2 : Floating<"log2"> {
  template <std::floating_point T> static T scalar(T x) { return std::log2(x); }
  template <ComplexNumber T> static T scalar(T z) { return std::log(z) * std::numbers::log2e_v<RealOf<T>>; }
};

struct Log10 : Floating<"log10"> {
  template <std::floating_point T> static T scalar(T x) { return std::log10(x); }
  template <ComplexNumber T> static T scalar(T z) { return std::log(z) * std::numbers::log10e_v<RealOf<T>>; }
};

struct Cbrt : Floating<"cbrt"> {
  template <std::floating_point T> static T scalar(T x) { return static_cast<T>(std::cbrt(widen(x))); }
};

struct Softplus : Floating<"softplus"> {
  template <std::floating_point T> static T scalar(T x) { return (x > 0 ? x : 0) + std::log1p(std::exp(-std::abs(x))); }
};

struct Erfc : Floating<"erfc"> {
  template <std::floating_point T> static T scalar(T x) { return static_cast<T>(std::erfc(widen(x))); }
};

// clang-format on

}  // namespace sparsor::detail::ops
