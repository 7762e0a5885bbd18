// Each number as a key whose bits sort as it does. Zeros are equal, and NaNs are the greatest.
#pragma once

#include "backend/cpu/sort/keys.hpp"

namespace sparsor::detail {

inline constexpr Key kTopBit = Key{1} << 63;

inline Key sort_key(Index value) { return static_cast<Key>(value) ^ kTopBit; }

inline Key sort_key(double value) {
  if (value != value) return ~Key{0};
  const auto bits = std::bit_cast<Key>(value == 0 ? 0.0 : value);
  return value < 0 ? ~bits : bits | kTopBit;
}

/// Calls `f` with a zero of the type that holds every number of an ordered dtype.
template <class F>
void with_ordered_type(DType dtype, const F& f) {
  return is_inexact(dtype) ? f(double{}) : f(Index{});
}

}  // namespace sparsor::detail
