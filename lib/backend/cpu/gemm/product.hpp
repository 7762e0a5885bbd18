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
  Index batch_step = 0;     ///< to the next matrix of a batch
  bool conjugated = false;  ///< only for the first of two vectors, in `tiled_product`
};

/// The m x n product of an m x k and a k x n matrix. No extent is 0.
struct Product {
  DType dtype;
  Index m, k, n;
  MatrixRef a, b;
};

/// True if BLAS is faster than `tiled_product` at this size, on this processor.
bool is_worth_blas(Index m, Index k, Index n);
/// Writes the row-major result. BLAS has its own threads, so this is not for a parallel loop.
void blas_product(const Product& product, void* out);
/// Writes the results of so many products of a batch, on this thread, in any dtype but float16.
void tiled_product(const Product& product, Index batches, void* out, Index out_row_step);

}  // namespace sparsor::detail
