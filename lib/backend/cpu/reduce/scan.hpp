// Running sums and products over raw memory.
#pragma once

#include "backend/cpu/reduce/fold_loops.hpp"

namespace sparsor::detail {

struct Scan {
  Fold fold;  ///< sum or prod
  bool exclusive, reverse;
};

/// Scans the middle axis of a contiguous [outer, rows, width] array, in parallel. The dtype is
/// int64, float32, float64 or complex.
void run_scan(Scan scan, DType dtype, void* out, const void* in, Index outer, Index rows,
              Index width);

}  // namespace sparsor::detail
