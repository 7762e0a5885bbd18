// Each op of a chain makes its own pass over memory, unless the chain runs on a block at a time.
#pragma once

#include <sparsor/tensor.hpp>

#include "core/function_ref.hpp"

namespace sparsor::detail {

/// Rows [first, last) of x, unrecorded.
Tensor rows_of(const Tensor& x, Index first, Index last);
/// The `rows` rows that make(first, last) gives, so many at a time and on any thread.
Tensor joined_blocks(std::string_view call, Index rows, Index block_rows,
                     FunctionRef<Tensor(Index, Index)> make);

/// f(x), where each row of the result depends on that row of x alone. Unless a tape follows x, f
/// runs on a few rows at a time, in cache.
Tensor by_rows(std::string_view call, const Tensor& x, FunctionRef<Tensor(const Tensor&)> f);

using Chain = FunctionRef<Tensor(const Tensor& cotangent, const Tensor& saved)>;

/// The same for a derivative rule, whose result has saved's shape.
Tensor in_blocks_of_rows(Chain chain, const Tensor& cotangent, const Tensor& saved);

/// The same for a chain of elementwise ops, whose operands may broadcast.
Tensor in_blocks(Chain chain, const Tensor& cotangent, const Tensor& saved);

}  // namespace sparsor::detail
