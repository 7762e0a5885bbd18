// The steps of an Einstein summation on dense terms. Each sums the labels that are not needed.
#pragma once

#include "einsum/terms.hpp"

namespace sparsor::detail {

DenseTerm summed(DenseTerm term, const LabelSet& needed);
DenseTerm contract_pair(DenseTerm a, DenseTerm b, const LabelSet& needed,
                        const Subscripts& subscripts);

/// The term with its axes in the order of `labels`, and extent 1 for those that it lacks.
Tensor aligned(DenseTerm term, const Labels& labels, const Subscripts& subscripts);

}  // namespace sparsor::detail
