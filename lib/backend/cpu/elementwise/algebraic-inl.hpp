// Vector bodies of the unary ops that need no series.
#if defined(SPARSOR_ALGEBRAIC_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSOR_ALGEBRAIC_INL
#undef SPARSOR_ALGEBRAIC_INL
#else
#define SPARSOR_ALGEBRAIC_INL
#endif

#include "backend/cpu/elementwise/complex_functions-inl.hpp"
#include "backend/cpu/elementwise/loop-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {

// clang-format off

template <> struct Simd<Neg> {
  template <RealVector V> static V vector(V x) { return hn::Neg(x); }
  template <class V> static Split<V> vector(Split<V> z) { return {hn::Neg(z.re), hn::Neg(z.im)}; }
};

template <> struct Simd<Abs> {
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate_or_origin(z); }
  template <class V> static V vector(Split<V> z) { return hn::Sqrt(squared_modulus(z)); }
};

template <> struct Simd<Sign> {
  template <RealVector V> static V vector(V x) {
    const V unit = hn::IfThenElse(x == x, hn::CopySignToAbs(splat<V>(1), x), x);
    return hn::IfThenZeroElse(x == splat<V>(0), unit);
  }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate_or_origin(z); }
  template <class V> static Split<V> vector(Split<V> z) {
    const V modulus = Simd<Abs>::vector(z);
    return {hn::IfThenZeroElse(is_origin(z), z.re / modulus),
            hn::IfThenZeroElse(is_origin(z), z.im / modulus)};
  }
};

template <> struct Simd<Square> {
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate_or_origin(z); }
  template <class V> static Split<V> vector(Split<V> z) { return multiply(z, z); }
};

template <> struct Simd<Sqrt> {
  template <RealVector V> static V vector(V x) { return hn::Sqrt(x); }
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate_or_origin(z); }
  template <class V> static Split<V> vector(Split<V> z) { return square_root(z); }
};

template <> struct Simd<Reciprocal> {
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate(z); }
  template <class V> static Split<V> vector(Split<V> z) {
    return divide({splat<V>(1), splat<V>(0)}, z);
  }
};

template <> struct Simd<Rsqrt> {
  template <class V> static MaskOf<V> covers(Split<V> z) { return is_moderate(z); }
  template <RealVector V> static V vector(V x) { return splat<V>(1) / hn::Sqrt(x); }
  template <class V> static Split<V> vector(Split<V> z) {
    return Simd<Reciprocal>::vector(Simd<Sqrt>::vector(z));
  }
};

template <> struct Simd<Floor> {
  template <RealVector V> static V vector(V x) { return hn::Floor(x); }
};

template <> struct Simd<Ceil> {
  template <RealVector V> static V vector(V x) { return hn::Ceil(x); }
};

template <> struct Simd<Round> {
  template <RealVector V> static V vector(V x) { return hn::Round(x); }
};

template <> struct Simd<Trunc> {
  template <RealVector V> static V vector(V x) { return hn::Trunc(x); }
};

template <> struct Simd<Conj> {
  template <class V> static Split<V> vector(Split<V> z) { return {z.re, hn::Neg(z.im)}; }
};

template <> struct Simd<Real> {
  template <class V> static V vector(Split<V> z) { return z.re; }
};

template <> struct Simd<Imag> {
  template <class V> static V vector(Split<V> z) { return z.im; }
};

template <> struct Simd<Angle> {
  template <RealVector V> static V vector(V x) {
    const auto negative = hn::CopySignToAbs(splat<V>(1), x) < splat<V>(0);
    return hn::IfThenElse(x == x, hn::IfThenElseZero(negative, splat<V>(std::numbers::pi)), x);
  }
  template <class V> static MaskOf<V> covers(Split<V> z) { return has_direction(z.im, z.re); }
  template <class V> static V vector(Split<V> z) { return arctangent(z.im, z.re); }
};

// clang-format on

}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
