// The copy of a long run between arrays that do not overlap.
#pragma once

#include <algorithm>
#include <cstring>

#include "core/memory/array.hpp"

namespace sparsor::detail {

/// Special case: on AMD's Zen 4, glibc 2.36's copy is up to 20 times slower if the target lies just
/// past the source, give or take whole pages. A large tensor that moves by one element does.
template <class Item>
[[gnu::always_inline]] inline void copy_items(const Item* in, Index count, Item* out) {
  constexpr Index kStep = kCacheLine / sizeof(Item);
  const auto gap = reinterpret_cast<std::uintptr_t>(out) - reinterpret_cast<std::uintptr_t>(in);
  if ((gap - 1) % 4096 < 31) {
    for (; count >= kStep; count -= kStep, in += kStep, out += kStep)
      std::memcpy(out, in, kCacheLine);
  }
  std::copy_n(in, count, out);
}

}  // namespace sparsor::detail
