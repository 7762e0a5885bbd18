// Vector bodies of the binary and internal ops.
#if defined(SPARSOR_BINARY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSOR_BINARY_INL
#undef SPARSOR_BINARY_INL
#else
#define SPARSOR_BINARY_INL
#endif

#include "backend/cpu/elementwise/complex_power-inl.hpp"
#include "backend/cpu/elementwise/loop-inl.hpp"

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
  template <class V> static MaskOf<V> covers(Split<V> a, Split<V> b) { return is_moderate_power(a, b); }
  template <class V> static V vector(V a, V b) { return power(a, b); }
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

template <> struct Simd<Hypot> {
  template <RealVector V> static MaskOf<V> covers(V a, V b) { return is_moderate_or_origin(Split<V>{a, b}); }
  template <RealVector V> static V vector(V a, V b) { return hn::Sqrt(squared_modulus(Split<V>{a, b})); }
};

template <> struct Simd<LogAddExp> {
  template <RealVector V> static MaskOf<V> covers(V a, V b) { return hn::Not(hn::IsNaN(a - b)); }
  template <RealVector V> static V vector(V a, V b) { return hn::Max(a, b) + log_one_plus(exponential(hn::Neg(hn::Abs(a - b)))); }
};

template <> struct Simd<MakeComplex> {
  template <RealVector V> static Split<V> vector(V re, V im) { return {re, im}; }
};

template <> struct Simd<Linspace> {
  static bool is_easy(double position, double first, double last, double intervals) {
    const double gap = std::abs(last - first);
    return times(position != intervals, times(gap > 0x1p-900, gap < 0x1p1023));
  }
  static double easy(double position, double first, double last, double intervals) {
    return first + (position * ((last - first) / intervals));
  }
};

template <> struct Simd<BoxMuller> {
  template <RealVector V> static V vector(V radius, V phase, V variance) {
    return hn::Sqrt(splat<V>(-2) * variance * positive_logarithm(splat<V>(1) - radius)) *
           sin_cos(splat<V>(2 * std::numbers::pi) * phase).cos;
  }
};

template <> struct Simd<Normal> {
  static void block(Index count, double* out, const Index* position, const Index* radius, const Index* phase, const double* variance) {
    std::array<double, kBlock> phases;
    for (Index i = 0; i < count; ++i) {
      out[i] = Uniform::scalar(position[i], radius[i], 53);
      phases[i] = Uniform::scalar(position[i], phase[i], 53);
    }
    run<BoxMuller, double, double, double, double>(Writes::cached, count, out, out, phases.data(), variance);
  }
};

// clang-format on

}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
