// Matrices in compressed sparse row form, in and out.
#pragma once

#include <sparsor/sparse_tensor.hpp>

#pragma GCC visibility push(default)
namespace sparsor {

/// A matrix in compressed sparse row form.
struct Csr {
  Tensor row_starts, columns, values;
};
/// Validates the arrays. A row's columns may come in any order; duplicates are summed.
SparseTensor from_csr(const Csr& csr, const Shape& shape);
/// A matrix whose fill is zero, with int32 or int64 indices.
Csr to_csr(const SparseTensor& x, DType index = DType::int64);

namespace detail {
/// `from_csr` for axis 0, and its column-major counterpart for axis 1.
SparseTensor from_compressed(Csr csr, const Shape& shape, int axis);
}  // namespace detail

}  // namespace sparsor
#pragma GCC visibility pop
