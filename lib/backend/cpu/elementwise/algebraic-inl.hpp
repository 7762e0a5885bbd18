// The unary ops that need no series: signs, parts, roots, rounding and tests.
// Real results are correctly rounded, except rsqrt (1.5 ULP) and angle and abs of complex numbers
// (4 ULP). Complex results are within 8 epsilon of their modulus.
#if defined(SPARSOR_ALGEBRAIC_OPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSOR_ALGEBRAIC_OPS_INL
#undef SPARSOR_ALGEBRAIC_OPS_INL
#else
#define SPARSOR_ALGEBRAIC_OPS_INL
#endif

#include "backend/cpu/elementwise/complex_math-inl.hpp"
#include "ops/traits.hpp"
#include "backend/cpu/elementwise/real_math-inl.hpp"
#include "ops/complex_math.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {

// clang-format off

struct Neg : Exact<"neg"> {
  template <Integer T> static T scalar(T x) { return static_cast<T>(0 - wrapping(x)); }
  template <Inexact T> static T scalar(T x) { return -x; }
  template <RealVector V> static V vector(V x) { return hn::Neg(x); }
  template <class V> static Split<V> vector(Split<V> z) { return {hn::Neg(z.re), hn::Neg(z.im)}; }
};

struct Abs : Exact<"abs"> {
  template <std::same_as<bool> T> static T scalar(T x) { return x; }
  template <Integer T> static T scalar(T x) { return x < 0 ? Neg::scalar(x) : x; }
  template <Inexact T> static RealOf<T> scalar(T x) { return std::abs(x); }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate_or_origin(z); }
  template <class V> static V vector(Split<V> z) { return hn::Sqrt(squared_modulus(z)); }
};

struct Sign : Exact<"sign"> {
  template <Integer T> static T scalar(T x) { return (x > 0 ? 1 : 0) - (x < 0 ? 1 : 0); }
  template <std::floating_point T> static T scalar(T x) {
    if (x == 0) return 0;
    return std::isnan(x) ? x : std::copysign(T{1}, x);
  }
  template <ComplexNumber T> static T scalar(T z) { return complex_sign(z); }
  template <RealVector V> static V vector(V x) {
    const V unit = hn::IfThenElse(x == x, hn::CopySignToAbs(splat<V>(1), x), x);
    return hn::IfThenZeroElse(x == splat<V>(0), unit);
  }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate_or_origin(z); }
  template <class V> static Split<V> vector(Split<V> z) {
    const V modulus = Abs::vector(z);
    return {hn::IfThenZeroElse(is_origin(z), z.re / modulus),
            hn::IfThenZeroElse(is_origin(z), z.im / modulus)};
  }
};

struct Square : Numeric<"square"> {
  template <Integer T> static T scalar(T x) { return static_cast<T>(wrapping(x) * wrapping(x)); }
  template <std::floating_point T> static T scalar(T x) { return x * x; }
  template <ComplexNumber T> static T scalar(T z) { return T(widen(z) * widen(z)); }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate_or_origin(z); }
  template <class V> static Split<V> vector(Split<V> z) { return multiply(z, z); }
};

struct Sqrt : Floating<"sqrt"> {
  template <Inexact T> static T scalar(T x) { return std::sqrt(x); }
  template <RealVector V> static V vector(V x) { return hn::Sqrt(x); }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate_or_origin(z); }
  /// The larger part is sqrt((|re| + |z|) / 2); the other follows from it without cancellation.
  template <class V> static Split<V> vector(Split<V> z) {
    const V square = (hn::Abs(z.re) + Abs::vector(z)) * splat<V>(0.5);
    const RootAndQuotient<V> parts = root_and_quotient(square, hn::Abs(z.im));
    const V larger = hn::IfThenZeroElse(is_origin(z), parts.root);
    const V smaller = hn::IfThenZeroElse(is_origin(z), parts.quotient);
    const auto left = z.re < splat<V>(0);
    return {hn::IfThenElse(left, smaller, larger),
            hn::CopySignToAbs(hn::IfThenElse(left, larger, smaller), z.im)};
  }
};

struct Reciprocal : Floating<"reciprocal"> {
  template <std::floating_point T> static T scalar(T x) { return 1 / x; }
  template <ComplexNumber T> static T scalar(T z) { return complex_divide(T{1}, z); }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate(z); }
  template <class V> static Split<V> vector(Split<V> z) {
    return divide({splat<V>(1), splat<V>(0)}, z);
  }
};

struct Rsqrt : Floating<"rsqrt"> {
  template <Inexact T> static T scalar(T x) { return Reciprocal::scalar(std::sqrt(x)); }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate(z); }
  template <RealVector V> static V vector(V x) { return splat<V>(1) / hn::Sqrt(x); }
  template <class V> static Split<V> vector(Split<V> z) {
    return Reciprocal::vector(Sqrt::vector(z));
  }
};

struct Relu : Exact<"relu"> {
  template <Ordered T> static T scalar(T x) { return x <= T{0} ? T{0} : x; }
};

struct Floor : Exact<"floor"> {
  template <std::integral T> static T scalar(T x) { return x; }
  template <std::floating_point T> static T scalar(T x) { return std::floor(x); }
  template <RealVector V> static V vector(V x) { return hn::Floor(x); }
};

struct Ceil : Exact<"ceil"> {
  template <std::integral T> static T scalar(T x) { return x; }
  template <std::floating_point T> static T scalar(T x) { return std::ceil(x); }
  template <RealVector V> static V vector(V x) { return hn::Ceil(x); }
};

struct Round : Exact<"round"> {
  template <std::integral T> static T scalar(T x) { return x; }
  template <std::floating_point T> static T scalar(T x) { return std::nearbyint(x); }
  template <RealVector V> static V vector(V x) { return hn::Round(x); }
};

struct Trunc : Exact<"trunc"> {
  template <std::integral T> static T scalar(T x) { return x; }
  template <std::floating_point T> static T scalar(T x) { return std::trunc(x); }
  template <RealVector V> static V vector(V x) { return hn::Trunc(x); }
};

struct Conj : Numeric<"conj"> {
  template <Ordered T> static T scalar(T x) { return x; }
  template <ComplexNumber T> static T scalar(T z) { return std::conj(z); }
  template <class V> static Split<V> vector(Split<V> z) { return {z.re, hn::Neg(z.im)}; }
};

struct Real : Exact<"real"> {
  template <Ordered T> static T scalar(T x) { return x; }
  template <ComplexNumber T> static RealOf<T> scalar(T z) { return z.real(); }
  template <class V> static V vector(Split<V> z) { return z.re; }
};

struct Imag : Exact<"imag"> {
  template <Ordered T> static T scalar(T /*x*/) { return 0; }
  template <ComplexNumber T> static RealOf<T> scalar(T z) { return z.imag(); }
  template <class V> static V vector(Split<V> z) { return z.im; }
};

struct Angle : Floating<"angle"> {
  template <Inexact T> static RealOf<T> scalar(T x) { return std::atan2(std::imag(x), std::real(x)); }
  template <RealVector V> static V vector(V x) {
    const auto negative = hn::CopySignToAbs(splat<V>(1), x) < splat<V>(0);
    return hn::IfThenElse(x == x, hn::IfThenElseZero(negative, splat<V>(std::numbers::pi)), x);
  }
  template <class V> static MaskOf<V> covers(Split<V> z) { return has_direction(z.im, z.re); }
  template <class V> static V vector(Split<V> z) { return arctangent(z.im, z.re); }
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

}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
