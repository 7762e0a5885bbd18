// Folding any set of a dense tensor's axes.
#pragma once

#include <sparsor/tensor.hpp>

#include "core/shapes.hpp"
#include "backend/cpu/reduce/fold_loops.hpp"

namespace sparsor::detail {

/// Folds x, read as `dtype` (not float16), over these axes, which stay with extent 1.
Tensor fold_axes(Fold fold, const Tensor& x, const AxisList& axes, DType dtype);

/// The shape with extent 1 on these axes.
Shape collapsed(const Shape& shape, const AxisList& axes);

}  // namespace sparsor::detail
