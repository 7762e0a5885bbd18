// The shapes of a matrix product, which all kinds of operand share.
#pragma once

#include <sparsor/tensor.hpp>

namespace sparsor::detail {

struct MatmulShapes {
  /// The operands with vectors made into matrices.
  Shape a, b;
  Shape batch;
  /// The result, without the axes that vectors were given.
  Shape result;
};
MatmulShapes matmul_shapes(const Shape& a, const Shape& b);

/// The batch axes followed by those of a matrix.
Shape batch_of(const Shape& batch, Index rows, Index columns);
/// All but the last two axes.
Shape batch_axes(const Shape& shape);

}  // namespace sparsor::detail
