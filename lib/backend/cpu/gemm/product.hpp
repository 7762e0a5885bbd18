// The product of two matrices in raw memory.
#pragma once

#include "core/dtypes.hpp"

namespace sparsor::detail {

/// A matrix whose rows, or if `transposed` its columns, are contiguous and `leading` elements
/// apart.
struct MatrixRef {
  const void* data;
  Index leading;
  bool transposed;
};

/// The m x n product of an m x k and a k x n matrix. No extent is 0.
struct Product {
  DType dtype;
  Index m, k, n;
  MatrixRef a, b;
};

/// For a smaller product, calling BLAS costs more than it saves.
constexpr bool is_worth_blas(Index m, Index k, Index n) {
  return static_cast<double>(m * n) * static_cast<double>(k) >= 512;
}
/// Writes the row-major result. BLAS has its own threads, so this is not for a parallel loop.
void blas_product(const Product& product, void* out);
/// Writes rows [first, last) of the row-major result, on this thread, in any dtype but float16.
void plain_product(const Product& product, void* out, Index first, Index last);

}  // namespace sparsor::detail
