// Runs a loop over whole tensors: broadcasting, conversion, threading and buffer reuse.
#pragma once

#include <initializer_list>

#include <sparsor/tensor.hpp>

#include "core/function_ref.hpp"
#include "backend/cpu/elementwise/loops.hpp"

namespace sparsor::detail {

struct Operand {
  const Tensor& tensor;
  DType read_as;
};

using LoopRef = FunctionRef<void(void* out, const void* const* in, Index count)>;

/// Fills the contiguous `out` from up to three operands that broadcast to its shape. The loop
/// writes `loop_output`, which is converted to out's dtype.
void run_elementwise(const Tensor& out, std::initializer_list<Operand> operands, LoopRef loop,
                     DType loop_output, Loop streaming_loop = nullptr);

/// A result that `write` fills: in the memory of an expiring operand (or null) that fits, which is
/// then moved from, and otherwise in fresh memory.
Tensor write_result(std::string_view call, const Shape& shape, DType dtype,
                    std::initializer_list<Tensor*> expiring,
                    FunctionRef<void(const Tensor&)> write);

/// Writes x's elements to `out` in row-major order, converted to `dtype`.
void copy_elements(const Tensor& x, DType dtype, void* out);

/// A fresh contiguous copy in this dtype, with no check and no trace.
Tensor converted_copy(std::string_view call, const Tensor& x, DType dtype);

}  // namespace sparsor::detail
