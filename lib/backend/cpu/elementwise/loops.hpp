// The op table: for each elementwise op and dtype, a loop over contiguous raw memory.
#pragma once

#include <span>

#include <sparsor/op_names.hpp>

#include "core/dtypes.hpp"

namespace sparsor::detail {

/// Computes `count` results from the operands `in[0]`, `in[1]` and so on. `out` may be one of them.
using Loop = void (*)(void* out, const void* const* in, Index count);

struct Kernel {
  Loop loop = nullptr;  ///< null if the op has no meaning for the dtype
  DType input{};        ///< what the loop reads
  DType output{};       ///< what the loop writes
  DType result{};       ///< what the tensor holds: `output`, or float16
  /// Optional: the loop, writing past the cache. `out` starts a cache line, and an Outlet is open.
  Loop streaming_loop = nullptr;
};

struct OpEntry {
  std::string_view name;
  std::array<Kernel, kDTypeCount> kernels;
};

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
  divisor_slope    ///< -a / b^2
};

/// The entries for the instruction set in use, in the order of the enumeration.
std::span<const OpEntry> unary_table();
std::span<const OpEntry> binary_table();
const OpEntry& make_complex_entry();

/// The kernel for operands of this dtype; DTypeError if there is none.
const Kernel& find_kernel(const OpEntry& op, DType dtype);
const Kernel& find_kernel(UnaryOp op, DType dtype);
const Kernel& find_kernel(BinaryOp op, DType dtype);
const Kernel& find_kernel(Weighted op, DType dtype);

/// Reads a bool, and two elements to choose between.
Loop where_loop(DType dtype);

/// Converts elements as `convert_number` does. The two arrays must not overlap.
Loop cast_loop(DType from, DType to);

}  // namespace sparsor::detail
