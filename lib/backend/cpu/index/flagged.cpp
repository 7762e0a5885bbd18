// The positions of set flags. Each flag is made once and kept as a bit until the counts are known.
#include <bit>
#include <cstring>
#include <numeric>

#include "backend/cpu/tuning.hpp"
#include "backend/index.hpp"

namespace sparsor::detail {
namespace {

using Word = std::uint64_t;
constexpr Index kWordBits = 64;

Word packed(const bool* flags) {
  static_assert(std::endian::native == std::endian::little);
  constexpr Word kGathersBits = 0x0102040810204080;  // moves the low bit of byte k to bit 56 + k
  Word word = 0;
  for (Index at = 0; at < kWordBits; at += 8) {
    Word eight = 0;
    std::memcpy(&eight, flags + at, sizeof eight);
    word |= (eight * kGathersBits >> 56) << at;
  }
  return word;
}

template <class I>
void write_positions(const Word* words, Interval flags, I* out) {
  for (Index first = flags.begin; first < flags.end; first += kWordBits) {
    Word word = words[first / kWordBits];
    if (word == ~Word{0}) {
      std::iota(out, out + kWordBits, static_cast<I>(first));
      out += kWordBits;
      continue;
    }
    for (; word != 0; word &= word - 1) *out++ = static_cast<I>(first + std::countr_zero(word));
  }
}

}  // namespace

IndexArray backend::flagged(Index count, FunctionRef<void(Index, Index, bool*)> flag) {
  const Array<Word> words(ceil_div(count, kWordBits));
  const std::vector<Index> offsets = chunk_offsets(count, kGrain, [&](Index begin, Index end) {
    std::array<bool, 2 * kBlock> flags;
    Index kept = 0;
    for (Index first = begin; first < end; first += std::ssize(flags)) {
      const Index length = std::min(std::ssize(flags), end - first);
      flag(first, length, flags.data());
      std::fill_n(flags.begin() + length, -length & (kWordBits - 1), false);
      for (Index at = 0; at < length; at += kWordBits) {
        kept += std::popcount(words[(first + at) / kWordBits] = packed(&flags[at]));
      }
    }
    return kept;
  });
  IndexArray positions(offsets.back(), count);
  parallel_for(count, kGrain, [&](Index begin, Index end) {
    positions.visit([&](auto* out) {
      write_positions(words.data(), {begin, end}, out + offsets[begin / kGrain]);
    });
  });
  return positions;
}

IndexArray backend::nonzero(const Strided& mask) {
  return positions_where(mask.size, [flags = mask.as<bool>()](Index i) { return flags[i]; });
}

}  // namespace sparsor::detail
