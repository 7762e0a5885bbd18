// The dispatcher of all elementwise ops, and the rules of binary ops that sparse tensors share.
#pragma once

#include <optional>
#include <tuple>

#include <sparsor/binary.hpp>

#include "dense/device.hpp"
#include "dense/fusion/defer.hpp"

namespace sparsor::detail {

Tensor defer_op(const Signature& op, std::span<const Argument> operands, TensorList tensors,
                const Shape& shape, Device device);

/// The op on operands that broadcast together, unrecorded. The result takes the memory of an
/// expiring operand if one fits, which is then moved from.
// NOLINTBEGIN(modernize-avoid-c-arrays): braces give only these a length
template <std::size_t N>
Tensor compute(const Signature& op, const Argument (&operands)[N]) {
  const Tensor& first = operands[0].tensor;
  std::optional<Shape> broadcast;
  for (const auto& [x, expiring] : std::span(operands).subspan(1)) {
    const Shape& shape = broadcast ? *broadcast : first.shape();
    if (x.rank() > 0 && shape != x.shape()) broadcast = broadcast_shapes(op.name, shape, x.shape());
  }
  const Shape& shape = broadcast ? *broadcast : first.shape();
  const Index size = broadcast ? element_count(op.name, shape) : first.size();
  const auto of_each = [&]<std::size_t... K>(std::index_sequence<K...>, const auto& f) {
    return std::array{f(operands[K].tensor)...};
  };
  const auto tensors = of_each(std::make_index_sequence<N>(), [](const Tensor& x) { return &x; });
  const Device device =
      std::apply([&](const auto*... x) { return common_device(op.name, *x...); }, tensors);
  if (should_defer(size, tensors) && !op.may_throw)
    return defer_op(op, operands, tensors, shape, device);
  const auto inputs =
      of_each(std::make_index_sequence<N>(), [](const Tensor& x) { return placed(x); });
  for (const auto& [x, expiring] : operands) {
    if (expiring == nullptr || x.dtype() != op.result || x.device() != device ||
        !is_writable(*expiring) || x.shape() != shape) {
      continue;
    }
    on(device).elementwise(op, inputs, placed(x));
    TensorAccess::set_trace(*expiring, nullptr);
    return std::move(*expiring);
  }
  return [&] {  // apart, so that the result is made in the caller's place
    Tensor result =
        broadcast || !first.is_contiguous()
            ? TensorAccess::over(allocate_items(op.name, shape, size, op.result, device), op.result,
                                 shape, size, device)
            : TensorAccess::like(op.name, first, op.result, device);
    on(device).elementwise(op, inputs, placed(result));
    return result;
  }();
}
// NOLINTEND(modernize-avoid-c-arrays)

/// True where |a - b| <= atol + rtol |b|, or a == b. ValueError for a tolerance below 0.
Tensor is_close(std::string_view call, const Tensor& a, const Tensor& b, double rtol, double atol);

/// The number as an operand of `op` beside a tensor of this dtype.
Tensor number_operand(BinaryOp op, const Scalar& number, DType beside);

/// The checks of += and its kin: the left side's shape stays, and so does its kind of number.
void require_updatable(BinaryOp op, const Shape& a_shape, DType a, const Shape& b_shape, DType b);

}  // namespace sparsor::detail
