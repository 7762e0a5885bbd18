// w conj(f(x)), for the derivatives f that can leave the range while the product stays in it, or
// that would cancel if they were composed of other ops. Each is within 16 ULP.
#if defined(SPARSOR_WEIGHTED_OPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSOR_WEIGHTED_OPS_INL
#undef SPARSOR_WEIGHTED_OPS_INL
#else
#define SPARSOR_WEIGHTED_OPS_INL
#endif

#include "backend/cpu/elementwise/binary-inl.hpp"
#include "backend/cpu/elementwise/transcendental-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {

template <class T>
T times_conjugate(T w, T factor) {
  if constexpr (ComplexNumber<T>) factor = std::conj(factor);
  return times(w, factor);
}

template <class V>
HWY_INLINE Split<V> times_conjugate(Split<V> w, Split<V> factor) {
  return multiply(w, Split<V>{factor.re, hn::Neg(factor.im)});
}

/// Inlined, it would be computed on speculation where it is not needed.
template <class F, class T, class... X>
HWY_NOINLINE T weigh_widely(const F& f, T w, X... x) {
  return T(times_conjugate(widen(w), f(widen(x)...)));
}

template <class T>
bool is_in_range(T x) {
  return std::isnormal(std::abs(std::real(x)) + std::abs(std::imag(x)));
}

/// For an f that is accurate in T, and needs the wider type for its range alone.
template <class F, class T, class... X>
T weigh(const F& f, T w, X... x) {
  const T factor = f(x...);
  return is_in_range(factor) ? times_conjugate(w, factor) : weigh_widely(f, w, x...);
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

/// cosh x cos y + i sinh x sin y, or the like for sinh. Neither cancels near its zeros.
template <class Op, class V>
HWY_INLINE Split<V> complex_hyperbolic(Split<V> z) {
  const V e = exp_minus_one(hn::Abs(z.re));
  const V falling = splat<V>(1) / (e + splat<V>(1));
  const V sinh = hn::CopySignToAbs(halved(hn::MulAdd(e, falling, e)), z.re);
  const V cosh = hn::Abs(sinh) + falling;
  const SinCos<V> phase = sin_cos(z.im);
  constexpr bool kIsCosh = std::same_as<Op, Cosh>;
  return {(kIsCosh ? cosh : sinh) * phase.cos, (kIsCosh ? sinh : cosh) * phase.sin};
}

// clang-format off

/// It is given y = exp(x), which serves wherever it is in range.
struct WeightedExp : Floating<"grad"> {
  template <Inexact T> static T scalar(T w, T x, T y) {
    return is_in_range(y) ? times_conjugate(w, y) : weigh_widely([](auto v) { return std::exp(v); }, w, x);
  }
  template <RealVector V> static MaskOf<V> covers(V /*w*/, V x, V /*y*/) { return x < splat<V>(174, 1412); }
  template <RealVector V> static V vector(V w, V x, V y) {
    if (hn::AllTrue(hn::DFromV<V>(), is_normal(y))) return w * y;
    const V root = Exp::vector(halved(x));
    return hn::IfThenElse(is_normal(y), w * y, w * root * root);
  }
  template <class V> static MaskOf<V> covers(Split<V> /*w*/, Split<V> /*z*/, Split<V> y) { return is_moderate(y); }
  template <class V> static Split<V> vector(Split<V> w, Split<V> /*z*/, Split<V> y) { return times_conjugate(w, y); }
};

template <class Op>
struct WeightedHyperbolic : Floating<"grad"> {
  template <Inexact T> static T scalar(T w, T x) { return weigh([](auto v) { return Op::scalar(v); }, w, x); }
  template <RealVector V> static MaskOf<V> covers(V /*w*/, V x) { return Op::covers(x); }
  template <RealVector V> static V vector(V w, V x) { return w * Op::vector(x); }
  template <class V> static MaskOf<V> covers(Split<V> /*w*/, Split<V> z) { return Exp::covers(z); }
  template <class V> static Split<V> vector(Split<V> w, Split<V> z) { return times_conjugate(w, complex_hyperbolic<Op>(z)); }
};

struct WeightedSechSquared : Floating<"grad"> {
  template <Inexact T> static T scalar(T w, T x) {
    return weigh_widely([]<class W>(W v) { return whole_power(W{1} / std::cosh(v), 2); }, w, x);
  }
  /// Where no weight brings the product back into range.
  template <RealVector V> static MaskOf<V> vanishes(V x) { return hn::Abs(x) > splat<V>(100, 750); }
  template <RealVector V> static MaskOf<V> covers(V /*w*/, V x) { return hn::Or(magnitude_below(x, 43, 353), vanishes(x)); }
  template <RealVector V> static V vector(V w, V x) { return w * hn::IfThenZeroElse(vanishes(x), sech_squared(x)); }
  template <class V> static MaskOf<V> covers(Split<V> /*w*/, Split<V> z) {
    return hn::And(magnitude_below(z.re, 40, 340), is_moderate_angle(z.im));
  }
  template <class V> static Split<V> vector(Split<V> w, Split<V> z) {
    const Split<V> cosh = complex_hyperbolic<Cosh>(z);
    const V square = squared_modulus(cosh);
    const Split<V> conjugate_sech{cosh.re / square, cosh.im / square};
    return multiply(multiply(w, conjugate_sech), conjugate_sech);
  }
};

struct WeightedSigmoidSlope : Floating<"grad"> {
  template <Inexact T> static T scalar(T w, T x) { return WeightedSechSquared::scalar(w / RealOf<T>{4}, x / RealOf<T>{2}); }
  template <class V> static auto covers(V w, V x) { return WeightedSechSquared::covers(w, halved(x)); }
  template <class V> static V vector(V w, V x) { return WeightedSechSquared::vector(halved(halved(w)), halved(x)); }
};

struct WeightedAtanSlope : Floating<"grad"> {
  template <std::floating_point T> static T scalar(T w, T x) {
    return weigh_widely([](auto v) { return 1 / (1 + (v * v)); }, w, x);
  }
  /// In factors, 1 + z^2 does not cancel near the poles.
  template <ComplexNumber T> static T scalar(T w, T z) {
    return weigh_widely([]<class W>(W v) { return W{1} / times(v - W{0, 1}, v + W{0, 1}); }, w, z);
  }
  template <RealVector V> static MaskOf<V> covers(V /*w*/, V x) { return magnitude_below(x, 0x1p60, 0x1p500); }
  template <RealVector V> static V vector(V w, V x) { return w / hn::MulAdd(x, x, splat<V>(1)); }
};

struct WeightedErfSlope : Floating<"grad"> {
  static constexpr long double kAtZero = 2 * std::numbers::inv_sqrtpi_v<long double>;
  template <std::floating_point T> static T scalar(T w, T x) {
    return weigh_widely([]<class W>(W v) { return W(kAtZero) * std::exp(-v * v); }, w, x);
  }
  template <RealVector V> static MaskOf<V> covers(V /*w*/, V x) { return x == x; }
  /// What rounding drops from x^2 would cost x^2 ULP, so it is put back.
  template <RealVector V> static V vector(V w, V x) {
    const V a = capped_magnitude(x, 16, 48);
    const V square = a * a;
    const V root = Exp::vector(square * splat<V>(-0.5));
    const V scale = hn::NegMulAdd(hn::MulSub(a, a, square), splat<V>(kAtZero), splat<V>(kAtZero));
    return w * root * (root * scale);
  }
};

// The special cases of these two keep 0^0 and 0^b from giving 0 times infinity.
struct WeightedBaseSlope : Floating<"grad"> {
  template <Inexact T> static T scalar(T w, T a, T b) {
    if (b == T{0}) return times(w, b);
    return weigh([]<class W>(W base, W exponent) { return times(exponent, Pow::scalar(base, exponent - W{1})); }, w, a, b);
  }
};

struct WeightedExponentSlope : Floating<"grad"> {
  template <Inexact T> static T scalar(T w, T a, T b) {
    if (a == T{0} && std::real(b) >= 0) return times(w, a);
    return weigh([](auto base, auto exponent) { return times(Pow::scalar(base, exponent), std::log(base)); }, w, a, b);
  }
};

struct WeightedDivisorSlope : Floating<"grad"> {
  template <Inexact T> static T scalar(T w, T a, T b) {
    return weigh_widely([](auto top, auto bottom) { return -(top / bottom / bottom); }, w, a, b);
  }
  template <RealVector V> static MaskOf<V> covers(V /*w*/, V a, V b) {
    return hn::Or(hn::And(is_normal(a / b), is_normal(a / b / b)), a == splat<V>(0));
  }
  template <RealVector V> static V vector(V w, V a, V b) { return w * hn::Neg(a / b / b); }
  template <class V> static MaskOf<V> covers(Split<V> /*w*/, Split<V> a, Split<V> b) {
    return hn::And(Div::covers(a, b), is_moderate_or_origin(divide(a, b)));
  }
  template <class V> static Split<V> vector(Split<V> w, Split<V> a, Split<V> b) {
    const Split<V> opposite = divide(divide(a, b), b);
    return multiply(w, Split<V>{hn::Neg(opposite.re), opposite.im});
  }
};

// clang-format on

}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
