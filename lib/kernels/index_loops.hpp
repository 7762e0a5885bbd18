// Short loops over indices that gain from the widest vectors.
#pragma once

#include <span>

#include "kernels/cached_sort.hpp"

namespace sparsor::detail {

/// keys[k] = in[begin + k] << shift, joined to what keys[k] holds unless `is_first`.
void pack_bits(const IndexArray& in, Index begin, Index end, int shift, bool is_first, Key* keys);
/// out[begin + k] = `bits` bits of keys[k], from bit `shift` up.
void unpack_bits(const Key* keys, int shift, int bits, const IndexArray& out, Index begin,
                 Index end);

/// The most items that are ordered by counting. That many are read, since it works on whole
/// vectors.
inline constexpr Index kRankedRoom = 96;
/// smaller[k] = how many of the first `count` items are below items[k]. It has no branch to miss.
void count_smaller(const std::int32_t* items, Index count, std::int32_t* smaller);
/// Sorts each group of distinct items that has up to kRankedRoom, given where the groups end.
void sort_short_groups(std::int32_t* items, std::span<const std::uint32_t> ends);

}  // namespace sparsor::detail
