// Comparing whole tensors.
#pragma once

#include <sparsor/sparse_tensor.hpp>

#pragma GCC visibility push(default)
namespace sparsor {

/// True if |a - b| <= atol + rtol * |b| everywhere, after broadcasting. NaN is close to nothing.
bool allclose(const Tensor& a, const Tensor& b, double rtol = 1e-5, double atol = 1e-8);
bool allclose(const SparseTensor& a, const SparseTensor& b, double rtol = 1e-5, double atol = 1e-8);

}  // namespace sparsor
#pragma GCC visibility pop
