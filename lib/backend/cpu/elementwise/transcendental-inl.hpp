// Vector bodies of the unary ops that rest on exp, log, sin or atan.
#if defined(SPARSOR_TRANSCENDENTAL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSOR_TRANSCENDENTAL_INL
#undef SPARSOR_TRANSCENDENTAL_INL
#else
#define SPARSOR_TRANSCENDENTAL_INL
#endif

#include "backend/cpu/elementwise/complex_math-inl.hpp"
#include "backend/cpu/elementwise/loop-inl.hpp"
#include "backend/cpu/elementwise/real_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {

/// The lanes where exp(x) and exp(-x) are both normal numbers.
template <class V>
HWY_INLINE MaskOf<V> is_moderate_exponent(V x) {
  return magnitude_below(x, 87, 706);
}

template <class V>
HWY_INLINE V nan_where(MaskOf<V> outside_domain, V result) {
  return hn::IfThenElse(outside_domain, splat<V>(Limits<V>::quiet_NaN()), result);
}

/// log(x) for finite x.
template <class V>
HWY_INLINE V logarithm(V x) {
  const V positive = hn::Log(hn::DFromV<V>(), x);
  return nan_where(x < splat<V>(0),
                   hn::IfThenElse(x == splat<V>(0), splat<V>(-Limits<V>::infinity()), positive));
}

// clang-format off

template <> struct Simd<Exp> {
  template <RealVector V> static MaskOf<V> covers(V x) { return x < splat<V>(88, 706); }
  template <RealVector V> static V vector(V x) { return hn::Exp(hn::DFromV<V>(), x); }
  template <class V> static MaskOf<V> covers(Split<V> z) {
    return hn::And(is_moderate_exponent(z.re), is_moderate_angle(z.im));
  }
  template <class V> static Split<V> vector(Split<V> z) {
    const V modulus = vector(z.re);
    const SinCos<V> phase = sin_cos(z.im);
    return {modulus * phase.cos, modulus * phase.sin};
  }
};

template <> struct Simd<Expm1> {
  template <RealVector V> static MaskOf<V> covers(V x) { return x < splat<V>(87, 706); }
  template <RealVector V> static V vector(V x) {
    return hn::CopySign(exp_minus_one(hn::Max(x, splat<V>(-50))), x);
  }
};

template <> struct Simd<Log> {
  template <RealVector V> static MaskOf<V> covers(V x) { return hn::IsFinite(x); }
  template <RealVector V> static V vector(V x) { return logarithm(x); }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate(z); }
  /// Near the unit circle, log|z| needs the digits of |z|^2 - 1 that rounding |z|^2 drops.
  template <class V> static Split<V> vector(Split<V> z) {
    const V one = splat<V>(1);
    const V larger = hn::Max(hn::Abs(z.re), hn::Abs(z.im));
    const V smaller = hn::Min(hn::Abs(z.re), hn::Abs(z.im));
    const V square = squared_modulus(z);
    const V excess = hn::MulAdd(smaller, smaller, hn::MulSub(larger, larger, one));
    const V dropped = hn::IfThenElseZero(magnitude_below(excess, 0.5, 0.5), excess - (square - one));
    const V log_square = hn::Log(hn::DFromV<V>(), square) + (dropped / square);
    return {log_square * splat<V>(0.5), arctangent(z.im, z.re)};
  }
};

template <> struct Simd<Log1p> {
  template <RealVector V> static MaskOf<V> covers(V x) { return hn::IsFinite(x); }
  /// log(1 + x), corrected by what rounding 1 + x dropped.
  template <RealVector V> static V vector(V x) {
    const V sum = x + splat<V>(1);
    const V dropped = hn::IfThenElseZero(sum > splat<V>(0), (x - (sum - splat<V>(1))) / sum);
    return hn::CopySign(logarithm(sum) + dropped, x);
  }
};

template <> struct Simd<Sin> {
  template <RealVector V> static MaskOf<V> covers(V x) { return is_moderate_angle(x); }
  template <RealVector V> static V vector(V x) { return sin_cos(x).sin; }
};

template <> struct Simd<Cos> {
  template <RealVector V> static MaskOf<V> covers(V x) { return is_moderate_angle(x); }
  template <RealVector V> static V vector(V x) { return sin_cos(x).cos; }
};

template <> struct Simd<Tan> {
  template <RealVector V> static MaskOf<V> covers(V x) { return is_moderate_angle(x); }
  template <RealVector V> static V vector(V x) {
    const SinCos<V> parts = sin_cos(x);
    return parts.sin / parts.cos;
  }
};

template <> struct Simd<Asin> {
  template <RealVector V> static V vector(V x) {
    return nan_where(hn::Not(hn::Abs(x) <= splat<V>(1)), hn::Asin(hn::DFromV<V>(), x));
  }
};

template <> struct Simd<Acos> {
  template <RealVector V> static V vector(V x) {
    return nan_where(hn::Not(hn::Abs(x) <= splat<V>(1)), hn::Acos(hn::DFromV<V>(), x));
  }
};

template <> struct Simd<Atan> {
  template <RealVector V> static MaskOf<V> covers(V x) { return hn::IsFinite(x); }
  template <RealVector V> static V vector(V x) { return hn::Atan(hn::DFromV<V>(), x); }
};

template <> struct Simd<Sinh> {
  template <RealVector V> static MaskOf<V> covers(V x) { return is_moderate_exponent(x); }
  template <RealVector V> static V vector(V x) {
    const V e = exp_minus_one(hn::Abs(x));
    return hn::CopySignToAbs((e + (e / (e + splat<V>(1)))) * splat<V>(0.5), x);
  }
};

template <> struct Simd<Cosh> {
  template <RealVector V> static MaskOf<V> covers(V x) { return is_moderate_exponent(x); }
  template <RealVector V> static V vector(V x) {
    const V e = Simd<Exp>::vector(hn::Abs(x));
    return hn::MulAdd(e, splat<V>(0.5), splat<V>(0.5) / e);
  }
};

template <> struct Simd<Tanh> {
  template <RealVector V> static V vector(V x) { return hyperbolic_tangent(x); }
  template <class V> static MaskOf<V> covers(Split<V> z) {
    return hn::And(magnitude_below(z.re, 21, 170), is_moderate_angle(z.im));
  }
  /// (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y), which has no cancellation, with both
  /// sides multiplied by 4 exp(2|x|).
  template <class V> static Split<V> vector(Split<V> z) {
    const V e = exp_minus_one(hn::Abs(z.re + z.re));
    const SinCos<V> phase = sin_cos(z.im);
    const V scaled_cos = hn::MulAdd(e, splat<V>(4), splat<V>(4)) * phase.cos;
    const V denominator = hn::MulAdd(e, e, scaled_cos * phase.cos);
    return {hn::CopySignToAbs(hn::MulAdd(e, e, e + e) / denominator, z.re),
            scaled_cos * phase.sin / denominator};
  }
};

template <> struct Simd<Asinh> {
  template <RealVector V> static MaskOf<V> covers(V x) { return hn::IsFinite(x); }
  template <RealVector V> static V vector(V x) { return hn::Asinh(hn::DFromV<V>(), x); }
};

template <> struct Simd<Acosh> {
  template <RealVector V> static MaskOf<V> covers(V x) { return hn::IsFinite(x); }
  template <RealVector V> static V vector(V x) {
    return nan_where(x < splat<V>(1), hn::Acosh(hn::DFromV<V>(), x));
  }
};

template <> struct Simd<Atanh> {
  template <RealVector V> static MaskOf<V> covers(V x) {
    return hn::And(hn::IsFinite(x), hn::Abs(x) != splat<V>(1));
  }
  template <RealVector V> static V vector(V x) {
    const V a = hn::Abs(x);
    const V doubled = Simd<Log1p>::vector((a + a) / (splat<V>(1) - a));
    return nan_where(a > splat<V>(1), hn::CopySign(doubled * splat<V>(0.5), x));
  }
};

template <> struct Simd<Erf> {
  template <RealVector V> static V vector(V x) { return error_function(x); }
};

template <> struct Simd<Sigmoid> {
  template <RealVector V> static MaskOf<V> covers(V x) { return x == x; }
  template <RealVector V> static V vector(V x) {
    const V e = Simd<Exp>::vector(hn::Neg(hn::Abs(x)));
    return hn::IfThenElse(x < splat<V>(0), e, splat<V>(1)) / (splat<V>(1) + e);
  }
};

// clang-format on

}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
