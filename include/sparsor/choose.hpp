// Choosing each element by a condition or between bounds.
#pragma once

#include <sparsor/sparse_tensor.hpp>

#pragma GCC visibility push(default)
namespace sparsor {

/// minimum(maximum(x, low), high). The gradient passes wherever x is within the bounds or on one.
Tensor clip(const Tensor& x, Scalar low, Scalar high);
SparseTensor clip(const SparseTensor& x, Scalar low, Scalar high);

/// `if_true` where the condition is not zero, and `if_false` elsewhere.
Tensor where(const Tensor& condition, const Tensor& if_true, const Tensor& if_false);
Tensor where(const Tensor& condition, const Tensor& if_true, Scalar if_false);
Tensor where(const Tensor& condition, Scalar if_true, const Tensor& if_false);
Tensor where(const Tensor& condition, Scalar if_true, Scalar if_false);
SparseTensor where(const SparseTensor& condition, const SparseTensor& if_true,
                   const SparseTensor& if_false);
SparseTensor where(const SparseTensor& condition, const SparseTensor& if_true, Scalar if_false);
SparseTensor where(const SparseTensor& condition, Scalar if_true, const SparseTensor& if_false);
SparseTensor where(const SparseTensor& condition, Scalar if_true, Scalar if_false);
/// The same with a dense condition, all of whose elements count as stored.
SparseTensor where(const Tensor& condition, const SparseTensor& if_true,
                   const SparseTensor& if_false);
SparseTensor where(const Tensor& condition, const SparseTensor& if_true, Scalar if_false);
SparseTensor where(const Tensor& condition, Scalar if_true, const SparseTensor& if_false);

}  // namespace sparsor
#pragma GCC visibility pop
