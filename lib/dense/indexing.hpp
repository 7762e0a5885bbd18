// Moving the rows of a tensor (its slices along axis 0) by a plan. These are the value passes of
// most sparse ops. Positions are trusted to be in range.
#pragma once

#include <sparsor/tensor.hpp>

#include "core/memory/array.hpp"

namespace sparsor::detail {

/// Whether a plan names any row twice; if not, its gradient needs no sum.
enum class Repeats { no, maybe };

/// Row i is row positions[i] of x, or `fill` where that is -1.
Tensor gather(const Tensor& x, const IndexArray& positions, Repeats repeats,
              const Scalar& fill = 0);

/// `rows` rows of `fill`, with row i of x at positions[i] unless that is -1. None may repeat.
Tensor scatter(const Tensor& x, const IndexArray& positions, Index rows, const Scalar& fill = 0);

/// The slices at these positions along any axis.
Tensor taken(const Tensor& x, const IndexArray& positions, int axis);

/// The number of elements in one row.
Index row_width(const Shape& shape);

}  // namespace sparsor::detail
