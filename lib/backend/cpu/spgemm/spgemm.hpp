// The product of two sparse matrices by Gustavson's method, over the triples (i, k, j) for which
// A[i][k] and B[k][j] are both stored:
//
//   product:       C[i][j] = sum over k of A[i][k] * B[k][j]
//   left adjoint:  A[i][k] = sum over j of C[i][j] * B[k][j]
#pragma once

#include "core/memory/array.hpp"
#include "core/dtypes.hpp"

namespace sparsor::detail {

struct CompressedRows {
  IndexArray starts, columns;
};

struct ProductPatterns {
  CompressedRows a, b;
  /// The number of B's columns. Each thread takes scratch space in proportion to it.
  Index width;
};

/// C's entries, sorted.
struct ProductEntries {
  IndexArray rows, columns;
  Buffer values;
};

/// LimitError if C has too many entries.
ProductEntries multiply_sparse(const ProductPatterns& patterns, DType dtype, const void* a_values,
                               const void* b_values);

void left_adjoint_values(const ProductPatterns& patterns, const CompressedRows& c, DType dtype,
                         const void* c_values, const void* b_values, void* a_values);

}  // namespace sparsor::detail
