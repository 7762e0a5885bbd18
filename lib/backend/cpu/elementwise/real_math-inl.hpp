// Real vector functions that Highway lacks, or has with too large an error or cost.
#if defined(SPARSOR_REAL_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSOR_REAL_MATH_INL
#undef SPARSOR_REAL_MATH_INL
#else
#define SPARSOR_REAL_MATH_INL
#endif

#include <numbers>

#include <hwy/contrib/math/math-inl.h>

#include "backend/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {

/// c[First] + c[First + 2] x + c[First + 4] x^2 + ...
template <std::size_t First, class V, std::size_t N>
HWY_INLINE V alternate_terms(V x, const std::array<double, N>& c) {
  if constexpr (First + 2 >= N) {
    return splat<V>(c[First]);
  } else {
    return hn::MulAdd(alternate_terms<First + 2>(x, c), x, splat<V>(c[First]));
  }
}

/// c[0] + c[1] x + c[2] x^2 + ..., as two chains that the processor can overlap.
template <class V, std::size_t N>
HWY_INLINE V polynomial(V x, const std::array<double, N>& c) {
  return hn::MulAdd(alternate_terms<1>(x * x, c), x, alternate_terms<0>(x * x, c));
}

constexpr double factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

/// sign / first!, sign^2 / (first + step)!, and so on: the Taylor series of exp, sin and cos.
template <std::size_t N>
constexpr std::array<double, N> inverse_factorials(int first, int step, int sign) {
  std::array<double, N> terms{};
  for (int i = 0; i < static_cast<int>(N); ++i) {
    terms[i] = (i % 2 == 0 ? sign : 1) / factorial(first + (i * step));
  }
  return terms;
}

/// The nearest whole number to x * scale, and the same number in the low bits of an integer.
template <class V>
struct Nearest {
  using Bits = hn::RebindToUnsigned<hn::DFromV<V>>;
  V whole;
  hn::Vec<Bits> bits;
};

template <class V>
HWY_INLINE Nearest<V> nearest_multiple(V x, double scale) {
  const V drops_fraction = splat<V>(0x1.8p23, 0x1.8p52);
  const V shifted = hn::MulAdd(x, splat<V>(scale), drops_fraction);
  return {shifted - drops_fraction, hn::BitCast(typename Nearest<V>::Bits(), shifted)};
}

template <class V>
HWY_INLINE V power_of_two(hn::Vec<typename Nearest<V>::Bits> exponent) {
  const auto one = hn::BitCast(typename Nearest<V>::Bits(), splat<V>(1));
  return hn::BitCast(hn::DFromV<V>(), hn::ShiftLeft<Limits<V>::digits - 1>(exponent) + one);
}
template <class V>
HWY_INLINE V power_of_two(Nearest<V> k) {
  return power_of_two<V>(k.bits);
}

/// x - k ln(2), with ln(2) in two pieces.
template <class V>
HWY_INLINE V past_multiple_of_ln2(V x, Nearest<V> k) {
  const V r = hn::NegMulAdd(k.whole, splat<V>(std::numbers::ln2), x);
  return hn::NegMulAdd(k.whole, splat<V>(-0x1.05c61p-29, 0x1.abc9e3b39803fp-56), r);
}

/// exp(x) - 1 as 2^k (exp(r) - 1) + 2^k - 1, for |x| up to 87 in single and 708 in double.
template <class V>
HWY_INLINE V exp_minus_one(V x) {
  constexpr auto kSeries = inverse_factorials<(kIsSingle<V> ? 6 : 12)>(2, 1, 1);
  const Nearest<V> k = nearest_multiple(x, std::numbers::log2e);
  const V r = past_multiple_of_ln2(x, k);
  const V small = hn::MulAdd(r * r, polynomial(r, kSeries), r);
  return hn::MulAdd(power_of_two(k), small, power_of_two(k) - splat<V>(1));
}

/// The lanes where exp(x) and exp(-x) are both normal numbers.
template <class V>
HWY_INLINE MaskOf<V> is_moderate_exponent(V x) {
  return magnitude_below(x, 87, 706);
}

template <class V>
HWY_INLINE V nan_where(MaskOf<V> outside_domain, V result) {
  return hn::IfThenElse(outside_domain, splat<V>(Limits<V>::quiet_NaN()), result);
}

/// x 2^k, for x near 1 and a whole k that may take the result out of the range.
template <class V>
HWY_INLINE V times_power_of_two(V x, V k) {
#if HWY_TARGET == HWY_AVX3
  if constexpr (kIsSingle<V>) {
    return V{_mm512_scalef_ps(x.raw, k.raw)};
  } else {
    return V{_mm512_scalef_pd(x.raw, k.raw)};
  }
#else
  const Nearest<V> half = nearest_multiple(k, 0.5);
  return x * power_of_two(half) * power_of_two(nearest_multiple(k - half.whole, 1));
#endif
}

/// exp(x) from -inf up to 88 in single and 709 in double.
template <class V>
HWY_INLINE V exponential(V x) {
  constexpr auto kSeries = inverse_factorials<(kIsSingle<V> ? 6 : 12)>(2, 1, 1);
  x = hn::Max(x, splat<V>(-110, -760));
  const Nearest<V> k = nearest_multiple(x, std::numbers::log2e);
  const V r = past_multiple_of_ln2(x, k);
  const V small = hn::MulAdd(r * r, polynomial(r, kSeries), r);
#if HWY_TARGET == HWY_AVX3
  return times_power_of_two(small + splat<V>(1), k.whole);
#else
  // The same bits in fewer steps, since k is at hand as an integer.
  const auto half = hn::ShiftRight<1>(k.bits);
  const V first = power_of_two<V>(half);
  return hn::MulAdd(small, first, first) * power_of_two<V>(k.bits - half);
#endif
}

/// The leading digits of ln(2), whose product with any exponent is exact, and the others.
template <class V>
HWY_INLINE V ln2_high() {
  return splat<V>(0x1.62e4p-1, 0x1.62e42feep-1);
}
template <class V>
HWY_INLINE V ln2_low() {
  return splat<V>(0x1.7f7d1cf79abcap-20, 0x1.a39ef35793c76p-33);
}

/// x as 2^k (1 + f), with 1 + f from sqrt(1/2) to sqrt(2).
template <class V>
struct NearOne {
  V k, f;
};

template <class V>
HWY_INLINE NearOne<V> near_one(V x) {
  constexpr int kFraction = Limits<V>::digits - 1;
  const hn::DFromV<V> d;
  const typename Nearest<V>::Bits bits;
  const auto is_subnormal = x < splat<V>(Limits<V>::min());
  const auto normal = hn::BitCast(bits, hn::IfThenElse(is_subnormal, x * splat<V>(0x1p60), x));
  const auto one = hn::BitCast(bits, splat<V>(1));
  const auto least = hn::BitCast(bits, splat<V>(std::numbers::sqrt2 / 2));
  const auto biased = hn::ShiftRight<kFraction>(normal + (one - least));
  const V units = splat<V>(0x1p23, 0x1p52);  // its last bit is worth 1
  const V k = hn::Or(hn::BitCast(d, biased), units) - (units + splat<V>(127, 1023));
  return {k - hn::IfThenElseZero(is_subnormal, splat<V>(60)),
          hn::BitCast(d, normal - hn::ShiftLeft<kFraction>(biased) + one) - splat<V>(1)};
}

/// 2 / first, 2 / (first + 2), and so on: the Taylor series of 2 atanh(s), in s^2.
template <std::size_t N>
constexpr std::array<double, N> atanh_series(int first) {
  std::array<double, N> terms{};
  for (int i = 0; i < static_cast<int>(N); ++i) terms[i] = 2.0 / (first + (2 * i));
  return terms;
}

/// log(1 + f) for such an f. It is 2 atanh(s) for s = f / (2 + f), and 2s is f - sf.
template <class V>
HWY_INLINE V logarithm_near_one(V f) {
  constexpr auto kSeries = atanh_series<(kIsSingle<V> ? 4 : 9)>(3);
  const V s = f / (splat<V>(2) + f);
  return hn::MulAdd(s, hn::MulSub(s * s, polynomial(s * s, kSeries), f), f);
}

/// log(x) for finite x > 0.
template <class V>
HWY_INLINE V positive_logarithm(V x) {
  const auto [k, f] = near_one(x);
  return hn::MulAdd(k, ln2_high<V>(), hn::MulAdd(k, ln2_low<V>(), logarithm_near_one(f)));
}

/// A logarithm of a finite x, given what it is if x is positive.
template <class V>
HWY_INLINE V with_log_domain(V x, V positive) {
  return nan_where(x < splat<V>(0),
                   hn::IfThenElse(x == splat<V>(0), splat<V>(-Limits<V>::infinity()), positive));
}

/// log(x) for finite x.
template <class V>
HWY_INLINE V logarithm(V x) {
  return with_log_domain(x, positive_logarithm(x));
}

/// log(1 + x) for finite x, corrected by what rounding 1 + x dropped.
template <class V>
HWY_INLINE V log_one_plus(V x) {
  const V sum = x + splat<V>(1);
  const V dropped = hn::IfThenElseZero(sum > splat<V>(0), (x - (sum - splat<V>(1))) / sum);
  return hn::CopySign(logarithm(sum) + dropped, x);
}

template <class V>
struct RootAndQuotient {
  V root, quotient;
};

/// sqrt(square), and numerator over twice that, for a square well inside the normal range.
template <class V>
HWY_INLINE RootAndQuotient<V> root_and_quotient(V square, V numerator) {
#if HWY_TARGET == HWY_AVX3
  // The divider is no faster than with AVX2, so refining an estimate takes half the time. The last
  // step of each corrects by the exact remainder, which keeps exact results exact.
  const V half = splat<V>(0.5);
  V estimate;
  if constexpr (kIsSingle<V>) {
    estimate = hn::ApproximateReciprocalSqrt(square);
  } else {
    estimate = V{_mm512_rsqrt14_pd(square.raw)};
  }
  V root = square * estimate;
  V inverse = half * estimate;  // of twice the root
  for (int step = 0; step < (kIsSingle<V> ? 1 : 2); ++step) {
    const V error = hn::NegMulAdd(root, inverse, half);
    root = hn::MulAdd(root, error, root);
    inverse = hn::MulAdd(inverse, error, inverse);
  }
  root = hn::MulAdd(hn::NegMulAdd(root, root, square), inverse, root);
  const V quotient = numerator * inverse;
  return {root, hn::MulAdd(hn::NegMulAdd(quotient, root + root, numerator), inverse, quotient)};
#else
  const V root = hn::Sqrt(square);
  return {root, numerator / (root + root)};
#endif
}

template <class V>
struct SinCos {
  V sin, cos;
};

/// The lanes where three pieces of pi/2 reduce the argument of `sin_cos` to full precision.
template <class V>
HWY_INLINE MaskOf<V> is_moderate_angle(V x) {
  return magnitude_below(x, 0x1p16, 0x1p32);
}

template <class V>
HWY_INLINE SinCos<V> sin_cos(V x) {
  constexpr auto kSine = inverse_factorials<(kIsSingle<V> ? 4 : 8)>(3, 2, -1);
  constexpr auto kCosine = inverse_factorials<(kIsSingle<V> ? 5 : 8)>(2, 2, -1);
  const hn::DFromV<V> d;
  const Nearest<V> quadrant = nearest_multiple(hn::Abs(x), 2 * std::numbers::inv_pi);
  V r = hn::NegMulAdd(quadrant.whole, splat<V>(std::numbers::pi / 2), hn::Abs(x));
  r = hn::NegMulAdd(quadrant.whole, splat<V>(-0x1.777a5cp-25, 0x1.1a62633145c07p-54), r);
  r = hn::NegMulAdd(quadrant.whole, splat<V>(-0x1.ee59dap-50, -0x1.f1976b7ed8fbcp-110), r);
  const V r2 = r * r;
  const V sine = hn::MulAdd(r * r2, polynomial(r2, kSine), r);
  const V cosine = hn::MulAdd(r2, polynomial(r2, kCosine), splat<V>(1));

  constexpr int kBitOneToSign = kIsSingle<V> ? 30 : 62;
  const auto one = hn::Set(typename Nearest<V>::Bits(), 1);
  const auto odd = hn::RebindMask(d, hn::TestBit(quadrant.bits, one));
  const V sine_sign = hn::Xor(x, hn::BitCast(d, hn::ShiftLeft<kBitOneToSign>(quadrant.bits)));
  const V cosine_sign = hn::BitCast(d, hn::ShiftLeft<kBitOneToSign>(quadrant.bits + one));
  return {hn::Xor(hn::IfThenElse(odd, cosine, sine), hn::And(sine_sign, hn::SignBit(d))),
          hn::Xor(hn::IfThenElse(odd, sine, cosine), hn::And(cosine_sign, hn::SignBit(d)))};
}

/// The lanes where `arctangent` is right: both finite, and not both zero.
template <class V>
HWY_INLINE MaskOf<V> has_direction(V y, V x) {
  const V size = hn::Abs(x) + hn::Abs(y);
  return hn::And(size > splat<V>(0), size <= splat<V>(Limits<V>::max()));
}

/// atan2(y, x), from the arctangent of the smaller magnitude over the larger.
template <class V>
HWY_INLINE V arctangent(V y, V x) {
  const V across = hn::Abs(x);
  const V up = hn::Abs(y);
  V angle = hn::Atan(hn::DFromV<V>(), hn::Min(across, up) / hn::Max(across, up));
  angle = hn::IfThenElse(up > across, splat<V>(std::numbers::pi / 2) - angle, angle);
  angle = hn::IfThenElse(x < splat<V>(0), splat<V>(std::numbers::pi) - angle, angle);
  return hn::CopySign(angle, y);
}

/// The Taylor series of erf(x) / x - 1, in x^2.
template <std::size_t N>
constexpr std::array<double, N> erf_series() {
  std::array<double, N> terms{0.12837916709551257};
  for (int n = 1; n < static_cast<int>(N); ++n) {
    terms[n] = (n % 2 == 0 ? 2 : -2) * std::numbers::inv_sqrtpi / (factorial(n) * (2 * n + 1));
  }
  return terms;
}

/// erfc(x) exp(x^2) for x from 1 to 4 (single) or 6 (double), where erf reaches 1. The terms are
/// the Chebyshev interpolant in (x - 2) / (x + 2), which errs by under 2e-10 and 3e-18.
template <class V>
HWY_INLINE V scaled_erfc(V x) {
  constexpr std::array kSingle{0.25539567625190335,    -0.42718584761434303,  0.24165821109072444,
                               -0.07897852327253349,   0.0037321413513030097, 0.006994855413599958,
                               -0.0008365899736486057, -0.0009441596340872735};
  constexpr std::array kDouble{
      0.25539567631050575,     -0.4271858474139585,    0.24165819424246585,
      -0.07897858101570611,    0.0037328924043978336,  0.006997461736971578,
      -0.00084714325299195,    -0.0009819769411038642, 4.355558686575482e-05,
      0.00017435947400205157,  2.7527175557227246e-05, -2.7562209161129353e-05,
      -1.3998283772784976e-05, 1.3058577122278017e-06, 4.011749647325067e-06,
      1.272567661840228e-06,   -1.1352571477273627e-06};
  const V t = (x - splat<V>(2)) / (x + splat<V>(2));
  return kIsSingle<V> ? polynomial(t, kSingle) : polynomial(t, kDouble);
}

/// min(|x|, the bound), keeping NaN, which Highway's Min may drop.
template <class V>
HWY_INLINE V capped_magnitude(V x, double for_single, double for_double) {
  const V bound = splat<V>(for_single, for_double);
  return hn::IfThenElse(hn::Abs(x) > bound, bound, hn::Abs(x));
}

/// tanh(h) as the Pade quotient odd / even, for |h| up to ln(2) / 4.
template <class V>
struct PadeTanh {
  V even, odd;
};

template <class V>
HWY_INLINE PadeTanh<V> pade_tanh(V h) {
  const V h2 = h * h;
  V even = splat<V>(2.0 / 5);
  V odd = splat<V>(1.0 / 15);
  if constexpr (!kIsSingle<V>) {
    even = polynomial(h2, std::array{5.0 / 11, 2.0 / 99, 1.0 / 10395});
    odd = polynomial(h2, std::array{4.0 / 33, 1.0 / 495});
  }
  return {hn::MulAdd(even, h2, splat<V>(1)), hn::MulAdd(odd * h, h2, h)};
}

/// With |x| = h + k ln(2) / 2, tanh(k ln(2) / 2) is (2^k - 1) / (2^k + 1). The addition theorem
/// joins it to tanh(h) with one division and a short chain of dependent steps, which is what limits
/// the speed.
template <class V>
HWY_INLINE V hyperbolic_tangent(V x) {
  const V a = capped_magnitude(x, 10, 20);
  const Nearest<V> k = nearest_multiple(a, 2 * std::numbers::log2e);
  const auto [even, odd] = pade_tanh(hn::NegMulAdd(k.whole, splat<V>(std::numbers::ln2 / 2), a));
  const V below = power_of_two(k) - splat<V>(1);
  const V above = power_of_two(k) + splat<V>(1);
  const V quotient = hn::MulAdd(below, even, above * odd) / hn::MulAdd(above, even, below * odd);
  return hn::CopySignToAbs(quotient, x);
}

/// 1 minus the square of that quotient, multiplied out so that nothing cancels. It holds for |x| up
/// to 43 in single and 353 in double.
template <class V>
HWY_INLINE V sech_squared(V x) {
  const V a = capped_magnitude(x, 43, 353);
  const Nearest<V> k = nearest_multiple(a, 2 * std::numbers::log2e);
  const auto [even, odd] = pade_tanh(past_multiple_of_ln2(a + a, k) * splat<V>(0.5));
  const V rising = power_of_two(k) * (even + odd);
  const V inverse = splat<V>(2) / (rising + (even - odd));
  return rising * inverse * (even - odd) * inverse;
}

template <class V>
HWY_INLINE V error_function(V x) {
  constexpr auto kSeries = erf_series<(kIsSingle<V> ? 11 : 18)>();
  const V a = capped_magnitude(x, 4, 6);
  const V one = splat<V>(1);
  const V near_zero = hn::MulAdd(a, polynomial(a * a, kSeries), a);
  const V far_out = hn::NegMulAdd(exponential(hn::Neg(a * a)), scaled_erfc(a), one);
  return hn::CopySign(hn::IfThenElse(a >= one, far_out, near_zero), x);
}

/// erfc(|x|) is exp(-x^2) (1 + p) / (1 + 2|x|), where p is the Chebyshev interpolant in
/// (|x| - c) / (|x| + c) up to where the result underflows. It errs by under 4e-8 and 2e-17.
template <class V>
HWY_INLINE V complementary_error_function(V x) {
  constexpr std::array kSingle{
      0.27697837723823404,    -0.09276395615163709,   -0.16603042661674952, 0.16405505998931041,
      -0.0542140763830808,    -0.008061450416373732,  0.00866313715949238,  0.0013282917414349008,
      -0.0012623772030692952, -0.00042332225749326576};
  constexpr std::array kDouble{
      0.2329951186255525,      -0.13962111684056286,    0.015379652102621091,
      0.0680970542547336,      -0.10103906603637362,    0.09373283499690535,
      -0.0663303658110103,     0.03716751556105671,     -0.016197734065502876,
      0.005031969765051122,    -0.0007577732963739462,  -0.00019925553476007838,
      0.0001506220523230599,   -2.4403160497192634e-05, -1.1224293594679385e-05,
      5.718067004785881e-06,   3.006053020270926e-07,   -8.356886054802244e-07,
      6.326381936013846e-08,   1.1597564919712835e-07,  -7.796210935750394e-09,
      -1.3952812123042382e-08, -1.907388627007971e-09};
  const V a = capped_magnitude(x, 10.1, 27.3);
  const V one = splat<V>(1);
  const V t = hn::MulSub(splat<V>(2), a / (a + splat<V>(2, 4)), one);
  const V p = kIsSingle<V> ? polynomial(t, kSingle) : polynomial(t, kDouble);
  const V square = a * a;
  const V q = exponential(hn::Neg(square)) / (a + a + one);
  // What rounding drops from x^2 would cost x^2 ULP, so it is put back.
  const V positive = hn::MulAdd(q, hn::NegMulAdd(hn::MulSub(a, a, square), one + p, p), q);
  return hn::IfThenElse(x < splat<V>(0), splat<V>(2) - positive, positive);
}

}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
