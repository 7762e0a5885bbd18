// Facts about processors that more than one loop is tuned by.
#pragma once

#include "core/memory/array.hpp"

/// Goes before a loop whose output is either disjoint from an input or the very same array.
#ifdef __clang__
#define SPARSOR_INDEPENDENT_ITERATIONS _Pragma("clang loop vectorize(assume_safety)")
#else
#define SPARSOR_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

namespace sparsor::detail {

/// Elements in a block that stays in the first-level cache beside a few others.
inline constexpr Index kBlock = 512;
/// How many scattered reads ahead to prefetch, to hide a miss in every cache.
inline constexpr Index kGatherAhead = 64;
/// How many entries ahead their own arrays are fetched. Beside scattered reads, the processor falls
/// behind in doing that by itself.
inline constexpr Index kStreamAhead = 384;

}  // namespace sparsor::detail
