// Vector bodies of the binary ops.
#if defined(SPARSOR_BINARY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSOR_BINARY_INL
#undef SPARSOR_BINARY_INL
#else
#define SPARSOR_BINARY_INL
#endif

#include "backend/cpu/elementwise/complex_math-inl.hpp"
#include "backend/cpu/elementwise/loop-inl.hpp"
#include "backend/cpu/elementwise/power-inl.hpp"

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

template <> struct Simd<Pow> {
  template <RealVector V> static MaskOf<V> covers(V a, V b) { return hn::And(hn::IsFinite(a), hn::IsFinite(b)); }
  template <RealVector V> static V vector(V a, V b) { return power(a, b); }
  template <Integer T> static bool is_easy(T /*a*/, T b) { return wrapping(b) < 4; }
  template <Integer T> static T easy(T a, T b) { return times<T>((b & 1) != 0 ? a : 1, (b & 2) != 0 ? times(a, a) : 1); }
};

template <> struct Simd<FloorDiv> {
  template <RealVector V> static MaskOf<V> covers(V a, V b) {
    return hn::And(hn::IsFinite(b), hn::Abs(a) * splat<V>(0x1p-21, 0x1p-50) < hn::Abs(b));
  }
  /// The rounded quotient's floor can be one too high, which the exact remainder's sign shows.
  template <RealVector V> static V vector(V a, V b) {
    const V quotient = hn::Floor(a / b);
    const V rest = hn::Xor(hn::NegMulAdd(quotient, b, a), hn::And(b, hn::SignBit(hn::DFromV<V>())));
    return hn::IfThenElse(rest < splat<V>(0), quotient - splat<V>(1), quotient);
  }
  /// A double's quotient cannot round up to a whole number while both are below 2^52.
  template <Integer T> static bool is_easy(T a, T b) {
    constexpr std::uint64_t kBound = std::uint64_t{1} << 52;
    return times(((wrapping<Index>(a) + kBound) | (wrapping<Index>(b) + kBound)) < 2 * kBound, b != 0);
  }
  template <Integer T> static T easy(T a, T b) {
    const double quotient = std::floor(static_cast<double>(a) / static_cast<double>(b));
    return static_cast<T>(static_cast<Index>(quotient));
  }
};

template <> struct Simd<Mod> : Simd<FloorDiv> {
  template <RealVector V> static V vector(V a, V b) {
    return hn::CopySign(hn::NegMulAdd(Simd<FloorDiv>::vector(a, b), b, a), b);
  }
  template <Integer T> static T easy(T a, T b) { return Sub::scalar(a, times(Simd<FloorDiv>::easy(a, b), b)); }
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
