#include "dense/elementwise.hpp"

#include <optional>

#include "backend/elementwise.hpp"
#include "core/fail.hpp"
#include "dense/access.hpp"

namespace sparsor::detail {

Tensor compute(const Signature& op, std::initializer_list<Argument> operands) {
  std::array<Strided, kMostOperands> inputs;
  std::optional<Shape> broadcast;
  const Shape* shape = &operands.begin()->tensor.shape();
  for (Strided* input = inputs.data(); const Argument& x : operands) {
    *input++ = raw(x.tensor);
    if (shape != &x.tensor.shape() && *shape != x.tensor.shape()) {
      shape = &*(broadcast = broadcast_shapes(op.name, *shape, x.tensor.shape()));
    }
  }
  for (const auto& [x, expiring] : operands) {
    if (expiring == nullptr || x.dtype() != op.result || !is_writable(x) || x.shape() != *shape)
      continue;
    backend::elementwise(op, inputs, raw(x));
    TensorAccess::set_trace(*expiring, nullptr);
    return std::move(*expiring);
  }
  Tensor result = allocate(op.name, *shape, op.result);
  backend::elementwise(op, inputs, raw(result));
  return result;
}

Tensor is_close(std::string_view call, const Tensor& a, const Tensor& b, double rtol, double atol) {
  for (const double tolerance : {rtol, atol}) {
    if (!(tolerance >= 0)) fail<ValueError>(call, "a tolerance must be 0 or more, not ", tolerance);
  }
  return compute(
      signature(InternalOp::is_close, promote(a.dtype(), b.dtype())),
      {a, b, constant(call, rtol, DType::float64), constant(call, atol, DType::float64)});
}

}  // namespace sparsor::detail
