// Each number as a key whose bits sort as it does. Zeros are equal, and NaNs are the greatest.
#pragma once

#include "backend/cpu/sort/keys.hpp"

namespace sparsor::detail {

inline constexpr Key kTopBit = Key{1} << 63;

inline Key sort_key(Index value) { return static_cast<Key>(value) ^ kTopBit; }

inline Key sort_key(double value) {
  const auto bits = std::bit_cast<Key>(value + 0.0);  // which makes -0 positive
  const Key flipped = bits ^ (static_cast<Key>(static_cast<Index>(bits) >> 63) | kTopBit);
  return value != value ? ~Key{0} : flipped;
}

/// The reverse.
template <class T>
T number_of(Key key) {
  if constexpr (std::integral<T>) return static_cast<Index>(key ^ kTopBit);
  return std::bit_cast<T>(key ^ (static_cast<Key>(static_cast<Index>(~key) >> 63) | kTopBit));
}

/// Calls `f` with a zero of the type that holds every number of an ordered dtype.
template <class F>
void with_ordered_type(DType dtype, const F& f) {
  return is_inexact(dtype) ? f(double{}) : f(Index{});
}

}  // namespace sparsor::detail
