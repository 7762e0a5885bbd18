// GraphBLAS's matrices, with owners and exceptions.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

extern "C" {
#include <GraphBLAS.h>
}

namespace bench {

using Matrix = std::shared_ptr<GB_Matrix_opaque>;

inline void check(GrB_Info status) {
  if (status != GrB_SUCCESS) {
    throw std::runtime_error("GraphBLAS failed: " + std::to_string(status));
  }
}

/// A matrix that `fill` writes, with all deferred work done.
template <class Fill>
Matrix computed(GrB_Index rows, GrB_Index columns, const Fill& fill) {
  GrB_Matrix result = nullptr;
  check(GrB_Matrix_new(&result, GrB_FP64, rows, columns));
  check(fill(result));
  check(GrB_Matrix_wait(result, GrB_MATERIALIZE));
  return {result, [](GrB_Matrix m) { GrB_Matrix_free(&m); }};
}

}  // namespace bench
