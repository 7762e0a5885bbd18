// The dense factors of a product over a pattern's entries, and how each entry finds its rows.
#pragma once

#include "backend/cpu/spmm/spmm.hpp"
#include "backend/cpu/index/blocked_positions.hpp"
#include "sparse/pattern/pattern.hpp"

namespace sparsor::detail {

/// A [rows, width] matrix. An entry's coordinates on `axes`, flattened, name its row.
struct Factor {
  Tensor matrix;
  AxisList axes;
};

/// The row that each entry names. Cached on the pattern.
const IndexArray& rows_named_by(const Pattern& pattern, const AxisList& axes);
/// The route to those rows if each is one number of this dtype, where one pays. Cached likewise.
const Route* route_to_rows(const Pattern& pattern, const AxisList& axes, DType dtype);

/// The factors as contiguous matrices, which are both the kernel's operands and the step's inputs.
struct FactorMatrices {
  explicit FactorMatrices(const std::vector<Factor>& factors);

  /// `order` lists the axes as `pattern` has them.
  EntryProduct on(const Pattern& pattern, const AxisList& order, DType dtype, Index width) const;

  std::vector<Tensor> matrices;
  std::vector<AxisList> axes;
};

}  // namespace sparsor::detail
