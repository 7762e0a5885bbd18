// From a mask to positions.
#pragma once

#include <sparsor/tensor.hpp>

#include "dense/access.hpp"
#include "dense/elementwise.hpp"

namespace sparsor::detail {

/// The row-major positions of the elements that are not zero.
inline IndexArray nonzero_positions(const Tensor& x) {
  const bool is_ready = x.dtype() == DType::boolean && x.is_contiguous();
  const Tensor mask = is_ready ? x : converted_copy("nonzero", x, DType::boolean);
  return positions_where(mask.size(), [flags = elements<bool>(mask)](Index i) { return flags[i]; });
}

}  // namespace sparsor::detail
