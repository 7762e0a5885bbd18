// A step's output from its inputs once more, with the same bits, for a checkpoint that dropped it.
#pragma once

#include "autodiff/rules/rules.hpp"

namespace sparsor::detail {

/// It is given constants, and the output's shape and dtype. An edit, whose rule does not read the
/// whole, moves from that.
using Recompute = Tensor (*)(const std::any& step, Leaves& inputs, const Shape&, DType);

/// Null for a step whose outputs must be kept, such as a solve or one with a rule of the user's.
Recompute recompute_for(const std::any& step);

}  // namespace sparsor::detail
