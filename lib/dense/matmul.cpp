// The dense matrix product: its shapes, dtypes and batches.
#include "dense/matmul.hpp"

#include <sparsor/contractions.hpp>
#include <sparsor/convert.hpp>

#include "backend/products.hpp"
#include "core/fail.hpp"
#include "dense/device.hpp"
#include "dense/record.hpp"
#include "dense/steps.hpp"
#include "dense/views.hpp"

namespace sparsor {

using namespace detail;

namespace {

/// An operand as the batch of matrices that the back end multiplies. It copies only if it must.
class Matrices {
 public:
  /// `shape` is x's, with an axis added if x is a vector.
  Matrices(const Tensor& x, const Shape& shape, const Shape& batch, DType dtype)
      : shape_(dims_of(batch)), strides_(batch.size(), 0) {
    shape_.push_back(shape[-2]);
    shape_.push_back(shape[-1]);
    strides_.push_back(1);
    strides_.push_back(1);
    read(x);
    if (x.dtype() != dtype || !backend::suits_gemm(raw_))
      read(copy_.emplace(converted_copy("matmul", x, dtype)));
  }
  Matrices(const Matrices&) = delete;
  Matrices& operator=(const Matrices&) = delete;

  const Strided& raw() const { return raw_; }

 private:
  void read(const Tensor& x) {
    Index* stride = strides_.end() - x.rank() - (x.rank() == 1 && shape_.back() == 1 ? 1 : 0);
    for (int axis = 0; axis < x.rank(); ++axis) {
      const bool repeats = axis < x.rank() - 2 && x.shape()[axis] == 1;
      stride[axis] = repeats ? 0 : x.strides()[axis];
    }
    raw_ = {address(x), x.dtype(), x.size(), false, shape_, strides_, x.device()};
  }

  Dims shape_, strides_;
  std::optional<Tensor> copy_;
  Strided raw_{};
};

Tensor multiply_constants(const Tensor& a, const Tensor& b, const MatmulShapes& shapes,
                          DType dtype) {
  Tensor result = a.size() == 0 || b.size() == 0
                      ? filled("matmul", shapes.result, 0, dtype, a.device())
                      : allocate("matmul", shapes.result, dtype, a.device());
  if (a.size() > 0 && b.size() > 0) {
    on(a.device())
        .gemm(Matrices(a, shapes.a, shapes.batch, dtype).raw(),
              Matrices(b, shapes.b, shapes.batch, dtype).raw(), placed(result));
  }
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

MatmulShapes detail::matmul_shapes(const Shape& a, const Shape& b) {
  const auto refuse = [&](std::string_view why) {
    fail<ShapeError>("matmul", "shapes ", a, " and ", b, " do not multiply: ", why);
  };
  if (a.size() == 0 || b.size() == 0) refuse("a single number has no axis to sum over");
  MatmulShapes shapes{
      a.size() == 1 ? Shape{1, a[0]} : a, b.size() == 1 ? Shape{b[0], 1} : b, {}, {}};
  if (shapes.a[-1] != shapes.b[-2]) refuse("the inner extents differ");
  try {
    if (a.size() > 2 || b.size() > 2)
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
  if (a.device() != b.device()) return matmul(beside("matmul", a, b), beside("matmul", b, a));
  const Index k = shapes.a[-1];
  const DType dtype = promote(a.dtype(), b.dtype());
  if (a.rank() > 2 && b.rank() <= 2 && a.is_contiguous() && k > 0) {
    if (a.device() == Device::cpu)
      require_room("matmul", shapes.result, element_count("matmul", shapes.result), dtype);
    return reshaped(matmul(reshaped(a, {a.size() / k, k}), b), shapes.result);  // one tall matrix
  }
  if (!is_traced(a) && !is_traced(b) && dtype != DType::float16)
    return multiply_constants(a, b, shapes, dtype);
  const auto prepared = [&](const Tensor& x, const Shape& shape) {
    return broadcasted(astype(reshaped(x, shape), compute_dtype(dtype)),
                       batch_of(shapes.batch, shape[-2], shape[-1]));
  };
  const Tensor left = prepared(a, shapes.a);
  const Tensor right = prepared(b, shapes.b);
  const Tensor product =
      record(step::Matmul{}, {left, right}, matmul(untraced(left), untraced(right)));
  return astype(reshaped(product, shapes.result), dtype);
}

}  // namespace sparsor
