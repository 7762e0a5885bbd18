// Vector bodies of the binary ops.
#if defined(SPARSOR_BINARY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSOR_BINARY_INL
#undef SPARSOR_BINARY_INL
#else
#define SPARSOR_BINARY_INL
#endif

#include "backend/cpu/elementwise/complex_math-inl.hpp"
#include "backend/cpu/elementwise/loop-inl.hpp"
#include "backend/cpu/elementwise/real_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {

// clang-format off

template <> struct Simd<Mul> {
  template <class V> static Split<V> vector(Split<V> a, Split<V> b) { return multiply(a, b); }
};

template <> struct Simd<Div> {
  template <class V> static MaskOf<V> covers(Split<V> a, Split<V> b) {
    return hn::And(is_moderate_or_origin(a), is_moderate(b));
  }
  template <class V> static Split<V> vector(Split<V> a, Split<V> b) { return divide(a, b); }
};

template <> struct Simd<Atan2> {
  template <RealVector V> static MaskOf<V> covers(V y, V x) { return has_direction(y, x); }
  template <RealVector V> static V vector(V y, V x) { return arctangent(y, x); }
};

template <> struct Simd<MakeComplex> {
  template <RealVector V> static Split<V> vector(V re, V im) { return {re, im}; }
};

// clang-format on

}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
