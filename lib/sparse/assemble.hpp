// From entries in any order to a sparse tensor.
#pragma once

#include <sparsor/sparse_tensor.hpp>

#include "sparse/pattern/coordinates.hpp"

namespace sparsor::detail {

/// The tensor with these entries, duplicates summed. The fill must already suit the dtype.
SparseTensor assemble(Coordinates coordinates, Tensor values, const Scalar& fill);
/// The same from a user's coordinates, which it checks.
SparseTensor assemble(const IndexRows& rows, const Tensor& values, const Scalar& fill);

}  // namespace sparsor::detail
