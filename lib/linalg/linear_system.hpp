// The checks that dense and sparse solvers share.
#pragma once

#include <limits>

#include <sparsor/sparse_tensor.hpp>

#include "core/export.hpp"

namespace sparsor::detail {

inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

/// ValueError, with the first such place, unless every element is finite.
SPARSOR_EXPORTED void require_finite(std::string_view call, std::string_view role, const Tensor& x);
SPARSOR_EXPORTED void require_finite(std::string_view call, std::string_view role,
                                     const SparseTensor& x);

/// The verdict on a scaled matrix's reciprocal condition number.
constexpr bool is_regular(double reciprocal_condition) { return reciprocal_condition >= kEpsilon; }
/// SingularError unless `is_regular`. `place` is the matrix's index in a batch, if it is in one.
SPARSOR_EXPORTED void require_regular(const Shape& shape, double reciprocal_condition,
                                      const Shape& place = {});

/// The coordinates of the element at this row-major position.
Shape place_of(Index position, const Shape& shape);

}  // namespace sparsor::detail
