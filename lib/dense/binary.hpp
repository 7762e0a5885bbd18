// The rules of binary ops that dense and sparse tensors share.
#pragma once

#include <sparsor/binary.hpp>

namespace sparsor::detail {

/// The number as an operand of `op` beside a tensor of this dtype.
Tensor number_operand(BinaryOp op, const Scalar& number, DType beside);

/// The checks of += and its kin: the left side's shape stays, and so does its kind of number.
void require_updatable(BinaryOp op, const Shape& a_shape, DType a, const Shape& b_shape, DType b);

}  // namespace sparsor::detail
