// An elementwise op as a run-time value, and the dtypes that it reads and writes.
#pragma once

#include <sparsor/op_names.hpp>

#include "core/dtypes.hpp"

namespace sparsor::detail {

/// The ops that give w conj(f(x)) for a weight w, by their f. Derivative rules are built on them.
enum class Weighted {
  exp,  ///< of x, given x and exp(x) as a constant
  sinh,
  cosh,
  sech_squared,
  sigmoid_slope,   ///< sech(x / 2)^2 / 4
  atan_slope,      ///< 1 / (1 + x^2)
  erf_slope,       ///< 2 exp(-x^2) / sqrt(pi)
  base_slope,      ///< b a^(b - 1)
  exponent_slope,  ///< a^b log(a)
  divisor_slope,   ///< -a / b^2
  sigmoid,
  polygamma  ///< of x, given x and its order as a constant
};

enum class InternalOp {
  make_complex,
  where,
  clip,
  is_close,
  whole_power,
  linspace,
  uniform,
  normal
};

/// A value of any of the four enumerations.
struct AnyOp {
  constexpr AnyOp() = default;
  constexpr AnyOp(UnaryOp op) : number(static_cast<std::size_t>(op)) {}
  constexpr AnyOp(BinaryOp op) : family(1), number(static_cast<std::size_t>(op)) {}
  constexpr AnyOp(Weighted op) : family(2), number(static_cast<std::size_t>(op)) {}
  constexpr AnyOp(InternalOp op) : family(3), number(static_cast<std::size_t>(op)) {}

  std::size_t family = 0, number = 0;
};

inline constexpr std::size_t kMostOperands = 4;

/// An op, for operands that promote to one dtype.
struct Signature {
  std::string_view name;
  AnyOp op{};
  DType promoted{};
  std::size_t arity = 0;  ///< 0 if the op has no meaning for the dtype
  std::array<DType, kMostOperands> inputs{};
  DType output{};          ///< what the op computes
  DType result{};          ///< what a tensor holds of it: `output`, or float16
  bool may_throw = false;  ///< for some values of the operands
};

/// DTypeError if the op has no meaning for the dtype.
const Signature& signature(AnyOp op, DType promoted);

}  // namespace sparsor::detail
