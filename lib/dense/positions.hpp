// From the caller's tensors to positions.
#pragma once

#include <sparsor/tensor.hpp>

#include "core/memory/array.hpp"

namespace sparsor::detail {

enum class Negative { refused, from_end };

/// The integers, flattened and checked against an extent. `role` names one of them in an error.
IndexArray read_positions(std::string_view call, std::string_view role, const Tensor& integers,
                          Index extent, Negative negative);

/// The row-major positions of the elements that are not zero.
IndexArray nonzero_positions(const Tensor& x);

}  // namespace sparsor::detail
