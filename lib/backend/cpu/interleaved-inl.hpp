// Sums of products in vectors that hold real or complex numbers as memory does.
#if defined(SPARSOR_INTERLEAVED_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSOR_INTERLEAVED_INL
#undef SPARSOR_INTERLEAVED_INL
#else
#define SPARSOR_INTERLEAVED_INL
#endif

#include <algorithm>

#include "backend/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {

/// Calls `f` with constants from 0 up, so that arrays indexed by them can live in registers.
template <Index Count, Index Next = 0, class F>
HWY_INLINE HWY_FLATTEN void for_each_below(const F& f) {
  if constexpr (Next < Count) {
    f(std::integral_constant<Index, Next>());
    for_each_below<Count, Next + 1>(f);
  }
}

template <Inexact T>
struct Interleaved {
  using Real = RealOf<T>;
  using V = hn::Vec<Tag<T>>;
  static constexpr Index kParts = ComplexNumber<T> ? 2 : 1;
  static constexpr Index kItems = kLanes<T> / kParts;

  /// The first `count` numbers, and zeros. It touches no memory past them.
  static HWY_INLINE V load(const T* source, Index count) {
    const auto* parts = reinterpret_cast<const Real*>(source);
    if (__builtin_constant_p(count == kItems) && count == kItems) return hn::LoadU(Tag<T>(), parts);
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
    return hn::MaskedLoad(hn::FirstN(Tag<T>(), count * kParts), Tag<T>(), parts);
#else
    std::array<Real, kLanes<T>> lanes{};
    std::copy_n(parts, count * kParts, lanes.begin());
    return hn::LoadU(Tag<T>(), lanes.data());
#endif
  }

  static HWY_INLINE void store(V values, T* out, Index count) {
    auto* parts = reinterpret_cast<Real*>(out);
    if (count == kItems) return hn::StoreU(values, Tag<T>(), parts);
#if HWY_TARGET == HWY_AVX3
    hn::BlendedStore(values, hn::FirstN(Tag<T>(), count * kParts), Tag<T>(), parts);
#else  // AVX2's masked store is very slow on AMD's processors
    std::array<Real, kLanes<T>> lanes;
    hn::StoreU(values, Tag<T>(), lanes.data());
    for_each_below<kLanes<T> - 1>([&](auto i) {
      if (i < count * kParts) parts[i] = lanes[i];
    });
#endif
  }

  static HWY_INLINE T sum(V values) {
    const auto of_lanes = [](V v) { return hn::GetLane(hn::SumOfLanes(Tag<T>(), v)); };
    if constexpr (ComplexNumber<T>) {
      const V zero = hn::Zero(Tag<T>());
      return {of_lanes(hn::OddEven(zero, values)), of_lanes(hn::OddEven(values, zero))};
    } else {
      return of_lanes(values);
    }
  }

  HWY_INLINE void clear() { by_real = by_imaginary = hn::Zero(Tag<T>()); }

  HWY_INLINE void add(T factor, V values) {
    by_real = hn::MulAdd(hn::Set(Tag<T>(), std::real(factor)), values, by_real);
    if constexpr (ComplexNumber<T>) {
      by_imaginary = hn::MulAdd(hn::Set(Tag<T>(), factor.imag()), values, by_imaginary);
    }
  }

  HWY_INLINE void add_each(V factors, V values) {
    if constexpr (ComplexNumber<T>) {
      by_real = hn::MulAdd(hn::DupEven(factors), values, by_real);
      by_imaginary = hn::MulAdd(hn::DupEven(hn::Reverse2(Tag<T>(), factors)), values, by_imaginary);
    } else {
      by_real = hn::MulAdd(factors, values, by_real);
    }
  }

  HWY_INLINE void conjugate_factors() { by_imaginary = hn::Neg(by_imaginary); }

  HWY_INLINE V total() const {
    if constexpr (ComplexNumber<T>) {
      const V crossed = hn::Reverse2(Tag<T>(), by_imaginary);
      return hn::OddEven(by_real + crossed, by_real - crossed);
    } else {
      return by_real;
    }
  }

  /// The sums of the values times the factors' real parts, and times their imaginary ones.
  V by_real, by_imaginary;
};

}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
