// A first-order linear recurrence down the rows of each run:
//
//   out[first] = 0,  out[r + 1] = b[r] + a[r] * out[r]
//
// Without b it is out[first] = 1, out[r + 1] = a[r] * out[r]: the exclusive running product. Its
// adjoint is the same recurrence backwards, so products get derivatives of any order, undivided.
#pragma once

#include "core/memory/array.hpp"
#include "core/dtypes.hpp"

namespace sparsor::detail {

struct Recurrence {
  DType dtype;
  const void* a;
  const void* b;  ///< may be null
  void* out;
  Index width;
  bool reverse;
};

/// Computes columns [column, column + columns) of rows [first, last), on this thread.
void run_recurrence(const Recurrence& recurrence, Index first, Index last, Index column,
                    Index columns);

}  // namespace sparsor::detail
