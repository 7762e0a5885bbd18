// Patterns on which a careless method costs far more than the entries, and the meter for costs.
#pragma once

#include "support.hpp"

namespace sparsor::test {

/// Whole numbers from 1 to 3 as float64, so that sums are exact in any order.
Tensor small_numbers(Rng& rng, const Shape& shape);
/// So many entries at random, or every element, with `small_numbers`.
SparseTensor scattered_numbers(Rng& rng, const Shape& shape, Index entries);

/// A full diagonal, first row and first column.
SparseTensor arrow(Rng& rng, Index n);
/// An undirected graph with about 4 edges at each vertex, and n / 2 at one.
SparseTensor with_hub(Rng& rng, Index n);
/// The Laplacian of a grid with fixed edges, whose diagonal is twice the number of its axes.
SparseTensor poisson(const Shape& grid);
/// The same entries far apart, with extents of 2^40.
SparseTensor spread_out(const SparseTensor& x);

struct Cost {
  Index bytes, steps;
};
Cost cost_of(const std::function<void()>& f);
/// Neither the bytes nor the steps of `got` pass this multiple of those of `model`.
Check costs_at_most(double multiple, Cost model, Cost got);

}  // namespace sparsor::test
