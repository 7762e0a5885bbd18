// Transcendental functions of complex vectors, in forms that do not cancel.
#if defined(SPARSOR_COMPLEX_FUNCTIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSOR_COMPLEX_FUNCTIONS_INL
#undef SPARSOR_COMPLEX_FUNCTIONS_INL
#else
#define SPARSOR_COMPLEX_FUNCTIONS_INL
#endif

#include "backend/cpu/elementwise/complex_math-inl.hpp"
#include "backend/cpu/elementwise/real_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {

/// For an odd f with real values on the real axis, -i f(iz) is swapped(f(swapped(z))).
template <class V>
HWY_INLINE Split<V> swapped(Split<V> z) {
  return {z.im, z.re};
}

/// For moderate z, or 0. The larger part is sqrt((|re| + |z|) / 2), and the other follows from it.
template <class V>
HWY_INLINE Split<V> square_root(Split<V> z) {
  const V square = (hn::Abs(z.re) + hn::Sqrt(squared_modulus(z))) * splat<V>(0.5);
  const RootAndQuotient<V> parts = root_and_quotient(square, hn::Abs(z.im));
  const V larger = hn::IfThenZeroElse(is_origin(z), parts.root);
  const V smaller = hn::IfThenZeroElse(is_origin(z), parts.quotient);
  const auto left = z.re < splat<V>(0);
  return {hn::IfThenElse(left, smaller, larger),
          hn::CopySignToAbs(hn::IfThenElse(left, larger, smaller), z.im)};
}

/// The lanes where exp(z) and exp(-z) are both normal, and the angle can be reduced.
template <class V>
HWY_INLINE MaskOf<V> is_moderate_exponent(Split<V> z) {
  return hn::And(is_moderate_exponent(z.re), is_moderate_angle(z.im));
}

template <class V>
HWY_INLINE SinCos<Split<V>> sinh_cosh(Split<V> z) {
  const V e = exp_minus_one(hn::Abs(z.re));
  const V share = e / (e + splat<V>(1));
  const V sinh = hn::CopySignToAbs((e + share) * splat<V>(0.5), z.re);
  const V cosh = hn::MulAdd(e * splat<V>(0.5), share, splat<V>(1));
  const SinCos<V> phase = sin_cos(z.im);
  return {{sinh * phase.cos, cosh * phase.sin}, {cosh * phase.cos, sinh * phase.sin}};
}

/// log(z) for moderate z. Near the unit circle it needs `excess`, which is |z|^2 - 1 with the
/// digits that rounding |z|^2 drops.
template <class V>
HWY_INLINE Split<V> logarithm(Split<V> z, V excess) {
  const V square = squared_modulus(z);
  const V dropped =
      hn::IfThenElseZero(magnitude_below(excess, 0.5, 0.5), excess - (square - splat<V>(1)));
  return {(positive_logarithm(square) + (dropped / square)) * splat<V>(0.5),
          arctangent(z.im, z.re)};
}

/// The lanes where no square of z, or of its distance from 1 or -1, leaves the range.
template <class V>
HWY_INLINE MaskOf<V> is_clear_of_branch_points(Split<V> z) {
  return hn::And(is_moderate_or_origin(z),
                 is_moderate(Split<V>{splat<V>(1) - hn::Abs(z.re), z.im}));
}

template <class V>
HWY_INLINE Split<V> inverse_tanh(Split<V> z) {
  const V x = hn::Abs(z.re);
  const Split<V> gap{splat<V>(1) - x, z.im};
  const V across = hn::NegMulAdd(z.im, z.im, gap.re * (splat<V>(1) + x));
  return {hn::CopySign(log_one_plus(splat<V>(4) * x / squared_modulus(gap)) * splat<V>(0.25), z.re),
          arctangent(z.im + z.im, across) * splat<V>(0.5)};
}

/// asin(z) and acos(z) by Kahan's method, from the roots of 1 - z and 1 + z in the first quadrant.
template <class V>
HWY_INLINE SinCos<Split<V>> inverse_sin_cos(Split<V> z) {
  const V x = hn::Abs(z.re);
  const auto [a, b] = square_root(Split<V>{splat<V>(1) - x, hn::Abs(z.im)});
  const auto [c, d] = square_root(Split<V>{splat<V>(1) + x, hn::Abs(z.im)});
  const V height = hn::CopySign(hn::Asinh(hn::DFromV<V>(), hn::MulAdd(a, d, b * c)), z.im);
  const auto left = z.re < splat<V>(0);
  const V half_angle = arctangent(hn::IfThenElse(left, c, a), hn::IfThenElse(left, a, c));
  return {{arctangent(z.re, hn::MulAdd(a, c, b * d)), height},
          {half_angle + half_angle, hn::Neg(height)}};
}

}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
