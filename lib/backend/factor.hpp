// The primitives that factor matrices. Numbers are float64 or complex128.
#pragma once

#include "backend/products.hpp"

namespace sparsor::detail::backend {

// These take a contiguous batch of matrices in the last two axes. It is not empty, and but for a
// right-hand side it is finite. Those that return a number give the first matrix that they fail on,
// or -1.

/// It fails where an element differs from its mirror's conjugate by more than `tolerance` times the
/// largest element.
Index check_hermitian(const Strided& a, double tolerance);
/// These two read the lower triangle.
Index cholesky(const Strided& a, const Strided& out);
Index eigh(const Strided& a, const Strided& values, const Strided& vectors);
Index svd(const Strided& a, const Strided& u, const Strided& s, const Strided& vh);
/// Without q, it takes half the arithmetic.
void qr(const Strided& a, const Strided* q, const Strided& r);
/// With `log_abs`, `out` gets the signs alone.
void determinants(const Strided& a, const Strided& out, const Strided* log_abs);
/// Overwrites the right-hand sides in x.
void solve_triangular(const Strided& a, bool is_lower, const Strided& x);

/// One triangle of a square sparse matrix. Entries outside it are passed over.
struct SparseTriangle {
  CompressedRows rows;
  Strided values;
  bool is_lower;
  /// If not, every row has an entry on the diagonal.
  bool has_unit_diagonal = false;
};
/// Overwrites the rows of x with the solution for that matrix or its adjoint. Real values may go
/// with a complex x.
void substitute(const SparseTriangle& a, bool is_adjoint, const Strided& x);

/// Overwrites a matrix, which stores its whole diagonal, with L - I + U, where L U equals it on its
/// own pattern. A pivot that vanishes gives way to its row's largest entry. With `is_definite`, it
/// returns false instead, and also for a negative pivot.
bool incomplete_lu(const CompressedRows& rows, const Strided& values, bool is_definite);

struct Aggregates {
  Index count;
  /// Each node's aggregate, or -1 if it has no link.
  IndexArray ids;
  /// The link that leads from each node towards its aggregate's root, in at most two steps; or -1.
  IndexArray links;
};
/// Groups the nodes of a graph into neighbourhoods. `strengths` has a float64 for each link.
Aggregates aggregate(const CompressedRows& graph, const Strided& strengths);

}  // namespace sparsor::detail::backend
