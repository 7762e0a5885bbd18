// Short loops over indices that gain from the widest vectors.
#pragma once

#include <span>

#include "backend/cpu/sort/keys.hpp"
#include "backend/cpu/streaming.hpp"

namespace sparsor::detail {

/// keys[k] = in[begin + k] << shift, joined to what keys[k] holds unless `is_first`.
void pack_bits(const IndexArray& in, Index begin, Index end, int shift, bool is_first, Key* keys);
/// Packs rows with one coordinate for each axis. False if one is outside its extent.
bool pack_rows(const Index* rows, Index count, std::span<const Index> extents,
               std::span<const Index> shifts, Key* keys);
/// out[begin + k] = `bits` bits of keys[k], from bit `shift` up.
void unpack_bits(const Key* keys, int shift, int bits, const IndexArray& out, Index begin,
                 Index end, const StreamingWriter& writer);

/// The most items that are ordered by counting. That many are read, since it works on whole
/// vectors.
inline constexpr Index kRankedRoom = 96;
/// smaller[k] = how many of the first `count` items are below items[k]. It has no branch to miss.
void count_smaller(const std::int32_t* items, Index count, std::int32_t* smaller);
/// places[k] = where items[k] belongs once its group is sorted, given where the groups end. A
/// group's items are distinct, and one with more than kRankedRoom stays as it is.
void rank_short_groups(const std::int32_t* items, std::span<const std::uint32_t> ends,
                       std::int32_t* places);

/// Lines up to this long are sorted fastest by `order_few`.
inline constexpr Index kFewKeys = 64;
/// The positions of the `wanted` least keys, in order and with ties as they come. With `descends`,
/// of the greatest.
void order_few(const Key* keys, Index count, bool descends, Index wanted, Index* out);

/// `sort_key` of each number, for those of `with_ordered_type`.
void make_sort_keys(const void* numbers, bool are_floats, Index count, Key* keys);

}  // namespace sparsor::detail
