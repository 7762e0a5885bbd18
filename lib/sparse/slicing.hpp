// The parts of a sparse tensor, for callers that have checked their arguments.
#pragma once

#include <sparsor/sparse_tensor.hpp>

#include "dense/indexing.hpp"
#include "dense/subview.hpp"

namespace sparsor::detail {

SparseTensor sliced(const SparseTensor& x, int axis, Range range);
SparseTensor sliced(const SparseTensor& x, std::span<const Range> ranges);
SparseTensor taken(const SparseTensor& x, const IndexArray& positions, int axis);
SparseTensor on_diagonal(const SparseTensor& x, const AxisList& targets);

/// x with these entries alone, which ascend.
SparseTensor with_entries(const SparseTensor& x, const IndexArray& entries);

}  // namespace sparsor::detail
