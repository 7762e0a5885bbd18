// Special case: a stretch of plain real arithmetic keeps its running value in the processor's
// vector registers, and reads all its arrays side by side, as a compiled loop would. That makes a
// polynomial twice as fast.
#pragma once

#include <optional>
#include <span>

#include "ops/signature.hpp"

namespace sparsor::detail {

/// What is done with the running value, which is the left operand unless the name says otherwise.
enum class Move : std::uint8_t {
  load,
  store,
  add,
  sub,
  mul,
  div,
  sub_from,
  div_into,
  neg,
  abs,
  square
};

struct AccumulatorTerm {
  Move move;
  /// True if the slot points to one number, which serves for every element.
  bool is_number = false;
  std::uint32_t slot = 0;
};

/// Nothing unless the op is such arithmetic.
std::optional<Move> move_for(const Signature& op);
/// The move that gives the same with its operands exchanged.
Move exchanged(Move move);

/// Runs the terms for `count` elements. What they store must not overlap what they are given.
using Accumulator = void (*)(std::span<const AccumulatorTerm> terms, std::byte* const* slots,
                             Index count);
Accumulator accumulator_for(DType dtype);

}  // namespace sparsor::detail
