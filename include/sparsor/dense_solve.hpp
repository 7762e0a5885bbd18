// Dense linear systems.
#pragma once

#include <sparsor/tensor.hpp>

#pragma GCC visibility push(default)
namespace sparsor {

/// The x with a x = b, by LU. b is a vector or has columns, and batches broadcast.
Tensor solve(const Tensor& a, const Tensor& b);

}  // namespace sparsor
#pragma GCC visibility pop
