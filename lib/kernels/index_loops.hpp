// Short loops over indices that gain from the widest vectors.
#pragma once

#include "kernels/radix_sort.hpp"

namespace sparsor::detail {

/// keys[k] = in[begin + k] << shift, joined to what keys[k] holds unless `is_first`.
void pack_bits(const IndexArray& in, Index begin, Index end, int shift, bool is_first, Key* keys);
/// out[begin + k] = `bits` bits of keys[k], from bit `shift` up.
void unpack_bits(const Key* keys, int shift, int bits, const IndexArray& out, Index begin,
                 Index end);

/// The arrays of `count_smaller` have room for this many items, which is whole vectors.
inline constexpr Index kRankedRoom = 96;
/// smaller[k] = how many of the first `count` items are below items[k].
void count_smaller(const std::int32_t* items, Index count, std::int32_t* smaller);

}  // namespace sparsor::detail
