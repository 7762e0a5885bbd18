// Random tensors. Each depends on its seed alone, not on the thread count; the last bits of normal
// numbers also depend on the instruction set.
#pragma once

#include <sparsor/sparse_tensor.hpp>

#pragma GCC visibility push(default)
namespace sparsor {

/// Uniform in [0, 1); for a complex dtype, each part is.
Tensor random_uniform(const Shape& shape, std::uint64_t seed, DType dtype = DType::float64);
/// Normal with mean 0 and variance 1; for a complex dtype, each part has variance 1/2.
Tensor random_normal(const Shape& shape, std::uint64_t seed, DType dtype = DType::float64);
/// The same two for a vector: `random_normal(n, seed)`.
template <std::integral I>
Tensor random_uniform(I length, std::uint64_t seed, DType dtype = DType::float64) {
  return random_uniform(Shape{length}, seed, dtype);
}
template <std::integral I>
Tensor random_normal(I length, std::uint64_t seed, DType dtype = DType::float64) {
  return random_normal(Shape{length}, seed, dtype);
}
/// Uniform from `low` to `high` - 1, as int64.
Tensor random_integers(const Shape& shape, Index low, Index high, std::uint64_t seed);
template <std::integral I>
Tensor random_integers(I length, Index low, Index high, std::uint64_t seed) {
  return random_integers(Shape{length}, low, high, seed);
}
/// 0, 1, ..., n - 1 in a random order, as int64.
Tensor random_permutation(Index n, std::uint64_t seed);
/// Exactly `nnz` entries at uniformly drawn positions, with values as `random_uniform` gives them.
SparseTensor random_sparse(const Shape& shape, Index nnz, std::uint64_t seed,
                           DType dtype = DType::float64);

}  // namespace sparsor
#pragma GCC visibility pop
