// One row for each reduction, with a serial reference.
#pragma once

#include "support.hpp"

namespace sparsor::test {

struct ReductionRow {
  std::string_view name;
  Tensor (*dense)(const Tensor&, const Axes&, KeepDims);
  SparseTensor (*sparse)(const SparseTensor&, const Axes&, KeepDims);
  Exact (*reference)(const std::vector<Exact>&);
  bool takes_complex = true;
  /// The result can be far smaller than the numbers that were added to make it.
  bool may_cancel = false;
};

std::span<const ReductionRow> reduction_rows();

/// The row's reference over these axes, which are kept.
Tensor reduce_serially(const ReductionRow& row, const Tensor& x, const std::vector<int>& axes,
                       DType result);

}  // namespace sparsor::test
