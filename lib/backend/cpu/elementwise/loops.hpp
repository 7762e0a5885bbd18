// For each elementwise op and dtype, a loop over contiguous elements on one thread.
#pragma once

#include "ops/signature.hpp"

namespace sparsor::detail {

/// Computes `count` results from the operands `in[0]`, `in[1]` and so on. `out` may be one of them.
using Loop = void (*)(void* out, const void* const* in, Index count);

struct OpLoops {
  Loop cached = nullptr;
  /// Special case: a vector body that writes past the cache by itself overlaps that with its
  /// arithmetic, and is 1.2 to 1.4 times as fast as through a block. `out` starts a cache line.
  Loop streamed = nullptr;
};
using LoopsByDType = std::array<OpLoops, kDTypeCount>;

/// Each family's loops for the instruction set in use. They compile in files of their own.
const LoopsByDType* unary_loops();
const LoopsByDType* binary_loops();
const LoopsByDType* weighted_loops();
const LoopsByDType* internal_loops();

inline const OpLoops& loops_of(const Signature& op) {
  static const std::array families{unary_loops(), binary_loops(), weighted_loops(),
                                   internal_loops()};
  return families[op.op.family][op.op.number][static_cast<std::size_t>(op.promoted)];
}

/// Converts elements as `convert_number` does. The two arrays must not overlap.
Loop cast_loop(DType from, DType to);

}  // namespace sparsor::detail
