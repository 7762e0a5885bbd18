// A rule is a chain of ops, each of which would make its own pass over memory.
#pragma once

#include <sparsor/tensor.hpp>

#include "core/function_ref.hpp"

namespace sparsor::detail {

using Chain = FunctionRef<Tensor(const Tensor& cotangent, const Tensor& saved)>;

/// chain(cotangent, saved), where the result has saved's shape and each of its rows depends on that
/// row of both alone. Unless a tape follows them, the chain runs on a few rows at a time, in cache.
Tensor in_blocks_of_rows(Chain chain, const Tensor& cotangent, const Tensor& saved);

/// The same for a chain of elementwise ops, whose operands may broadcast.
Tensor in_blocks(Chain chain, const Tensor& cotangent, const Tensor& saved);

}  // namespace sparsor::detail
