// The dense matrix product: its shapes, dtypes and batches.
#include "dense/matmul.hpp"

#include <sparsor/contractions.hpp>
#include <sparsor/convert.hpp>
#include <sparsor/factories.hpp>

#include "backend/products.hpp"
#include "core/fail.hpp"
#include "dense/record.hpp"
#include "dense/steps.hpp"
#include "dense/views.hpp"

namespace sparsor {

using namespace detail;

namespace {

Tensor ready(const Tensor& x, DType dtype) {
  const Tensor converted = astype(x, dtype);
  return backend::suits_gemm(raw(converted)) ? converted : copy(converted);
}

/// Both have the same dtype and batch axes.
Tensor multiply_batches(const Tensor& a, const Tensor& b) {
  const Shape shape = with_extent(a.shape(), a.rank() - 1, b.shape()[-1]);
  if (a.size() == 0 || b.size() == 0) return zeros(shape, a.dtype());
  Tensor result = allocate("matmul", shape, a.dtype());
  backend::gemm(raw(a), raw(b), raw(result));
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
