// The dense matrix product: batches, operand layouts, and the choice between BLAS and plain loops.
#include "dense/matmul.hpp"

#include <algorithm>

#include <sparsor/contractions.hpp>
#include <sparsor/convert.hpp>
#include <sparsor/factories.hpp>

#include "core/fail.hpp"
#include "dense/record.hpp"
#include "dense/steps.hpp"
#include "dense/views.hpp"
#include "backend/cpu/gemm/product.hpp"

namespace sparsor {

using namespace detail;

namespace {

/// How BLAS can see each of x's matrices in place, if it can.
std::optional<MatrixRef> layout_of(const Tensor& x) {
  const Index rows = x.shape()[-2];
  const Index columns = x.shape()[-1];
  const Index row_stride = rows == 1 ? columns : x.strides()[x.rank() - 2];
  const Index column_stride = x.strides().back();
  if (columns == 1 && row_stride == 1) return MatrixRef{nullptr, rows, true};
  if (column_stride == 1 && row_stride >= columns) return MatrixRef{nullptr, row_stride, false};
  if ((row_stride == 1 || rows == 1) && column_stride >= rows) {
    return MatrixRef{nullptr, column_stride, true};
  }
  return std::nullopt;
}

Tensor ready(const Tensor& x, DType dtype) {
  const Tensor converted = astype(x, dtype);
  return x.size() == 0 || layout_of(converted) ? converted : copy(converted);
}

const std::byte* matrix_at(const Tensor& x, Index batch) {
  Index offset = 0;
  for (int axis = x.rank() - 3; axis >= 0; batch /= x.shape()[axis--]) {
    offset += batch % x.shape()[axis] * x.strides()[axis];
  }
  return bytes(x) + (offset * item_bytes(x.dtype()));
}

/// Both have the same dtype and batch axes.
Tensor multiply_batches(const Tensor& a, const Tensor& b) {
  const Index m = a.shape()[-2];
  const Index k = a.shape()[-1];
  const Index n = b.shape()[-1];
  const Shape shape = batch_of(batch_axes(a.shape()), m, n);
  if (a.size() == 0 || b.size() == 0) return zeros(shape, a.dtype());
  Tensor result = allocate("matmul", shape, a.dtype());
  const Product layout{a.dtype(), m, k, n, layout_of(a).value(), layout_of(b).value()};
  const auto product_at = [&](Index batch) {
    Product product = layout;
    product.a.data = matrix_at(a, batch);
    product.b.data = matrix_at(b, batch);
    return product;
  };
  const auto out = [&](Index batch) {
    return bytes(result) + (batch * m * n * item_bytes(a.dtype()));
  };
  const Index batches = result.size() / (m * n);
  if (blas_takes(layout) && is_worth_blas(m, k, n)) {
    for (Index batch = 0; batch < batches; ++batch) blas_product(product_at(batch), out(batch));
    return result;
  }
  parallel_for(batches * m, grain_for(k * n), [&](Index begin, Index end) {
    for (Index batch = begin / m; batch * m < end; ++batch) {
      plain_product(product_at(batch), out(batch), std::max<Index>(begin - (batch * m), 0),
                    std::min(end - (batch * m), m));
    }
  });
  return result;
}

}  // namespace

Shape detail::batch_of(const Shape& batch, Index rows, Index columns) {
  Dims extents = dims_of(batch);
  extents.push_back(rows);
  extents.push_back(columns);
  return extents;
}

Shape detail::batch_axes(const Shape& shape) { return Dims(shape.begin(), shape.end() - 2); }

Tensor detail::matrix_transposed(const Tensor& x) {
  return permuted(x, swapped_axes(x.rank(), x.rank() - 2, x.rank() - 1));
}

MatmulShapes detail::matmul_shapes(const Shape& a, const Shape& b) {
  const auto refuse = [&](std::string_view why) {
    fail<ShapeError>("matmul", "shapes ", a, " and ", b, " do not multiply: ", why);
  };
  if (a.size() == 0 || b.size() == 0) refuse("a single number has no axis to sum over");
  MatmulShapes shapes{
      a.size() == 1 ? Shape{1, a[0]} : a, b.size() == 1 ? Shape{b[0], 1} : b, {}, {}};
  if (shapes.a[-1] != shapes.b[-2]) refuse("the inner extents differ");
  try {
    shapes.batch = broadcast_shapes("matmul", batch_axes(shapes.a), batch_axes(shapes.b));
  } catch (const ShapeError&) {
    refuse("the batch axes do not broadcast");
  }
  Dims result = dims_of(shapes.batch);
  if (a.size() > 1) result.push_back(a[-2]);
  if (b.size() > 1) result.push_back(b[-1]);
  shapes.result = result;
  return shapes;
}

Tensor matmul(const Tensor& a, const Tensor& b) {
  const MatmulShapes shapes = matmul_shapes(a.shape(), b.shape());
  const Index k = shapes.a[-1];
  if (a.rank() > 2 && b.rank() <= 2 && a.is_contiguous() && k > 0) {
    return reshaped(matmul(reshaped(a, {a.size() / k, k}), b), shapes.result);  // one tall matrix
  }
  const DType dtype = promote(a.dtype(), b.dtype());
  const auto prepared = [&](const Tensor& x, const Shape& shape) {
    return broadcasted(ready(reshaped(x, shape), compute_dtype(dtype)),
                       batch_of(shapes.batch, shape[-2], shape[-1]));
  };
  const Tensor left = prepared(a, shapes.a);
  const Tensor right = prepared(b, shapes.b);
  Tensor product = multiply_batches(left, right);
  if (is_traced(left) || is_traced(right)) {
    product = record(step::Matmul{}, {left, right}, std::move(product));
  }
  return astype(reshaped(product, shapes.result), dtype);
}

}  // namespace sparsor
