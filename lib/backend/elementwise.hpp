// The primitives that treat each element by itself.
#pragma once

#include "backend/strided.hpp"
#include "core/function_ref.hpp"
#include "ops/signature.hpp"

namespace sparsor::detail::backend {

/// out = op(operands...). The operands broadcast to out's shape, and one of them may be `out`
/// itself. They are converted to the op's inputs, and its output to out's dtype. On the
/// CPU, `out` may have gaps if that takes no conversion.
void elementwise(const Signature& op, std::span<const Strided> operands, const Strided& out);

using LoopRef = FunctionRef<void(void* out, const void* const* in, Index count)>;
/// The same for a user's loop over one operand, which it reads as `input`.
void map(LoopRef loop, DType input, const Strided& x, const Strided& out);

/// Fills `to`, in any layout and dtype, with the elements of `from` in row-major order, starting
/// with number `first`. Numbers convert as `convert_number` says. The two must not overlap.
void copy(const Strided& from, const Strided& to, Index first = 0);
/// On the CPU, the same for several pairs whose targets share so many rows of one array. It goes
/// down them together, so that each cache line is fetched once.
void copy_side_by_side(std::span<const Strided> from, std::span<const Strided> to, Index rows);

}  // namespace sparsor::detail::backend
