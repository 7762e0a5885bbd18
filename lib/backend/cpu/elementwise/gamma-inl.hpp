// lgamma and digamma of positive vectors. From 8 on they are Stirling's series. Below, they are
// their roots' factors times a Chebyshev interpolant, which holds down to 1/2; a smaller argument
// is first raised by 1.
#if defined(SPARSOR_GAMMA_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSOR_GAMMA_INL
#undef SPARSOR_GAMMA_INL
#else
#define SPARSOR_GAMMA_INL
#endif

#include "backend/cpu/elementwise/real_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {

/// The lanes where both are right.
template <class V>
HWY_INLINE MaskOf<V> is_moderate_for_gamma(V x) {
  return hn::And(x > splat<V>(0x1p-100, 0x1p-1000), x < splat<V>(0x1p100, 0x1p1000));
}

/// What the interpolants take.
template <class V>
HWY_INLINE V around_two(V x) {
  return (x - splat<V>(2)) / (x + splat<V>(2));
}

template <class V>
HWY_INLINE V log_gamma(V x) {
  constexpr std::array kOverRoots{
      0.42278433509846713,   -0.40126920669741567,  0.12617080324109603,  -0.13897748719620956,
      0.08293806014893584,   -0.08715639051433953,  0.062323224958705736, -0.0641072589346988,
      0.04993337417500729,   -0.050833819278111314, 0.041641117932268074, -0.04215633723499615,
      0.035692705721586816,  -0.03601479876486657,  0.03138992214264757,  -0.031604873776433916,
      0.02643242604342915,   -0.02658142108401574,  0.03404631514774406,  -0.03416534308880567,
      -0.021494901279697567, 0.02145985885221465,   0.17695103848425872,  -0.17718125674169186,
      -0.37075421554570653,  0.37112470381242985,   0.6777399546086255,   -0.6784976418691024,
      -0.6736145384181518,   0.674344761874408,     0.3689275531865861,   -0.3693560935867355};
  constexpr std::array kStirling{1.0 / 12,   -1.0 / 360,      1.0 / 1260, -1.0 / 1680,
                                 1.0 / 1188, -691.0 / 360360, 1.0 / 156,  -3617.0 / 122400};
  const V one = splat<V>(1);
  const V log = positive_logarithm(x);
  const auto is_small = x < splat<V>(0.5);
  const V below = hn::IfThenElse(is_small, x, x - splat<V>(2));
  const V roots = hn::MulSub(below, x, below);
  const V near =
      hn::MulSub(roots, polynomial(around_two(x + hn::IfThenElseZero(is_small, one)), kOverRoots),
                 hn::IfThenElseZero(is_small, log));
  const V inverse = one / x;
  const V rest =
      hn::MulAdd(inverse, polynomial(inverse * inverse, kStirling), splat<V>(0.4189385332046727));
  return hn::IfThenElse(x < splat<V>(8), near + splat<V>(0),
                        hn::MulAdd(x - splat<V>(0.5), log - one, rest));
}

template <class V>
HWY_INLINE V digamma(V x) {
  constexpr std::array kOverRootAndPole{
      1.5706150772082106,   1.0553185169524095,   0.37149258658849615,  0.3211291318907739,
      0.22418623988773237,  0.18955715641476925,  0.156916758040467,    0.13637613390809547,
      0.11970045644647853,  0.10697559727227463,  0.09659191501173324,  0.0880873900736915,
      0.08094612147777693,  0.07483603526882936,  0.06961678136898311,  0.06562739208501948,
      0.061631680705221785, 0.053255905337755455, 0.05022144994656163,  0.07895680155419496,
      0.07575808123660478,  -0.07859802336679964, -0.07765224840794245, 0.4619997747174685,
      0.45005337384476696,  -0.9578234410016853,  -0.9349959545881839,  1.6508841457588637,
      1.6100265805041252,   -1.5866055903738576,  -1.5477021346043491,  0.8284165234955659,
      0.8074724637243779};
  constexpr std::array kStirling{1.0 / 12,  -1.0 / 120,     1.0 / 252, -1.0 / 240,
                                 1.0 / 132, -691.0 / 32760, 1.0 / 12,  -3617.0 / 8160};
  const auto is_small = x < splat<V>(0.5);
  const V raised = x + hn::IfThenElseZero(is_small, splat<V>(1));
  const V past_root = (raised - splat<V>(0x1.762d860000000p+0, 0x1.762d86356be3fp+0)) -
                      splat<V>(0x1.ab5f1fb70d4e4p-27, 0x1.b86a722197829p-54);
  const V inverse = splat<V>(1) / x;
  const V near = hn::MulSub(past_root / raised, polynomial(around_two(raised), kOverRootAndPole),
                            hn::IfThenElseZero(is_small, inverse));
  const V rest = hn::MulAdd(inverse, polynomial(inverse * inverse, kStirling), splat<V>(0.5));
  return hn::IfThenElse(x < splat<V>(8), near, hn::NegMulAdd(inverse, rest, positive_logarithm(x)));
}

}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
