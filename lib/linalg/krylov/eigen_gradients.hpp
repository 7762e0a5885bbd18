// The derivatives of some eigenpairs, from the equations that define them.
#pragma once

#include "linalg/krylov/lanczos.hpp"

namespace sparsor::detail {

/// The pairs, recorded as depending on whatever the Hermitian map `traced` does. The problem's own
/// map must last until the backward pass, and is `unit` times that one, as the pairs' size is.
EigenRows with_gradients(const EigenRows& pairs, const Map& traced, const EigenProblem& problem,
                         double unit);

}  // namespace sparsor::detail
