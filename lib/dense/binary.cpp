// The binary dispatcher, and the other elementwise ops with several operands.
#include <sparsor/masks.hpp>

#include "core/fail.hpp"
#include "dense/elementwise.hpp"
#include "dense/record.hpp"
#include "dense/reduce/statistics.hpp"
#include "dense/steps.hpp"

namespace sparsor {

using namespace detail;

namespace {

Tensor branch(const Scalar& number, DType beside) {
  return constant("where", number, promote(beside, number));
}

}  // namespace

Tensor detail::number_operand(BinaryOp op, const Scalar& number, DType beside) {
  if (op == BinaryOp::logical_and || op == BinaryOp::logical_or || op == BinaryOp::logical_xor) {
    return constant(name(op), number, number.dtype());
  }
  const DType dtype = promote(beside, number);
  // A quotient or a comparison has a meaning even for an integer that the tensor could not hold.
  const bool widens = is_integer(dtype) && !is_integer(signature(op, dtype).result) &&
                      number.as<std::int32_t>() != number.as<std::int64_t>();
  return constant(name(op), number, widens ? DType::int64 : dtype);
}

Tensor detail::combine(BinaryOp op, Argument a, Argument b) {
  const Signature& types = signature(op, promote(a.tensor.dtype(), b.tensor.dtype()));
  if (!is_traced(a.tensor) && !is_traced(b.tensor)) return compute(types, {a, b});
  Tensor result =
      record(step::Binary{op}, {a.tensor, b.tensor}, compute(types, {a.tensor, b.tensor}));
  let_go(a.expiring);
  let_go(b.expiring);
  return result;
}

Tensor detail::combine(BinaryOp op, Argument a, const Scalar& b) {
  return combine(op, a, number_operand(op, b, a.tensor.dtype()));
}

Tensor detail::combine(BinaryOp op, const Scalar& a, Argument b) {
  return combine(op, number_operand(op, a, b.tensor.dtype()), b);
}

void detail::require_updatable(BinaryOp op, const Shape& a_shape, DType a, const Shape& b_shape,
                               DType b) {
  if (broadcast_shapes(name(op), a_shape, b_shape) != a_shape) {
    fail<ShapeError>(name(op), "in place, shape ", a_shape, " cannot take shape ", b_shape);
  }
  const DType result = signature(op, promote(a, b)).result;
  if (kind(result) > kind(a)) {
    fail<DTypeError>(name(op), "in place, ", a, " cannot hold the result, which is ", result,
                     "; convert the left side with astype first");
  }
}

void detail::require_mask(std::string_view call, DType dtype) {
  if (dtype != DType::boolean)
    fail<DTypeError>(call, "needs a bool tensor, not ", dtype, "; compare it first, as in x > 0");
}

Tensor& detail::update(BinaryOp op, Tensor& a, const Tensor& b) {
  require_updatable(op, a.shape(), a.dtype(), b.shape(), b.dtype());
  if (is_traced(a) || is_traced(b)) return a = astype(combine(op, a, b), a.dtype());
  Signature in_place = signature(op, promote(a.dtype(), b.dtype()));
  in_place.result = a.dtype();
  return a = compute(in_place, {std::move(a), b});
}

Tensor& detail::update(BinaryOp op, Tensor& a, const Scalar& b) {
  return update(op, a, number_operand(op, b, a.dtype()));
}

Tensor make_complex(const Tensor& real, const Tensor& imag) {
  Tensor result = compute(signature(InternalOp::make_complex, promote(real.dtype(), imag.dtype())),
                          {real, imag});
  if (!is_traced(real) && !is_traced(imag)) return result;
  return record(step::MakeComplex{}, {real, imag}, std::move(result));
}

Tensor where(const Tensor& condition, const Tensor& if_true, const Tensor& if_false) {
  const DType dtype = promote(if_true.dtype(), if_false.dtype());
  Tensor result = compute(signature(InternalOp::where, dtype), {if_true, if_false, condition});
  if (!is_traced(if_true) && !is_traced(if_false)) return result;
  return record(step::Where{for_tape(untraced(condition))}, {if_true, if_false}, std::move(result));
}

Tensor where(const Tensor& condition, const Tensor& if_true, Scalar if_false) {
  return where(condition, if_true, branch(if_false, if_true.dtype()));
}

Tensor where(const Tensor& condition, Scalar if_true, const Tensor& if_false) {
  return where(condition, branch(if_true, if_false.dtype()), if_false);
}

Tensor where(const Tensor& condition, Scalar if_true, Scalar if_false) {
  return where(condition, branch(if_true, if_true.dtype()), if_false);
}

Tensor clip(const Tensor& x, Scalar low, Scalar high) {
  const DType dtype = promote(promote(x.dtype(), low), high);
  require_ordered("clip", dtype);
  if (dtype == DType::int32) {  // a bound that lies past the whole range clips nothing
    low = std::max<Index>(low.as<Index>(), INT32_MIN);
    high = std::min<Index>(high.as<Index>(), INT32_MAX);
  }
  Tensor clipped = compute(signature(InternalOp::clip, dtype),
                           {x, constant("clip", low, dtype), constant("clip", high, dtype)});
  return is_traced(x) ? where(equal(clipped, x), x, clipped) : clipped;
}

}  // namespace sparsor
