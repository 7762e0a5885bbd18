// Real powers on vectors.
#if defined(SPARSOR_POWER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSOR_POWER_INL
#undef SPARSOR_POWER_INL
#else
#define SPARSOR_POWER_INL
#endif

#include "backend/cpu/elementwise/real_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {

/// A number to about twice the precision, as a sum.
template <class V>
struct Doubled {
  V high, low;
};

/// Exact if a is the larger in magnitude, or 0.
template <class V>
HWY_INLINE Doubled<V> exact_sum(V a, V b) {
  return {a + b, (a - (a + b)) + b};
}

template <class V>
HWY_INLINE Doubled<V> product(Doubled<V> a, V b) {
  return {a.high * b, hn::MulAdd(a.low, b, hn::MulSub(a.high, b, a.high * b))};
}

/// log(x) for finite x > 0, with ten more binary digits than V has, since a power multiplies its
/// error by up to 745. The series is that of `positive_logarithm`, with its first terms doubled.
template <class V>
HWY_INLINE Doubled<V> doubled_logarithm(V x) {
  constexpr auto kSeries = atanh_series<(kIsSingle<V> ? 4 : 10)>(5);
  const auto [k, f] = near_one(x);
  const V two = splat<V>(2);
  const Doubled<V> divisor = exact_sum(two, f);
  const V inverse = splat<V>(1) / divisor.high;
  const V s = f * inverse;
  const V s_low = hn::NegMulAdd(s, divisor.low, hn::NegMulAdd(s, divisor.high, f)) * inverse;
  const V z = s * s;
  const Doubled<V> cube = product({z, hn::MulSub(s, s, z)}, s);
  const Doubled<V> second = product(cube, splat<V>(2.0 / 3));
  const V two_thirds_low = splat<V>(-0x1.555556p-26, 0x1.5555555555555p-55);
  V rest = cube.high * hn::MulAdd(z, polynomial(z, kSeries), two_thirds_low);
  rest = rest + hn::MulAdd(s_low + s_low, hn::MulAdd(z, z, z + splat<V>(1)), second.low);
  const Doubled<V> series = exact_sum(s + s, second.high);
  const Doubled<V> total = exact_sum(k * ln2_high<V>(), series.high);
  return exact_sum(total.high, hn::MulAdd(k, ln2_low<V>(), total.low + series.low) + rest);
}

/// Before its last rounding it errs by less than half an ULP, so a result that can be exact is.
template <class V>
HWY_INLINE V exponential(Doubled<V> x) {
  constexpr auto kSeries = inverse_factorials<(kIsSingle<V> ? 7 : 13)>(2, 1, 1);
  const V bound = splat<V>(110, 760);
  const V high = hn::Min(hn::Max(x.high, hn::Neg(bound)), bound);
  const V low = hn::IfThenElseZero(high == x.high, x.low);
  const V k = nearest_multiple(high, std::numbers::log2e).whole;
  const Doubled<V> r =
      exact_sum(hn::NegMulAdd(k, ln2_high<V>(), high), hn::NegMulAdd(k, ln2_low<V>(), low));
  const Doubled<V> linear = exact_sum(splat<V>(1), r.high);
  const V rest = hn::MulAdd(r.high * r.high, polynomial(r.high, kSeries),
                            hn::MulAdd(r.low, linear.high, linear.low));
  return times_power_of_two(linear.high + rest, k);
}

/// The lanes where `multiplied_power` rounds at most four times, and nothing leaves the range.
template <class V>
HWY_INLINE MaskOf<V> is_multiplied(V x, V y) {
  const auto is_small =
      hn::And(hn::Floor(y + y) == y + y, hn::Abs(y - splat<V>(0.5)) <= splat<V>(3.5));
  const auto is_above_least = hn::Or(x > splat<V>(0x1p-30, 0x1p-250), x == splat<V>(0));
  const auto is_moderate = hn::And(is_above_least, x < splat<V>(0x1p30, 0x1p250));
  return hn::Or(hn::And(is_small, is_moderate), hn::Or(y == splat<V>(2), y == splat<V>(3)));
}

/// x^y for x >= 0 and a whole or half y from -3 to 4.
template <class V>
HWY_INLINE V multiplied_power(V x, V y) {
  const hn::DFromV<V> d;
  const V size = hn::Abs(y);
  const V square = x * x;
  V result = hn::IfThenElse(size >= splat<V>(1), x, splat<V>(1));
  result = hn::IfThenElse(size >= splat<V>(2), square, result);
  result = hn::IfThenElse(size >= splat<V>(3),
                          square * hn::IfThenElse(size == splat<V>(4), square, x), result);
  if (const auto is_half = hn::Floor(y) != y; !hn::AllFalse(d, is_half)) {
    result = hn::IfThenElse(is_half, result * hn::Sqrt(x), result);
  }
  const auto inverts = y < splat<V>(0);
  return hn::AllFalse(d, inverts) ? result : hn::IfThenElse(inverts, splat<V>(1) / result, result);
}

/// x^y for finite numbers. Each lane's own operands choose its method.
template <class V>
HWY_INLINE V power(V x, V y) {
  const hn::DFromV<V> d;
  if (hn::AllTrue(d, y == splat<V>(2))) return x * x;
  if (hn::AllTrue(d, y == splat<V>(3))) return x * x * x;
  const V base = hn::Abs(x);
  const auto multiplies = is_multiplied(base, y);
  V result = hn::AllFalse(d, multiplies) ? base : multiplied_power(base, y);
  if (!hn::AllTrue(d, multiplies)) {
    const V of_zero = hn::IfThenElseZero(y < splat<V>(0), splat<V>(Limits<V>::infinity()));
    const V general = exponential(product(doubled_logarithm(base), y));
    result =
        hn::IfThenElse(multiplies, result, hn::IfThenElse(base == splat<V>(0), of_zero, general));
  }
  const V half = y * splat<V>(0.5);
  const auto is_whole = hn::Floor(y) == y;
  result = hn::IfThenElse(hn::And(is_whole, hn::Floor(half) != half), hn::CopySignToAbs(result, x),
                          result);
  return nan_where(hn::AndNot(is_whole, x < splat<V>(0)), result);
}

}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
