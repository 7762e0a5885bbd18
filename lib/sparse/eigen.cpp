// The parts of <sparsor/eigen.hpp> that need no Eigen type. They are declared in a header of their
// own, so that the library builds without Eigen.
#include <algorithm>

#include <sparsor/convert.hpp>
#include <sparsor/detail/matrix_views.hpp>

#include "core/fail.hpp"
#include "dense/record.hpp"
#include "sparse/access.hpp"

namespace sparsor::detail {
namespace {

void require_mappable(const Tensor& values, DType dtype) {
  require_untraced("as_eigen", values);
  require_host("as_eigen", values.device());
  if (values.dtype() != dtype) {
    fail<DTypeError>("as_eigen", "asked for ", dtype, " but the tensor holds ", values.dtype(),
                     "; to_eigen converts");
  }
}

void require_one_or_two_axes(std::string_view call, const Shape& shape) {
  if (shape.size() != 1 && shape.size() != 2) {
    fail<ShapeError>(call, "needs a vector or a matrix, not shape ", shape);
  }
}

}  // namespace

StridedMatrix strided_matrix(const Tensor& x, DType dtype) {
  require_mappable(x, dtype);
  require_one_or_two_axes("as_eigen", x.shape());
  const std::byte* data = bytes(x);
  Dims strides = strides_of(x);
  if (!x.is_contiguous() && std::ranges::count(strides, 0) > 0) {
    data = TensorAccess::spelled_out(x).get(
        [&] { return TensorAccess::buffer(converted_copy("as_eigen", x, dtype)); });
    strides = row_major_strides(x.shape());
  }
  if (x.rank() == 1) return {data, x.size(), 1, strides[0], 1};
  return {data, x.shape()[0], x.shape()[1], strides[0], strides[1]};
}

StridedMatrix strided_vector(const Tensor& x, DType dtype) {
  if (x.rank() != 1) fail<ShapeError>("as_eigen_vector", "needs a vector, not shape ", x.shape());
  return strided_matrix(x, dtype);
}

Tensor unwritten_tensor(const Shape& shape, DType dtype) {
  return allocate("from_eigen", shape, dtype);
}

CompressedMatrix compressed_matrix(const SparseTensor& x, DType dtype, DType index) {
  require_mappable(x.values(), dtype);
  require_matrix("as_eigen", x.shape());
  require_zero_fill("as_eigen", x);
  require_index_room("as_eigen", x, index == DType::int32 ? INT32_MAX : INT64_MAX);
  auto& [row_starts, columns] = pattern_of(x)->lent_arrays()[index == DType::int32 ? 0 : 1];
  const auto as_index = [&](const IndexArray& array) {
    return TensorAccess::buffer(astype(as_tensor(array), index));
  };
  return {row_starts.get([&] { return as_index(pattern_of(x)->row_starts()); }),
          columns.get([&] { return as_index(pattern_of(x)->axes[1]); }), bytes(x.values())};
}

Shape eigen_shape(const Shape& shape, const EigenLimits& limits) {
  require_one_or_two_axes("to_eigen", shape);
  Shape matrix = shape;
  if (shape.size() == 1) matrix = limits.rows == 1 ? Shape{1, shape[0]} : Shape{shape[0], 1};
  const auto fits = [](Index extent, Index fixed, Index most) {
    return (fixed < 0 || extent == fixed) && (most < 0 || extent <= most);
  };
  if (!fits(matrix[0], limits.rows, limits.most_rows) ||
      !fits(matrix[1], limits.columns, limits.most_columns)) {
    fail<ShapeError>("to_eigen", "shape ", shape, " does not fit a type of at most ",
                     Shape{limits.most_rows, limits.most_columns}, ", where -1 is any extent");
  }
  return matrix;
}

void require_index_room(std::string_view call, const SparseTensor& x, Index greatest) {
  if (std::max({x.nnz(), x.shape()[0], x.shape()[1]}) > greatest) {
    fail<LimitError>(call, "an index type that ends at ", greatest, " cannot describe ", x.nnz(),
                     " entries in shape ", x.shape());
  }
}

}  // namespace sparsor::detail
