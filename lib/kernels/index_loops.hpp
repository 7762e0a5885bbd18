// Short loops over indices that gain from the widest vectors.
#pragma once

#include <array>

#include "kernels/cached_sort.hpp"

namespace sparsor::detail {

/// keys[k] = in[begin + k] << shift, joined to what keys[k] holds unless `is_first`.
void pack_bits(const IndexArray& in, Index begin, Index end, int shift, bool is_first, Key* keys);
/// out[begin + k] = `bits` bits of keys[k], from bit `shift` up.
void unpack_bits(const Key* keys, int shift, int bits, const IndexArray& out, Index begin,
                 Index end);

inline constexpr Index kRankedRoom = 96;
/// What is left of an int32 beside a position in that room.
inline constexpr int kRankedBits = 31 - bits_in(kRankedRoom);

/// Orders a few numbers by counting the smaller ones. It works on whole vectors, so every item
/// must hold something.
struct Ranking {
  /// places[k] = how many of the first `count` items are below items[k].
  void rank(Index count);
  /// Each key's place when they are sorted, stably, by kRankedBits bits from `shift` up.
  void rank_keys(const Key* keys, Index count, int shift);

  std::array<std::int32_t, kRankedRoom> items{}, places;
};

}  // namespace sparsor::detail
