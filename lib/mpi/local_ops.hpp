// Ops that each rank runs on its own parts.
#pragma once

#include "mpi/layout.hpp"

namespace sparsor::detail {

/// `result`, whose part is to be `op` of the operands' parts. Whole operands are cut to match where
/// they span its split axis, counted from their last.
///
/// No rank hears of another here. An error that the op raises with no elements too lies in the
/// arguments, and is thrown. Any other stays with the result, for the next call that communicates
/// to throw.
Spread computed_locally(std::string_view call, std::span<Spread> operands, const LocalOp& op,
                        Spread result);

/// The same for one operand of either kind.
template <class F>
Spread computed_locally(std::string_view call, Spread x, const Shape& shape, int axis, const F& f) {
  Spread result{{}, shape, group_of(call, {&x, 1}), x.partition, axis};
  return computed_locally(
      call, {&x, 1}, [&](std::span<AnyOperand> parts) { return of_either(parts[0], f); },
      std::move(result));
}

}  // namespace sparsor::detail
