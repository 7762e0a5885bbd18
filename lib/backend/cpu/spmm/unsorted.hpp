// out[rows[e]] += values[e] * x[e], with the rows in no order: a spread of width 1 with one factor.
// It saves sorting the values for a transposed SpMV. All indices are 32-bit.
#pragma once

#include "backend/cpu/spmm/spmm.hpp"
#include "backend/cpu/index/blocked_positions.hpp"

namespace sparsor::detail {

/// Sums each of `parts` runs of entries into its own vector of `length` elements in `out`. The
/// caller adds those up.
void spread_in_parts(const EntryProduct& product, const void* values, const IndexArray& rows,
                     Index parts, Index length, void* out);

/// The same, and samples[e] = other[e] * x[e], where `other` has the rows that are added to. These
/// are both gradients of an SpMV, for one scattered read an entry rather than two.
void spread_and_sample_in_parts(const EntryProduct& product, const void* values,
                                const FactorRows& other, Index parts, Index length, void* out,
                                void* samples);

/// For one vector that outgrows the caches, given the route to its rows.
void spread_by_route(const EntryProduct& product, const void* values, const Route& route,
                     Index length, void* out);

}  // namespace sparsor::detail
