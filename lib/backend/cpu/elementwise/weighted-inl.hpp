// Vector bodies of the weighted ops.
#if defined(SPARSOR_WEIGHTED_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSOR_WEIGHTED_INL
#undef SPARSOR_WEIGHTED_INL
#else
#define SPARSOR_WEIGHTED_INL
#endif

#include "backend/cpu/elementwise/binary-inl.hpp"
#include "backend/cpu/elementwise/transcendental-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {

template <class V>
HWY_INLINE Split<V> times_conjugate(Split<V> w, Split<V> factor) {
  return multiply(w, Split<V>{factor.re, hn::Neg(factor.im)});
}

template <class V>
HWY_INLINE MaskOf<V> is_normal(V x) {
  return hn::And(hn::Abs(x) >= splat<V>(Limits<V>::min()), hn::IsFinite(x));
}

template <RealVector V>
HWY_INLINE V halved(V x) {
  return x * splat<V>(0.5);
}

template <class V>
HWY_INLINE Split<V> halved(Split<V> z) {
  return {halved(z.re), halved(z.im)};
}

// clang-format off

template <> struct Simd<WeightedExp> {
  template <RealVector V> static MaskOf<V> covers(V /*w*/, V x, V /*y*/) { return x < splat<V>(174, 1412); }
  template <RealVector V> static V vector(V w, V x, V y) {
    if (hn::AllTrue(hn::DFromV<V>(), is_normal(y))) return w * y;
    const V root = Simd<Exp>::vector(halved(x));
    return hn::IfThenElse(is_normal(y), w * y, w * root * root);
  }
  template <class V> static MaskOf<V> covers(Split<V> /*w*/, Split<V> /*z*/, Split<V> y) { return is_moderate(y); }
  template <class V> static Split<V> vector(Split<V> w, Split<V> /*z*/, Split<V> y) { return times_conjugate(w, y); }
};

template <class Op> struct Simd<WeightedHyperbolic<Op>> {
  template <RealVector V> static MaskOf<V> covers(V /*w*/, V x) { return Simd<Op>::covers(x); }
  template <RealVector V> static V vector(V w, V x) { return w * Simd<Op>::vector(x); }
  template <class V> static MaskOf<V> covers(Split<V> /*w*/, Split<V> z) { return Simd<Op>::covers(z); }
  template <class V> static Split<V> vector(Split<V> w, Split<V> z) { return times_conjugate(w, Simd<Op>::vector(z)); }
};

template <> struct Simd<WeightedSechSquared> {
  /// Where no weight brings the product back into range.
  template <RealVector V> static MaskOf<V> vanishes(V x) { return hn::Abs(x) > splat<V>(100, 750); }
  template <RealVector V> static MaskOf<V> covers(V /*w*/, V x) { return hn::Or(magnitude_below(x, 43, 353), vanishes(x)); }
  template <RealVector V> static V vector(V w, V x) { return w * hn::IfThenZeroElse(vanishes(x), sech_squared(x)); }
  template <class V> static MaskOf<V> covers(Split<V> /*w*/, Split<V> z) {
    return hn::And(magnitude_below(z.re, 40, 340), is_moderate_angle(z.im));
  }
  template <class V> static Split<V> vector(Split<V> w, Split<V> z) {
    const Split<V> cosh = Simd<Cosh>::vector(z);
    const V square = squared_modulus(cosh);
    const Split<V> conjugate_sech{cosh.re / square, cosh.im / square};
    return multiply(multiply(w, conjugate_sech), conjugate_sech);
  }
};

template <> struct Simd<WeightedSigmoidSlope> {
  template <class V> static auto covers(V w, V x) { return Simd<WeightedSechSquared>::covers(w, halved(x)); }
  template <class V> static V vector(V w, V x) { return Simd<WeightedSechSquared>::vector(halved(halved(w)), halved(x)); }
};

template <> struct Simd<WeightedAtanSlope> {
  template <RealVector V> static MaskOf<V> covers(V /*w*/, V x) { return magnitude_below(x, 0x1p60, 0x1p500); }
  template <RealVector V> static V vector(V w, V x) { return w / hn::MulAdd(x, x, splat<V>(1)); }
};

template <> struct Simd<WeightedErfSlope> {
  template <RealVector V> static MaskOf<V> covers(V /*w*/, V x) { return x == x; }
  /// What rounding drops from x^2 would cost x^2 ULP, so it is put back.
  template <RealVector V> static V vector(V w, V x) {
    const V a = capped_magnitude(x, 16, 48);
    const V square = a * a;
    const V root = Simd<Exp>::vector(square * splat<V>(-0.5));
    const V at_zero = splat<V>(WeightedErfSlope::kAtZero);
    const V scale = hn::NegMulAdd(hn::MulSub(a, a, square), at_zero, at_zero);
    return w * root * (root * scale);
  }
};

template <> struct Simd<WeightedDivisorSlope> {
  template <RealVector V> static MaskOf<V> covers(V /*w*/, V a, V b) {
    return hn::Or(hn::And(is_normal(a / b), is_normal(a / b / b)), a == splat<V>(0));
  }
  template <RealVector V> static V vector(V w, V a, V b) { return w * hn::Neg(a / b / b); }
  template <class V> static MaskOf<V> covers(Split<V> /*w*/, Split<V> a, Split<V> b) {
    return hn::And(Simd<Div>::covers(a, b), is_moderate_or_origin(divide(a, b)));
  }
  template <class V> static Split<V> vector(Split<V> w, Split<V> a, Split<V> b) {
    const Split<V> opposite = divide(divide(a, b), b);
    return multiply(w, Split<V>{hn::Neg(opposite.re), opposite.im});
  }
};

template <> struct Simd<WeightedSigmoid> {
  template <RealVector V> static MaskOf<V> covers(V /*w*/, V x) { return x > splat<V>(-87, -706); }
  template <RealVector V> static V vector(V w, V x) { return w * Simd<Sigmoid>::vector(x); }
};

template <> struct Simd<WeightedPolygamma> {
  template <RealVector V> static MaskOf<V> covers(V /*w*/, V x, V order) { return hn::And(is_moderate_for_gamma(x), order == splat<V>(0)); }
  template <RealVector V> static V vector(V w, V x, V /*order*/) { return w * digamma(x); }
};

// clang-format on

}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
