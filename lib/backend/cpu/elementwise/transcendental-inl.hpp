// Vector bodies of the unary ops that rest on exp, log, sin or atan.
#if defined(SPARSOR_TRANSCENDENTAL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSOR_TRANSCENDENTAL_INL
#undef SPARSOR_TRANSCENDENTAL_INL
#else
#define SPARSOR_TRANSCENDENTAL_INL
#endif

#include "backend/cpu/elementwise/complex_functions-inl.hpp"
#include "backend/cpu/elementwise/gamma-inl.hpp"
#include "backend/cpu/elementwise/loop-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {

// clang-format off

template <> struct Simd<Exp> {
  template <RealVector V> static MaskOf<V> covers(V x) { return x < splat<V>(88, 706); }
  template <RealVector V> static V vector(V x) { return exponential(x); }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate_exponent(z); }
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
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate_exponent(z); }
  template <class V> static Split<V> vector(Split<V> z) {
    const V e = exp_minus_one(z.re);
    const SinCos<V> half = sin_cos(z.im * splat<V>(0.5));
    const V scale = exponential(z.re) * (half.sin + half.sin);
    return {hn::NegMulAdd(scale, half.sin, e), scale * half.cos};
  }
};

template <> struct Simd<Log> {
  template <RealVector V> static MaskOf<V> covers(V x) { return hn::IsFinite(x); }
  template <RealVector V> static V vector(V x) { return logarithm(x); }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate(z); }
  template <class V> static Split<V> vector(Split<V> z) {
    const V larger = hn::Max(hn::Abs(z.re), hn::Abs(z.im));
    const V smaller = hn::Min(hn::Abs(z.re), hn::Abs(z.im));
    return logarithm(z, hn::MulAdd(smaller, smaller, hn::MulSub(larger, larger, splat<V>(1))));
  }
};

template <> struct Simd<Log1p> {
  template <RealVector V> static MaskOf<V> covers(V x) { return hn::IsFinite(x); }
  template <RealVector V> static V vector(V x) { return log_one_plus(x); }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate(Split<V>{z.re + splat<V>(1), z.im}); }
  template <class V> static Split<V> vector(Split<V> z) {
    const V excess = hn::MulAdd(z.re, z.re, hn::MulAdd(z.im, z.im, z.re + z.re));
    return logarithm(Split<V>{z.re + splat<V>(1), z.im}, excess);
  }
};

template <> struct Simd<Sin> {
  template <RealVector V> static MaskOf<V> covers(V x) { return is_moderate_angle(x); }
  template <RealVector V> static V vector(V x) { return sin_cos(x).sin; }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate_exponent(swapped(z)); }
  template <class V> static Split<V> vector(Split<V> z) { return swapped(sinh_cosh(swapped(z)).sin); }
};

template <> struct Simd<Cos> {
  template <RealVector V> static MaskOf<V> covers(V x) { return is_moderate_angle(x); }
  template <RealVector V> static V vector(V x) { return sin_cos(x).cos; }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate_exponent(swapped(z)); }
  template <class V> static Split<V> vector(Split<V> z) { return sinh_cosh(Split<V>{hn::Neg(z.im), z.re}).cos; }
};

template <> struct Simd<Asin> {
  template <RealVector V> static V vector(V x) {
    return nan_where(hn::Not(hn::Abs(x) <= splat<V>(1)), hn::Asin(hn::DFromV<V>(), x));
  }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_clear_of_branch_points(z); }
  template <class V> static Split<V> vector(Split<V> z) { return inverse_sin_cos(z).sin; }
};

template <> struct Simd<Acos> {
  template <RealVector V> static V vector(V x) {
    return nan_where(hn::Not(hn::Abs(x) <= splat<V>(1)), hn::Acos(hn::DFromV<V>(), x));
  }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_clear_of_branch_points(z); }
  template <class V> static Split<V> vector(Split<V> z) { return inverse_sin_cos(z).cos; }
};

template <> struct Simd<Atan> {
  template <RealVector V> static MaskOf<V> covers(V x) { return hn::IsFinite(x); }
  template <RealVector V> static V vector(V x) { return hn::Atan(hn::DFromV<V>(), x); }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_clear_of_branch_points(swapped(z)); }
  template <class V> static Split<V> vector(Split<V> z) { return swapped(inverse_tanh(swapped(z))); }
};

template <> struct Simd<Sinh> {
  template <RealVector V> static MaskOf<V> covers(V x) { return is_moderate_exponent(x); }
  template <RealVector V> static V vector(V x) {
    const V e = exp_minus_one(hn::Abs(x));
    return hn::CopySignToAbs((e + (e / (e + splat<V>(1)))) * splat<V>(0.5), x);
  }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate_exponent(z); }
  template <class V> static Split<V> vector(Split<V> z) { return sinh_cosh(z).sin; }
};

template <> struct Simd<Cosh> {
  template <RealVector V> static MaskOf<V> covers(V x) { return is_moderate_exponent(x); }
  template <RealVector V> static V vector(V x) {
    const V e = Simd<Exp>::vector(hn::Abs(x));
    return hn::MulAdd(e, splat<V>(0.5), splat<V>(0.5) / e);
  }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate_exponent(z); }
  template <class V> static Split<V> vector(Split<V> z) { return sinh_cosh(z).cos; }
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

template <> struct Simd<Tan> {
  template <RealVector V> static MaskOf<V> covers(V x) { return is_moderate_angle(x); }
  template <RealVector V> static V vector(V x) {
    const SinCos<V> parts = sin_cos(x);
    return parts.sin / parts.cos;
  }
  template <class V> static MaskOf<V> covers(Split<V> z) { return Simd<Tanh>::covers(swapped(z)); }
  template <class V> static Split<V> vector(Split<V> z) { return swapped(Simd<Tanh>::vector(swapped(z))); }
};

template <> struct Simd<Asinh> {
  template <RealVector V> static MaskOf<V> covers(V x) { return hn::IsFinite(x); }
  template <RealVector V> static V vector(V x) { return hn::Asinh(hn::DFromV<V>(), x); }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_clear_of_branch_points(swapped(z)); }
  template <class V> static Split<V> vector(Split<V> z) { return swapped(inverse_sin_cos(swapped(z)).sin); }
};

template <> struct Simd<Acosh> {
  template <RealVector V> static MaskOf<V> covers(V x) { return hn::IsFinite(x); }
  template <RealVector V> static V vector(V x) {
    return nan_where(x < splat<V>(1), hn::Acosh(hn::DFromV<V>(), x));
  }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_clear_of_branch_points(z); }
  template <class V> static Split<V> vector(Split<V> z) {
    const Split<V> angle = inverse_sin_cos(z).cos;
    return {hn::Abs(angle.im), hn::CopySign(angle.re, z.im)};
  }
};

template <> struct Simd<Atanh> {
  template <RealVector V> static MaskOf<V> covers(V x) {
    return hn::And(hn::IsFinite(x), hn::Abs(x) != splat<V>(1));
  }
  template <RealVector V> static V vector(V x) {
    const V a = hn::Abs(x);
    const V doubled = log_one_plus((a + a) / (splat<V>(1) - a));
    return nan_where(a > splat<V>(1), hn::CopySign(doubled * splat<V>(0.5), x));
  }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_clear_of_branch_points(z); }
  template <class V> static Split<V> vector(Split<V> z) { return inverse_tanh(z); }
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
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate_exponent(z); }
  template <class V> static Split<V> vector(Split<V> z) {
    // exp(z) / (1 + exp(z)) on the left, and 1 / (1 + exp(-z)) on the right. Near a pole, only half
    // angles keep the sum from cancelling.
    const auto left = z.re < splat<V>(0);
    const V e = exponential(hn::Neg(hn::Abs(z.re)));
    const V rest = hn::Neg(exp_minus_one(hn::Neg(hn::Abs(z.re))));
    const SinCos<V> half = sin_cos(z.im * splat<V>(0.5));
    const V across = (e + e) * half.cos * half.cos;
    const V denominator = hn::MulAdd(rest, rest, across + across);
    const V re = hn::IfThenElse(left, hn::NegMulAdd(e, rest, across), rest + across);
    return {re / denominator, (e + e) * half.sin * half.cos / denominator};
  }
};

template <> struct Simd<Log2> : Simd<Log> {
  template <RealVector V> static V vector(V x) {
    const auto [k, f] = near_one(x);
    return with_log_domain(x, hn::MulAdd(logarithm_near_one(f), splat<V>(std::numbers::log2e), k));
  }
  template <class V> static Split<V> vector(Split<V> z) {
    const Split<V> natural = Simd<Log>::vector(z);
    return {natural.re * splat<V>(std::numbers::log2e), natural.im * splat<V>(std::numbers::log2e)};
  }
};

template <> struct Simd<Log10> : Simd<Log> {
  /// With log10(2) in two pieces, which keeps the powers of ten exact.
  template <RealVector V> static V vector(V x) {
    const auto [k, f] = near_one(x);
    const V low = k * splat<V>(0x1.3509f79fef312p-18, 0x1.f79fef311f12bp-34);
    const V rest = hn::MulAdd(logarithm_near_one(f), splat<V>(std::numbers::log10e), low);
    return with_log_domain(x, hn::MulAdd(k, splat<V>(0x1.344p-2, 0x1.34413508p-2), rest));
  }
  template <class V> static Split<V> vector(Split<V> z) {
    const Split<V> natural = Simd<Log>::vector(z);
    return {natural.re * splat<V>(std::numbers::log10e), natural.im * splat<V>(std::numbers::log10e)};
  }
};

template <> struct Simd<Cbrt> {
  template <RealVector V> static MaskOf<V> covers(V x) {
    return hn::Or(x == splat<V>(0), hn::AndNot(magnitude_below(x, 0x1p-90, 0x1p-900), hn::IsFinite(x)));
  }
  /// An estimate, and one step of Newton's by the exact remainder, which keeps exact roots exact.
  template <RealVector V> static V vector(V x) {
    const V root = exponential(positive_logarithm(hn::Abs(x)) * splat<V>(1.0 / 3));
    const V square = root * root;
    const V rest = hn::NegMulAdd(hn::MulSub(root, root, square), root, hn::NegMulAdd(square, root, hn::Abs(x)));
    return hn::IfThenElse(x == splat<V>(0), x, hn::CopySignToAbs(root + (rest / (splat<V>(3) * square)), x));
  }
};

template <> struct Simd<Softplus> {
  template <RealVector V> static MaskOf<V> covers(V x) { return x == x; }
  template <RealVector V> static V vector(V x) {
    return hn::Max(x, splat<V>(0)) + log_one_plus(exponential(hn::Neg(hn::Abs(x))));
  }
};

template <> struct Simd<Erfc> {
  template <RealVector V> static V vector(V x) { return complementary_error_function(x); }
};

template <> struct Simd<Lgamma> {
  template <RealVector V> static MaskOf<V> covers(V x) { return is_moderate_for_gamma(x); }
  template <RealVector V> static V vector(V x) { return log_gamma(x); }
};

// clang-format on

}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
