// The binary ops. Real + - * / are correctly rounded, atan2 and pow are within 4 ULP, and complex
// results are within 8 epsilon of their modulus.
#pragma once

#include "core/fail.hpp"
#include "ops/complex_math.hpp"

namespace sparsor::detail::ops {

// clang-format off

struct Add : Exact<"add"> {
  template <Computable T> static T scalar(T a, T b) { return plus(a, b); }
};

struct Sub : Exact<"sub"> {
  template <Integer T> static T scalar(T a, T b) { return static_cast<T>(wrapping(a) - wrapping(b)); }
  template <Inexact T> static T scalar(T a, T b) { return a - b; }
};

struct Mul : Exact<"mul"> {
  template <Computable T> static T scalar(T a, T b) { return times(a, b); }
};

struct Div : Floating<"div"> {
  template <std::floating_point T> static T scalar(T a, T b) { return a / b; }
  template <ComplexNumber T> static T scalar(T a, T b) { return complex_divide(a, b); }
};

struct Pow : Numeric<"pow">, RefusesSomeIntegers {
  template <Integer T> static T scalar(T a, T b) {
    if (b < 0) fail<ValueError>(kName, "the integer ", a, " has no integer power ", b, "; use a float");
    return whole_power(a, static_cast<std::uint64_t>(b));
  }
  template <std::floating_point T> static T scalar(T a, T b) { return b == 2 ? a * a : std::pow(a, b); }
  template <ComplexNumber T> static T scalar(T a, T b) { return complex_pow(a, b); }
};

struct FloorDiv : Numeric<"floor_div">, RefusesSomeIntegers {
  template <Integer T> static T scalar(T a, T b) {
    if (b == 0) fail<ValueError>(kName, "integer division of ", a, " by zero");
    if (b == -1) return times(a, b);  // the processor would trap on the least integer
    return (a / b) - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
  }
  /// From the exact remainder, since flooring the rounded quotient can be one too high.
  template <std::floating_point T> static T scalar(T a, T b) {
    if (b == 0) return a / b;
    const T rest = std::fmod(a, b);
    const T quotient = ((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
    return quotient == 0 ? std::copysign(T{0}, a / b) : std::round(quotient);
  }
};

struct Mod : Numeric<"mod">, RefusesSomeIntegers {
  template <Integer T> static T scalar(T a, T b) {
    if (b == 0) fail<ValueError>(kName, "integer division of ", a, " by zero");
    return b == -1 ? 0 : with_sign_of(a % b, b);
  }
  template <std::floating_point T> static T scalar(T a, T b) {
    const T rest = std::fmod(a, b);
    return rest == 0 ? std::copysign(rest, b) : with_sign_of(rest, b);
  }
  template <class T> static T with_sign_of(T rest, T b) {
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
  }
};

struct Maximum : Exact<"maximum"> {
  template <Ordered T> static T scalar(T a, T b) { return greater_of(a, b); }
};

struct Minimum : Exact<"minimum"> {
  template <Ordered T> static T scalar(T a, T b) { return lesser(a, b); }
};

struct Atan2 : Floating<"atan2"> {
  template <std::floating_point T> static T scalar(T y, T x) { return std::atan2(y, x); }
};

struct Equal : Exact<"equal"> {
  template <Computable T> static bool scalar(T a, T b) { return a == b; }
};

struct NotEqual : Exact<"not_equal"> {
  template <Computable T> static bool scalar(T a, T b) { return a != b; }
};

struct Less : Exact<"less"> {
  template <Ordered T> static bool scalar(T a, T b) { return a < b; }
};

struct LessEqual : Exact<"less_equal"> {
  template <Ordered T> static bool scalar(T a, T b) { return a <= b; }
};

struct Greater : Exact<"greater"> {
  template <Ordered T> static bool scalar(T a, T b) { return a > b; }
};

struct GreaterEqual : Exact<"greater_equal"> {
  template <Ordered T> static bool scalar(T a, T b) { return a >= b; }
};

struct LogicalAnd : Logical<"logical_and"> {
  static bool scalar(bool a, bool b) { return times(a, b); }
};

struct LogicalOr : Logical<"logical_or"> {
  static bool scalar(bool a, bool b) { return plus(a, b); }
};

struct Hypot : Floating<"hypot"> {
  template <std::floating_point T> static T scalar(T a, T b) { return std::hypot(a, b); }
};

struct LogAddExp : Floating<"logaddexp"> {
  template <std::floating_point T> static T scalar(T a, T b) {
    return greater_of(a, b) + std::log1p(std::exp(a == b ? 0 : -std::abs(a - b)));
  }
};

struct LogicalXor : Logical<"logical_xor"> {
  static bool scalar(bool a, bool b) { return a != b; }
};

// clang-format on

}  // namespace sparsor::detail::ops
