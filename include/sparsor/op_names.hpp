// Elementwise ops as run-time values.
#pragma once

#include <string_view>

#pragma GCC visibility push(default)
namespace sparsor {

// clang-format off
/// An op on each element of one tensor. Each is also a function of its own name.
enum class UnaryOp {
  neg, abs, sign, square, sqrt, rsqrt, reciprocal, exp, expm1, log, log1p, sin, cos, tan, asin,
  acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, erf, sigmoid, relu, floor, ceil, round, trunc,
  conj, real, imag, angle, isnan, isinf, isfinite, logical_not, log2, log10, cbrt, softplus, erfc,
  lgamma
};

/// An op on each pair of elements of two tensors. Each is also a function of its own name.
enum class BinaryOp {
  add, sub, mul, div, pow, floor_div, mod, maximum, minimum, atan2, equal, not_equal, less,
  less_equal, greater, greater_equal, logical_and, logical_or, hypot, logaddexp, logical_xor
};
// clang-format on

/// The op's name, as in the enumeration.
std::string_view name(UnaryOp op);
std::string_view name(BinaryOp op);
/// The op of this name; ValueError lists the known names.
UnaryOp unary_op(std::string_view name);
BinaryOp binary_op(std::string_view name);

}  // namespace sparsor
#pragma GCC visibility pop
