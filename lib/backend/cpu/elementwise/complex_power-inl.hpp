// Complex powers on vectors, as exp(b log(a)). The exponential turns an absolute error into a
// relative one, so both parts of the logarithm are carried in doubled precision.
#if defined(SPARSOR_COMPLEX_POWER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSOR_COMPLEX_POWER_INL
#undef SPARSOR_COMPLEX_POWER_INL
#else
#define SPARSOR_COMPLEX_POWER_INL
#endif

#include "backend/cpu/elementwise/complex_math-inl.hpp"
#include "backend/cpu/elementwise/power-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {

template <class V>
HWY_INLINE Doubled<V> doubled(double high, double low) {
  return {splat<V>(high), splat<V>(high - static_cast<hn::TFromV<V>>(high) + low)};
}

template <class V>
HWY_INLINE Doubled<V> exact_product(V a, V b) {
  return {a * b, hn::MulSub(a, b, a * b)};
}

template <class V>
HWY_INLINE Doubled<V> sum(Doubled<V> a, Doubled<V> b) {
  const V high = a.high + b.high;
  const V share = high - a.high;
  return exact_sum(high, ((a.high - (high - share)) + (b.high - share)) + (a.low + b.low));
}

template <class V>
HWY_INLINE Doubled<V> chosen(MaskOf<V> condition, Doubled<V> a, Doubled<V> b) {
  return {hn::IfThenElse(condition, a.high, b.high), hn::IfThenElse(condition, a.low, b.low)};
}

/// atan(y / x) for 0 <= y <= x: that of the nearest quarter c, plus that of (y - cx) / (x + cy).
template <class V>
HWY_INLINE Doubled<V> doubled_arctangent(V y, V x) {
  constexpr std::array kSeries{-1.0 / 3, 1.0 / 5,   -1.0 / 7, 1.0 / 9,  -1.0 / 11,
                               1.0 / 13, -1.0 / 15, 1.0 / 17, -1.0 / 19};
  const V c = nearest_multiple(y / x, 4).whole * splat<V>(0.25);
  Doubled<V> known = doubled<V>(0, 0);
  known =
      chosen(c == splat<V>(0.25), doubled<V>(0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57), known);
  known =
      chosen(c == splat<V>(0.5), doubled<V>(0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56), known);
  known =
      chosen(c == splat<V>(0.75), doubled<V>(0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56), known);
  known = chosen(c == splat<V>(1), doubled<V>(0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55), known);
  const Doubled<V> above = sum({y, splat<V>(0)}, exact_product(hn::Neg(c), x));
  const Doubled<V> below = sum({x, splat<V>(0)}, exact_product(c, y));
  const V inverse = splat<V>(1) / below.high;
  const V u = above.high * inverse;
  const V u_low =
      hn::NegMulAdd(u, below.low, hn::NegMulAdd(u, below.high, above.high) + above.low) * inverse;
  const V rest = hn::MulAdd(u * u, hn::MulSub(u, polynomial(u * u, kSeries), u_low), u_low);
  return sum(known, {u, rest});
}

/// The real and imaginary parts of log(z), for moderate z.
template <class V>
HWY_INLINE std::array<Doubled<V>, 2> doubled_logarithm(Split<V> z) {
  const V across = hn::Abs(z.re);
  const V up = hn::Abs(z.im);
  const Doubled<V> square = sum(exact_product(across, across), exact_product(up, up));
  Doubled<V> size = doubled_logarithm(square.high);
  size.low = size.low + (square.low / square.high);
  Doubled<V> angle = doubled_arctangent(hn::Min(across, up), hn::Max(across, up));
  const auto reflect = [&](MaskOf<V> where, double quadrants) {
    const Doubled<V> mirror =
        doubled<V>(quadrants * std::numbers::pi / 2, quadrants * 0x1.1a62633145c07p-54);
    angle = chosen(where, sum(mirror, {hn::Neg(angle.high), hn::Neg(angle.low)}), angle);
  };
  reflect(up > across, 1);
  reflect(z.re < splat<V>(0), 2);
  return {product(size, splat<V>(0.5)), product(angle, hn::CopySignToAbs(splat<V>(1), z.im))};
}

template <class V>
HWY_INLINE MaskOf<V> is_whole(Split<V> z) {
  return hn::And(z.im == splat<V>(0), hn::Floor(z.re) == z.re);
}

/// The lanes where `power` is right. Whole exponents must multiply, to keep exact results exact,
/// and past 4 that would round too often.
template <class V>
HWY_INLINE MaskOf<V> is_moderate_power(Split<V> a, Split<V> b) {
  const V size = hn::Abs(b.re) + hn::Abs(b.im);
  const V octaves = hn::Abs(near_one(squared_modulus(a)).k);
  const auto is_in_range = size * (octaves + splat<V>(10)) < splat<V>(240, 2000);
  const auto is_small = size <= hn::IfThenElse(is_whole(b), splat<V>(4), splat<V>(100));
  const auto squares_safely = hn::Or(hn::Not(is_whole(b)), octaves < splat<V>(22, 230));
  const auto vanishes = hn::And(is_origin(a), hn::And(is_whole(b), b.re > splat<V>(0)));
  return hn::And(is_small,
                 hn::Or(vanishes, hn::And(is_moderate(a), hn::And(is_in_range, squares_safely))));
}

template <class V>
HWY_INLINE Split<V> chosen(MaskOf<V> condition, Split<V> a, Split<V> b) {
  return {hn::IfThenElse(condition, a.re, b.re), hn::IfThenElse(condition, a.im, b.im)};
}

/// For a whole n from -4 to 4.
template <class V>
HWY_INLINE Split<V> multiplied_power(Split<V> z, V n) {
  const V size = hn::Abs(n);
  const Split<V> one{splat<V>(1), splat<V>(0)};
  const Split<V> square = multiply(z, z);
  Split<V> result = chosen(size >= splat<V>(2), square, chosen(size == splat<V>(1), z, one));
  result =
      chosen(size >= splat<V>(3), multiply(square, chosen(size == splat<V>(4), square, z)), result);
  result = chosen(is_origin(z), {splat<V>(0), splat<V>(0)}, result);
  const auto inverts = n < splat<V>(0);
  return hn::AllFalse(hn::DFromV<V>(), inverts) ? result
                                                : chosen(inverts, divide(one, result), result);
}

template <class V>
HWY_INLINE Split<V> power(Split<V> a, Split<V> b) {
  const Split<V> multiplied = multiplied_power(a, b.re);
  if (hn::AllTrue(hn::DFromV<V>(), is_whole(b))) return multiplied;
  const auto [size, angle] = doubled_logarithm(a);
  const V modulus = exponential(sum(product(size, b.re), product(angle, hn::Neg(b.im))));
  const Doubled<V> turn = sum(product(size, b.im), product(angle, b.re));
  const SinCos<V> phase = sin_cos(turn.high);
  return chosen(is_whole(b), multiplied,
                {modulus * hn::NegMulAdd(turn.low, phase.sin, phase.cos),
                 modulus * hn::MulAdd(turn.low, phase.cos, phase.sin)});
}

}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
