#include "kernels/index_loops.hpp"

#include "kernels/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/index_loops.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {
namespace {

template <class I>
HWY_NOINLINE void pack_typed(const I* __restrict in, Index count, int shift, bool is_first,
                             Key* __restrict keys) {
  for (Index k = 0; k < count; ++k) {
    const Key bits = Key{static_cast<std::make_unsigned_t<I>>(in[k])} << shift;
    keys[k] = is_first ? bits : keys[k] | bits;
  }
}

template <class I>
HWY_NOINLINE void unpack_typed(const Key* __restrict keys, int shift, Key mask, I* __restrict out,
                               Index count) {
  for (Index k = 0; k < count; ++k) out[k] = static_cast<I>((keys[k] >> shift) & mask);
}

void pack(const IndexArray& in, Index begin, Index end, int shift, bool is_first, Key* keys) {
  in.visit(
      [&](const auto* items) { pack_typed(items + begin, end - begin, shift, is_first, keys); });
}

void unpack(const Key* keys, int shift, int bits, const IndexArray& out, Index begin, Index end) {
  const Key mask = (Key{1} << bits) - 1;
  out.visit([&](auto* items) { unpack_typed(keys, shift, mask, items + begin, end - begin); });
}

HWY_INLINE void count_smaller(const std::int32_t* items, Index count, std::int32_t* smaller) {
  constexpr Index kVectors = 3;
  const hn::ScalableTag<std::int32_t> d;
  constexpr Index kWidth = hn::MaxLanes(d);
  static_assert(kRankedRoom % (kVectors * kWidth) == 0);
  for (Index first = 0; first < count; first += kVectors * kWidth) {
    std::array<hn::Vec<decltype(d)>, kVectors> own, below;
    for (Index v = 0; v < kVectors; ++v) {
      own[v] = hn::LoadU(d, items + first + (v * kWidth));
      below[v] = hn::Zero(d);
    }
    for (Index k = 0; k < count; ++k) {
      const auto other = hn::Set(d, items[k]);
      for (Index v = 0; v < kVectors; ++v) below[v] = below[v] - hn::VecFromMask(d, other < own[v]);
    }
    for (Index v = 0; v < kVectors; ++v) hn::StoreU(below[v], d, smaller + first + (v * kWidth));
  }
}

void rank_bits(const Key* keys, Index count, int shift, std::int32_t* distinct,
               std::int32_t* places) {
  constexpr int kPositionBits = 31 - kRankedBits;
  for (std::uint32_t k = 0; k < static_cast<std::uint32_t>(count); ++k) {
    const auto bits = static_cast<std::uint32_t>(keys[k] >> shift) << kPositionBits;
    distinct[k] = static_cast<std::int32_t>((bits | k) & INT32_MAX);
  }
  count_smaller(distinct, count, places);
}

}  // namespace
}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparsor::detail {

void pack_bits(const IndexArray& in, Index begin, Index end, int shift, bool is_first, Key* keys) {
  static const auto loop = SPARSOR_FOR_TARGET(pack);
  loop(in, begin, end, shift, is_first, keys);
}

void unpack_bits(const Key* keys, int shift, int bits, const IndexArray& out, Index begin,
                 Index end) {
  static const auto loop = SPARSOR_FOR_TARGET(unpack);
  loop(keys, shift, bits, out, begin, end);
}

void Ranking::rank(Index count) {
  static const auto loop = SPARSOR_FOR_TARGET(count_smaller);
  loop(items.data(), count, places.data());
}

void Ranking::rank_keys(const Key* keys, Index count, int shift) {
  static const auto loop = SPARSOR_FOR_TARGET(rank_bits);
  loop(keys, count, shift, items.data(), places.data());
}

}  // namespace sparsor::detail
#endif
