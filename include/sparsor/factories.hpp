// Tensors made from a shape.
#pragma once

#include <sparsor/sparse_tensor.hpp>

#pragma GCC visibility push(default)
namespace sparsor {

/// Every element 0.
Tensor zeros(const Shape& shape, DType dtype = DType::float64);
/// Every element 1.
Tensor ones(const Shape& shape, DType dtype = DType::float64);
/// Every element `value`.
Tensor full(const Shape& shape, Scalar value, DType dtype = DType::float64);
/// 0, 1, ..., stop - 1, as int64.
Tensor arange(Index stop);
/// `count` evenly spaced values, both ends included.
Tensor linspace(double first, double last, Index count, DType dtype = DType::float64);
/// The n x n identity.
Tensor eye(Index n, DType dtype = DType::float64);
/// No stored entry.
SparseTensor sparse_zeros(const Shape& shape, DType dtype = DType::float64);
/// The n x n identity, with n entries.
SparseTensor sparse_eye(Index n, DType dtype = DType::float64);

}  // namespace sparsor
#pragma GCC visibility pop

// Programs written for release 0.1 expect this here too.
#include <sparsor/random.hpp>
