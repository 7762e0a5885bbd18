// A whole Einstein summation: its operands as terms, its cached plan, and the run of the steps.
#pragma once

#include <optional>
#include <span>

#include <sparsor/contractions.hpp>

namespace sparsor::detail {

/// With no text of subscripts, it is `matmul` of two operands.
AnyOperand contract(std::string_view call, std::optional<std::string_view> text,
                    std::span<const AnyOperand> operands, bool gives_sparse);

}  // namespace sparsor::detail
