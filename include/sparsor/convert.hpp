// Conversions between dtypes, layouts and the two kinds of tensor, and comparison of values.
#pragma once

#include <sparsor/sparse_tensor.hpp>

namespace sparsor {

/// Every element, with the fill where none is stored.
Tensor to_dense(const SparseTensor& x);
/// The elements that are not zero.
SparseTensor to_sparse(const Tensor& x);
/// Drops the entries that are within `tolerance` of the fill.
SparseTensor prune(const SparseTensor& x, double tolerance = 0);

/// The same values in row-major order with no gaps; no copy if they already are.
Tensor contiguous(Tensor x);
/// A contiguous tensor that owns its memory.
Tensor copy(const Tensor& x);

/// A matrix in compressed sparse row form.
struct Csr {
  Tensor row_starts, columns, values;
};
/// Validates the arrays. A row's columns may come in any order; duplicates are summed.
SparseTensor from_csr(const Csr& csr, const Shape& shape);
/// A matrix whose fill is zero, with int32 or int64 indices.
Csr to_csr(const SparseTensor& x, DType index = DType::int64);

/// Converts the elements. Floats truncate to integers and saturate, with NaN giving 0; int64
/// wraps to int32; complex to any other kind is a DTypeError.
Tensor astype(Tensor x, DType dtype);
SparseTensor astype(SparseTensor x, DType dtype);

/// True if |a - b| <= atol + rtol * |b| everywhere, after broadcasting. NaN is close to nothing.
bool allclose(const Tensor& a, const Tensor& b, double rtol = 1e-5, double atol = 1e-8);
bool allclose(const SparseTensor& a, const SparseTensor& b, double rtol = 1e-5, double atol = 1e-8);

}  // namespace sparsor
