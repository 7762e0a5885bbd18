// SuiteSparse's three factorisations, of matrices in double precision that are already scaled. Each
// returns null where it breaks down, and keeps its analysis of the pattern in `Analyses`. They
// throw std::bad_alloc if SuiteSparse runs out of memory, and can then be called again.
#pragma once

#include <optional>

#include "solve/inverse.hpp"

struct cholmod_factor_struct;

namespace sparsor::detail {

/// What depends on the pattern alone. It is never changed once made, so copies may share it.
struct Analyses {
  std::shared_ptr<cholmod_factor_struct> cholesky;
  std::shared_ptr<void> real_lu, complex_lu;
  std::optional<Tensor> qr_column_order;
};

/// Reads one triangle only.
InversePtr factor_cholesky(const SparseTensor& a, Analyses& analyses);
InversePtr factor_lu(const SparseTensor& a, Analyses& analyses);

class QrInverse : public Inverse {
 public:
  /// Applies the inverse of R alone, whose condition is the matrix's.
  virtual Tensor apply_triangle(const Tensor& vectors, Form form) const = 0;
};
/// The matrix must not be wide.
std::shared_ptr<const QrInverse> factor_qr(const SparseTensor& a, Analyses& analyses);

}  // namespace sparsor::detail
