// The steps of an Einstein summation that have a sparse term. Each sums the labels that are not
// needed, and a sparse result stores just the elements at which entries meet.
#pragma once

#include "einsum/terms.hpp"

namespace sparsor::detail {

/// Drops from each sparse term what a far smaller one leaves unmet, from the smallest term
/// outwards. No bound could tell the planner whether a few seeds lie at a hub.
void drop_unmet_entries(std::vector<Term>& terms);

SparseTerm summed(const SparseTerm& term, const LabelSet& needed, const Summation& summation);
SparseTerm contract_pair(const SparseTerm& a, const SparseTerm& b, const LabelSet& needed,
                         const Summation& summation);
/// The product of all three, where the mask has every label of a and b but some that those share.
/// Only what the mask lets through is computed.
SparseTerm contract_masked(const SparseTerm& mask, const SparseTerm& a, const SparseTerm& b,
                           const LabelSet& needed, const Summation& summation);

/// One sparse term with any number of dense ones, in one pass over its entries.
DenseTerm contract_to_dense(const SparseTerm& sparse, const std::vector<DenseTerm>& dense,
                            const LabelSet& needed, const Summation& summation);
SparseTerm contract_to_sparse(const SparseTerm& sparse, const std::vector<DenseTerm>& dense,
                              const LabelSet& needed, const Summation& summation);
/// A mask times a dense product of two terms, where the mask has every label that is left of the
/// sparse one. The mask first drops what that one does not meet, so no unstored zero counts.
SparseTerm contract_through_dense(const SparseTerm& mask, const SparseTerm& sparse,
                                  const DenseTerm& dense, const LabelSet& needed,
                                  const Summation& summation);

}  // namespace sparsor::detail
