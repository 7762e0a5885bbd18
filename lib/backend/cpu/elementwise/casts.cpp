// Conversion loops between every pair of dtypes, compiled for each instruction set.
#include <cstring>

#include "backend/cpu/elementwise/loops.hpp"
#include "backend/cpu/target.hpp"
#include "core/convert_number.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/elementwise/casts.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {
namespace {

/// Converts whole vectors between float16 and float in hardware, and says how many it did.
template <class To, class From>
Index cast_halves(To* out, const From* in, Index count) {
  const hn::ScalableTag<std::conditional_t<std::same_as<To, float>, To, From>> single;
  const hn::Rebind<hwy::float16_t, decltype(single)> half;
  const Index body = count - (count % kLanes<float>);
  for (Index i = 0; i < body; i += kLanes<float>) {
    if constexpr (std::same_as<To, float>) {
      const auto* source = reinterpret_cast<const hwy::float16_t*>(in + i);
      store(hn::PromoteTo(single, hn::LoadU(half, source)), out + i);
    } else {
      hn::StoreU(hn::DemoteTo(half, load(in + i)), half,
                 reinterpret_cast<hwy::float16_t*>(out + i));
    }
  }
  return body;
}

/// The same from int64 to double, which the compiler does one at a time short of AVX-512.
template <class To, class From>
Index cast_wide_integers(To* out, const From* in, Index count) {
  const Index body = count - (count % kLanes<To>);
  for (Index i = 0; i < body; i += kLanes<To>)
    store(hn::ConvertTo(Tag<To>(), hn::LoadU(hn::RebindToSigned<Tag<To>>(), in + i)), out + i);
  return body;
}

template <class To, class From>
void cast(void* destination, const void* const* sources, Index count) {
  auto* __restrict out = static_cast<To*>(destination);
  const auto* __restrict in = static_cast<const From*>(sources[0]);
  Index done = 0;
  if constexpr (kHasVectors && ((std::same_as<To, float> && std::same_as<From, float16>) ||
                                (std::same_as<To, float16> && std::same_as<From, float>))) {
    done = cast_halves(out, in, count);
  } else if constexpr (kHasVectors && std::same_as<To, double> && std::same_as<From, Index>) {
    done = cast_wide_integers(out, in, count);
  }
  for (Index i = done; i < count; ++i) out[i] = convert_number<To>(in[i]);
}

constexpr auto kCasts = for_each_type([]<class From>(From) {
  return for_each_type([]<class To>(To) -> Loop { return &cast<To, From>; });
});

const auto* table() { return &kCasts; }

}  // namespace
}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparsor::detail {

Loop cast_loop(DType from, DType to) {
  static const auto* const casts = SPARSOR_FOR_TARGET(table)();
  return (*casts)[static_cast<std::size_t>(from)][static_cast<std::size_t>(to)];
}

}  // namespace sparsor::detail
#endif
