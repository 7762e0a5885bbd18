// Vectors of real and complex numbers. Like every -inl header, this is compiled once for each
// instruction set, which is what the unusual include guard allows.
#if defined(SPARSOR_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSOR_VECTORS_INL
#undef SPARSOR_VECTORS_INL
#else
#define SPARSOR_VECTORS_INL
#endif

#include <array>
#include <limits>

#include <hwy/highway.h>

#include "core/dtypes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// The baseline has no fused multiply-add, which the vector bodies need for their error bounds.
inline constexpr bool kHasVectors = HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128;

/// Complex numbers with their parts in separate vectors.
template <class V>
struct Split {
  V re, im;
};

template <class V>
concept RealVector = !requires(V v) { v.re; };

template <class T>
using Tag = hn::ScalableTag<RealOf<T>>;
template <class T>
using VectorOf = std::conditional_t<ComplexNumber<T>, Split<hn::Vec<Tag<T>>>, hn::Vec<Tag<T>>>;
template <class V>
using MaskOf = hn::Mask<hn::DFromV<V>>;
template <class V>
using Limits = std::numeric_limits<hn::TFromV<V>>;

template <class T>
inline constexpr Index kLanes = hn::MaxLanes(Tag<T>());
template <class V>
inline constexpr bool kIsSingle = sizeof(hn::TFromV<V>) == sizeof(float);

template <class V>
HWY_INLINE V splat(double value) {
  return hn::Set(hn::DFromV<V>(), static_cast<hn::TFromV<V>>(value));
}

/// A constant that differs between single and double precision.
template <class V>
HWY_INLINE V splat(double for_single, double for_double) {
  return splat<V>(kIsSingle<V> ? for_single : for_double);
}

/// False for NaN.
template <class V>
HWY_INLINE MaskOf<V> magnitude_below(V x, double for_single, double for_double) {
  return hn::Abs(x) < splat<V>(for_single, for_double);
}

template <class T>
HWY_INLINE VectorOf<T> load(const T* source) {
  if constexpr (ComplexNumber<T>) {
    VectorOf<T> z{};  // on Arm, GCC cannot inline a vector's constructor into an implicit one
    hn::LoadInterleaved2(Tag<T>(), reinterpret_cast<const RealOf<T>*>(source), z.re, z.im);
    return z;
  } else {
    return hn::LoadU(Tag<T>(), source);
  }
}

template <class T>
HWY_INLINE void store(VectorOf<T> values, T* out) {
  if constexpr (ComplexNumber<T>) {
    hn::StoreInterleaved2(values.re, values.im, Tag<T>(), reinterpret_cast<RealOf<T>*>(out));
  } else {
    hn::StoreU(values, Tag<T>(), out);
  }
}

/// Stores past the cache, at a multiple of a vector's size.
template <class T>
HWY_INLINE void stream(VectorOf<T> values, T* out) {
  HWY_ALIGN std::array<RealOf<T>, kLanes<T> * sizeof(T) / sizeof(RealOf<T>)> parts;
  store(values, reinterpret_cast<T*>(parts.data()));
  for (Index at = 0; at < std::ssize(parts); at += kLanes<T>) {
    hn::Stream(hn::Load(Tag<T>(), &parts[at]), Tag<T>(), reinterpret_cast<RealOf<T>*>(out) + at);
  }
}

}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
