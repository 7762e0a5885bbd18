// A few eigenpairs of a Hermitian map of constants.
#pragma once

#include <sparsor/spectral.hpp>

#include "linalg/krylov/operator.hpp"

namespace sparsor::detail {

struct EigenProblem {
  /// The most products that it may take.
  Index budget() const { return options.max_products.value_or(10'000 + (100 * order)); }

  std::string_view call;
  Map a;
  Index order;
  DType dtype;
  EigenOptions options;
  /// For some B^H B, whose tolerance is then that of B's singular triples, as far as rounding
  /// allows.
  bool is_gram = false;
};

struct EigenRows {
  /// Those that are wanted most come first, and the vectors are rows.
  Tensor values, vectors;
  /// An estimate of the map's norm, from below.
  double size;
};

/// True if so many pairs are too many for a Krylov basis, and would be found from the whole matrix.
bool needs_whole_matrix(Index order, Index k);
/// ConvergenceError if the products run out. k is 1 or more.
EigenRows find_eigenpairs(const EigenProblem& problem, Index k);

struct RitzRange {
  double least, greatest;
};
/// Estimates of the extreme eigenvalues from inside, after so many products.
RitzRange ritz_range(const Map& a, Index order, DType dtype, Index steps);

}  // namespace sparsor::detail
