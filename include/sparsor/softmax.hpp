// Exponentials that sum to 1 along an axis.
#pragma once

#include <sparsor/sparse_tensor.hpp>

#pragma GCC visibility push(default)
namespace sparsor {

/// exp(x) / sum(exp(x)) along an axis, free of overflow.
Tensor softmax(const Tensor& x, int axis);
/// The logarithm of that, which stays finite where it underflows.
Tensor log_softmax(const Tensor& x, int axis);
/// The softmax of the stored entries alone, on x's pattern, with a fill of 0.
SparseTensor stored_softmax(const SparseTensor& x, int axis);

}  // namespace sparsor
#pragma GCC visibility pop
