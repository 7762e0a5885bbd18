// Tensors as the raw arrays that Eigen maps.
#pragma once

#include <sparsor/sparse_tensor.hpp>

#pragma GCC visibility push(default)
namespace sparsor::detail {

struct StridedMatrix {
  const void* data;
  Index rows, columns, row_stride, column_stride;
};
StridedMatrix strided_matrix(const Tensor& x, DType dtype);
/// The same, but ShapeError unless x is a vector.
StridedMatrix strided_vector(const Tensor& x, DType dtype);

/// A contiguous tensor for an Eigen expression to be written into.
Tensor unwritten_tensor(const Shape& shape, DType dtype);

struct CompressedMatrix {
  const void *row_starts, *columns, *values;
};
CompressedMatrix compressed_matrix(const SparseTensor& x, DType dtype, DType index);

/// What an Eigen type allows on each axis; -1 allows any extent.
struct EigenLimits {
  Index rows, columns, most_rows, most_columns;
};
/// The shape as rows and columns; ShapeError if the type cannot have them.
Shape eigen_shape(const Shape& shape, const EigenLimits& limits);
/// LimitError unless an index type with this greatest value can describe the matrix.
void require_index_room(std::string_view call, const SparseTensor& x, Index greatest);

}  // namespace sparsor::detail
#pragma GCC visibility pop
