// Folding runs of consecutive rows.
#pragma once

#include <sparsor/tensor.hpp>

#include "backend/cpu/reduce/fold_loops.hpp"

namespace sparsor::detail {

/// Row s is rows starts[s] to starts[s + 1] of x folded into one, in x's dtype. A run of one row
/// keeps its bits, and an empty run gives the identity.
Tensor fold_segments(Fold fold, const Tensor& x, const IndexArray& starts);

/// Row s folds the rows whose id is s. Ids come in any order; rows with -1 are left out.
Tensor fold_by_ids(Fold fold, const Tensor& x, const IndexArray& ids, Index runs);

}  // namespace sparsor::detail
