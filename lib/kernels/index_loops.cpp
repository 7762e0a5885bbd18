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

constexpr Index kVectors = 3;
constexpr Index kWidth = hn::MaxLanes(hn::ScalableTag<std::int32_t>());
constexpr Index kRankedAtOnce = kVectors * kWidth;
static_assert(kRankedRoom % kRankedAtOnce == 0);

HWY_INLINE void rank(const std::int32_t* items, Index count, std::int32_t* smaller) {
  const hn::ScalableTag<std::int32_t> d;
  for (Index first = 0; first < count; first += kRankedAtOnce) {
    std::array<hn::Vec<decltype(d)>, kVectors> own{}, below{};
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

void sort_groups(std::int32_t* items, std::span<const std::uint32_t> ends) {
  const hn::ScalableTag<std::int32_t> d;
  std::array<std::int32_t, kRankedRoom> places, unsorted;
  for (Index begin = 0; const Index end : ends) {
    std::int32_t* group = items + begin;
    const Index count = end - std::exchange(begin, end);
    if (count < 2 || count > kRankedRoom) continue;
    rank(group, count, places.data());
    for (Index k = 0; k < count; k += kRankedAtOnce) {
      for (Index v = k; v < k + kRankedAtOnce; v += kWidth) {
        hn::StoreU(hn::LoadU(d, group + v), d, &unsorted[v]);
      }
    }
    for (Index k = 0; k < count; ++k) group[places[k]] = unsorted[k];
  }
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

void count_smaller(const std::int32_t* items, Index count, std::int32_t* smaller) {
  static const auto loop = SPARSOR_FOR_TARGET(rank);
  loop(items, count, smaller);
}

void sort_short_groups(std::int32_t* items, std::span<const std::uint32_t> ends) {
  static const auto loop = SPARSOR_FOR_TARGET(sort_groups);
  loop(items, ends);
}

}  // namespace sparsor::detail
#endif
