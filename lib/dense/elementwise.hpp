// The dispatcher of all elementwise ops, and the rules of binary ops that sparse tensors share.
#pragma once

#include <sparsor/binary.hpp>

#include "ops/signature.hpp"

namespace sparsor::detail {

/// The op on operands that broadcast together, unrecorded. The result takes the memory of an
/// expiring operand if one fits, which is then moved from.
Tensor compute(const Signature& op, std::initializer_list<Argument> operands);

/// True where |a - b| <= atol + rtol |b|, or a == b. ValueError for a tolerance below 0.
Tensor is_close(std::string_view call, const Tensor& a, const Tensor& b, double rtol, double atol);

/// The number as an operand of `op` beside a tensor of this dtype.
Tensor number_operand(BinaryOp op, const Scalar& number, DType beside);

/// The checks of += and its kin: the left side's shape stays, and so does its kind of number.
void require_updatable(BinaryOp op, const Shape& a_shape, DType a, const Shape& b_shape, DType b);

}  // namespace sparsor::detail
