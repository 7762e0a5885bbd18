// Tensors made from a shape. A random one depends on its seed alone, not on the thread count.
#pragma once

#include <sparsor/sparse_tensor.hpp>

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

/// Uniform in [0, 1); for a complex dtype, each part is.
Tensor random_uniform(const Shape& shape, std::uint64_t seed, DType dtype = DType::float64);
/// Normal with mean 0 and variance 1; for a complex dtype, each part has variance 1/2.
Tensor random_normal(const Shape& shape, std::uint64_t seed, DType dtype = DType::float64);
/// Exactly `nnz` entries at uniformly drawn positions, with values as `random_uniform` gives them.
SparseTensor random_sparse(const Shape& shape, Index nnz, std::uint64_t seed,
                           DType dtype = DType::float64);

}  // namespace sparsor
