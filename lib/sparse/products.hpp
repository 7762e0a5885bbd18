// The primitives of sparse contraction. All tensors in one call have one dtype, other than float16.
#pragma once

#include <sparsor/sparse_tensor.hpp>

#include "sparse/factors.hpp"
#include "sparse/steps.hpp"

namespace sparsor::detail {

/// A [rows, width] matrix in which each entry adds its value times its factors' rows to the row
/// that its coordinates on `output_axes` name.
Tensor spread(const PatternPtr& pattern, const Tensor& values, const std::vector<Factor>& factors,
              const AxisList& output_axes, Index width);
/// For each entry, the sum along the product of its factors' rows. There is at least one factor.
Tensor sample(const PatternPtr& pattern, const std::vector<Factor>& factors);

/// sample({other, factor}) and spread(values, {factor}) onto other's axes, in one pass if it can.
std::pair<Tensor, Tensor> sample_and_spread(const PatternPtr& pattern, const Tensor& values,
                                            const Factor& factor, const Factor& other);

/// The product of two matrices whose extents are small enough to list.
SparseTensor multiply_matrices(const SparseTensor& a, const SparseTensor& b);
/// c times b's transpose, on a's pattern.
Tensor left_adjoint(const step::Triple& patterns, const Tensor& c, const Tensor& b);

}  // namespace sparsor::detail
