#include "backend/cpu/sort/key_loops.hpp"

#include <numeric>

#include "backend/cpu/sort/sort_key.hpp"
#include "backend/cpu/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/sort/key_loops.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/vectors-inl.hpp"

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

/// A `Rank` of 0 stands for any.
template <std::size_t Rank>
HWY_NOINLINE bool pack_rows_of(const Index* __restrict rows, Index count,
                               std::span<const Index> extents, std::span<const Index> shifts,
                               Key* __restrict keys) {
  const std::size_t rank = Rank != 0 ? Rank : extents.size();
  Key signs = 0;  // negative for a coordinate below 0 or past the last
  for (Index k = 0; k < count; ++k) {
    Key key = 0;
    for (std::size_t axis = 0; axis < rank; ++axis) {
      const auto coordinate = static_cast<Key>(rows[(k * rank) + axis]);
      signs |= coordinate | (extents[axis] - 1 - coordinate);
      key |= coordinate << shifts[axis];
    }
    keys[k] = key;
  }
  return static_cast<Index>(signs) >= 0;
}

bool pack_any_rows(const Index* rows, Index count, std::span<const Index> extents,
                   std::span<const Index> shifts, Key* keys) {
  static constexpr std::array kLoops{pack_rows_of<0>, pack_rows_of<1>, pack_rows_of<2>,
                                     pack_rows_of<3>};
  return kLoops[extents.size() < kLoops.size() ? extents.size() : 0](rows, count, extents, shifts,
                                                                     keys);
}

void unpack(const Key* keys, int shift, int bits, const IndexArray& out, Index begin, Index end,
            const StreamingWriter& writer) {
  const Key mask = (Key{1} << bits) - 1;
  out.visit([&]<class I>(I* items) {
    writer.fill(items, {begin, end}, [&](I* block, Index first, Index last) {
      unpack_typed(keys + (first - begin), shift, mask, block, last - first);
    });
  });
}

template <class T>
HWY_INLINE void rank_from(T least, const T* items, Index count, T* ranks) {
  const hn::ScalableTag<T> d;
  constexpr Index kWidth = hn::MaxLanes(d);
  // Enough for most groups in one turn.
  constexpr Index kVectors = sizeof(T) == sizeof(Key) ? 4 : kWidth < 16 ? 3 : 2;
  static_assert(kRankedRoom % (kVectors * kWidth) == 0);
  for (Index first = 0; first < count; first += kVectors * kWidth) {
    std::array<hn::Vec<decltype(d)>, kVectors> own{}, below{};
    for (Index v = 0; v < kVectors; ++v) {
      own[v] = hn::LoadU(d, items + first + (v * kWidth));
      below[v] = hn::Set(d, least);
    }
    for (Index k = 0; k < count; ++k) {
      const auto other = hn::Set(d, items[k]);
      for (Index v = 0; v < kVectors; ++v)
        below[v] = kWidth * sizeof(T) == 64  // AVX-512 adds under a mask
                       ? hn::IfThenElse(other < own[v], below[v] + hn::Set(d, 1), below[v])
                       : below[v] - hn::VecFromMask(d, other < own[v]);
    }
    for (Index v = 0; v < kVectors; ++v) hn::StoreU(below[v], d, ranks + first + (v * kWidth));
  }
}

void order(const Key* keys, Index count, bool descends, Index wanted, Index* out) {
  std::array<Index, kFewKeys> items{};
  std::array<Index, kFewKeys> ranks;
  for (Index i = 0; i < count; ++i)
    items[i] = static_cast<Index>(keys[i] ^ (descends ? ~kTopBit : kTopBit));
  rank_from(Index{0}, items.data(), count, ranks.data());
  std::array<std::uint8_t, kFewKeys> ties{};
  for (Index i = 0; i < count; ++i) items[ranks[i] + ties[ranks[i]]++] = i;
  std::copy_n(items.begin(), wanted, out);
}

void make_keys(const void* numbers, bool are_floats, Index count, Key* __restrict keys) {
  for (Index i = 0; are_floats && i < count; ++i)
    keys[i] = sort_key(static_cast<const double*>(numbers)[i]);
  for (Index i = 0; !are_floats && i < count; ++i)
    keys[i] = sort_key(static_cast<const Index*>(numbers)[i]);
}

void rank(const std::int32_t* items, Index count, std::int32_t* smaller) {
  rank_from(0, items, count, smaller);
}

void rank_groups(const std::int32_t* items, std::span<const std::uint32_t> ends,
                 std::int32_t* places) {
  for (std::int32_t begin = 0; const std::int32_t end : ends) {
    if (end - begin <= kRankedRoom) {
      rank_from(begin, items + begin, end - begin, places + begin);
    } else {
      std::iota(places + begin, places + end, begin);
    }
    begin = end;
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

bool pack_rows(const Index* rows, Index count, std::span<const Index> extents,
               std::span<const Index> shifts, Key* keys) {
  static const auto loop = SPARSOR_FOR_TARGET(pack_any_rows);
  return loop(rows, count, extents, shifts, keys);
}

void unpack_bits(const Key* keys, int shift, int bits, const IndexArray& out, Index begin,
                 Index end, const StreamingWriter& writer) {
  static const auto loop = SPARSOR_FOR_TARGET(unpack);
  loop(keys, shift, bits, out, begin, end, writer);
}

void count_smaller(const std::int32_t* items, Index count, std::int32_t* smaller) {
  static const auto loop = SPARSOR_FOR_TARGET(rank);
  loop(items, count, smaller);
}

void rank_short_groups(const std::int32_t* items, std::span<const std::uint32_t> ends,
                       std::int32_t* places) {
  static const auto loop = SPARSOR_FOR_TARGET(rank_groups);
  loop(items, ends, places);
}

void order_few(const Key* keys, Index count, bool descends, Index wanted, Index* out) {
  static const auto loop = SPARSOR_FOR_TARGET(order);
  loop(keys, count, descends, wanted, out);
}

void make_sort_keys(const void* numbers, bool are_floats, Index count, Key* keys) {
  static const auto loop = SPARSOR_FOR_TARGET(make_keys);
  loop(numbers, are_floats, count, keys);
}

}  // namespace sparsor::detail
#endif
