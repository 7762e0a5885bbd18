// Complex arithmetic on vectors. The plain formulas serve where no square leaves the normal range.
#if defined(SPARSOR_COMPLEX_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSOR_COMPLEX_MATH_INL
#undef SPARSOR_COMPLEX_MATH_INL
#else
#define SPARSOR_COMPLEX_MATH_INL
#endif

#include "backend/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {

template <class V>
HWY_INLINE V squared_modulus(Split<V> z) {
  return hn::MulAdd(z.re, z.re, z.im * z.im);
}

/// The lanes whose squared modulus is finite and far enough from underflow to keep every digit.
template <class V>
HWY_INLINE MaskOf<V> is_moderate(Split<V> z) {
  const V square = squared_modulus(z);
  return hn::And(square > splat<V>(0x1p-100, 0x1p-960), square < splat<V>(0x1p120, 0x1p1000));
}

template <class V>
HWY_INLINE MaskOf<V> is_origin(Split<V> z) {
  return hn::Or(z.re, z.im) == splat<V>(0);
}

template <class V>
HWY_INLINE MaskOf<V> is_moderate_or_origin(Split<V> z) {
  return hn::Or(is_moderate(z), is_origin(z));
}

/// Unfused, so that a * b equals b * a and z * conj(z) is real.
template <class V>
HWY_INLINE Split<V> multiply(Split<V> a, Split<V> b) {
  return {(a.re * b.re) - (a.im * b.im), (a.re * b.im) + (a.im * b.re)};
}

/// For moderate operands. z / z is exactly 1.
template <class V>
HWY_INLINE Split<V> divide(Split<V> a, Split<V> b) {
  const Split<V> numerator = multiply(a, Split<V>{b.re, hn::Neg(b.im)});
  const V denominator = (b.re * b.re) + (b.im * b.im);
  return {numerator.re / denominator, numerator.im / denominator};
}

}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
