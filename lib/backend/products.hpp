// The primitives that multiply and sum. All operands of one have the same dtype, never float16.
// But in `spmm`, real values may scale one complex factor of their precision.
#pragma once

#include "backend/index.hpp"

namespace sparsor::detail {

/// A contiguous [n, width] matrix, and the row of it that each entry of a sparse tensor names.
struct FactorRows {
  Strided matrix;
  IndexArray rows;
  Buffer owner{};  ///< keeps the matrix alive, if nothing else does
  /// True if, in `spmm`, the rows are known to ascend strictly within each run.
  bool are_ascending = false;
};

struct CompressedRows {
  IndexArray starts, columns;
};

/// The patterns of A and B in a sparse product.
struct ProductPatterns {
  CompressedRows a, b;
  /// The number of B's columns. Each thread takes scratch space in proportion to it.
  Index width;
};

/// The entries of a mask, sorted, and the rows of A and B that each one names.
struct MaskedPatterns {
  IndexArray rows, columns;
  CompressedRows a, b;
  /// The number of A's and B's columns.
  Index width;
};

/// The entries of C = A B, sorted.
struct ProductEntries {
  IndexArray rows, columns;
  Buffer values;
};

inline constexpr Index kMostSmallOrder = 24;

namespace backend {

/// True if `gemm` can take the matrices on x's last two axes as they lie.
bool suits_gemm(const Strided& x);
/// The product of each pair of matrices. All three have the same batch axes, and none is empty.
void gemm(const Strided& a, const Strided& b, const Strided& out);
/// On the CPU, the sum of conj(a) b, for contiguous arrays that have elements.
void conjugate_dot(const Strided& a, const Strided& b, const Strided& out);
/// On the CPU, the cross products of contiguous 3-vectors of float32 or float64.
void cross(const Strided& a, const Strided& b, const Strided& out);
/// Solves a x = b for contiguous batches in double precision, up to `kMostSmallOrder`. Returns the
/// systems that it could not prove regular and finite, whose part of `out` means nothing.
IndexArray solve_small(const Strided& a, const Strided& b, const Strided& out);
/// Error if the BLAS and LAPACK that the program runs with take 64-bit integers, since any call
/// would then crash. They can have the same symbols as those that Sparsor was built with.
SPARSOR_EXPORTED void require_narrow_blas(std::string_view call);

/// out[i][r] = the sum over the entries e of run i of values[e] F1[e][r] F2[e][r] ..., where F[e]
/// is the row of a factor that e names. This is SpMV, SpMM, MTTKRP and tensor times matrix.
void spmm(const Strided& values, const IndexArray& starts, std::vector<FactorRows> factors,
          const Strided& out);
/// The same for one vector, with entry e adding to rows[e] in any order. It does nothing, and
/// returns false, if the caller would do better to sort the entries. If x's rows ascend in
/// long runs, `source_starts` says where each begins.
bool try_unsorted_spmv(const Strided& values, const IndexArray& rows, const FactorRows& x,
                       const std::optional<IndexArray>& source_starts, const Strided& out);
/// A matrix or its transpose times a vector. It does nothing, and returns false, unless the matrix
/// is large and a stencil. `plans` belongs to its pattern.
bool try_stencil_spmv(const Strided& values, const Coordinates& matrix, const PlanCache& plans,
                      bool is_transposed, const Strided& x, const Strided& out);
/// out[e] = the sum over r of F1[e][r] F2[e][r] ...: the sampled product, which is spmm's adjoint.
void sddmm(std::vector<FactorRows> factors, const Strided& out);

/// C[i][j] = the sum over k of A[i][k] B[k][j]. LimitError if C has too many entries.
ProductEntries spgemm(const ProductPatterns& patterns, const Strided& a, const Strided& b);
/// out[e] = the sum over k of A[i][k] B[j][k], for entry e = (i, j) of a mask. It is the adjoint of
/// `spgemm`, and its own. meets[e], if asked for, is whether that sum has any term.
void masked_product(const MaskedPatterns& patterns, const Strided& a, const Strided& b,
                    const Strided& out, const Strided* meets);

}  // namespace backend
}  // namespace sparsor::detail
