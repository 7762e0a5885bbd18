// Where elements are: extremes, the sorted order, non-zeros and stored entries.
#pragma once

#include <sparsor/sparse_tensor.hpp>

#pragma GCC visibility push(default)
namespace sparsor {

/// The first position of the least element along an axis, or of a NaN, as int64.
Tensor argmin(const Tensor& x, int axis);
SparseTensor argmin(const SparseTensor& x, int axis);
/// The first position of the greatest element along an axis, or of a NaN, as int64.
Tensor argmax(const Tensor& x, int axis);
SparseTensor argmax(const SparseTensor& x, int axis);
/// The same over all the elements, as a row-major position of rank 0.
Tensor argmin(const Tensor& x);
Tensor argmin(const SparseTensor& x);
Tensor argmax(const Tensor& x);
Tensor argmax(const SparseTensor& x);
/// The positions that sort each line. Equal elements keep their order, and NaN comes last.
Tensor argsort(const Tensor& x, int axis = -1);
/// The positions in a vector of the elements that are not zero.
Tensor nonzero(const Tensor& mask);
Tensor nonzero(const SparseTensor& mask);
/// Where each of [n, rank] coordinates sits in `x.values()`, or -1. To assemble again on one
/// pattern: `k.with_values(segment_sum(contributions, locate(k, coordinates), k.nnz()))`.
Tensor locate(const SparseTensor& x, const Tensor& coordinates);

}  // namespace sparsor
#pragma GCC visibility pop
