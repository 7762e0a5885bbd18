// The checks and the scaling that dense and sparse solvers share.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include <sparsor/reductions.hpp>
#include <sparsor/unary.hpp>

#include "core/fail.hpp"

namespace sparsor::detail {

inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

/// The power of two that brings a magnitude into [1, 2). Scaling by it rounds nothing.
inline double scale_for(double magnitude) {
  return magnitude > 0 ? std::ldexp(1.0, std::min(-std::ilogb(magnitude), 1023)) : 1;
}

inline void require_finite(std::string_view call, std::string_view role, const Tensor& x) {
  if (!all(isfinite(x)).item<bool>()) {
    fail<ValueError>(call, "the ", role, " has a NaN or an infinity");
  }
}

/// SingularError if the scaled matrix's reciprocal condition number is below epsilon.
inline void require_regular(std::string_view call, const Shape& shape,
                            double reciprocal_condition) {
  if (!(reciprocal_condition >= kEpsilon)) {
    fail<SingularError>(call, "the matrix of shape ", shape,
                        " is singular to working precision: after scaling, its reciprocal "
                        "condition number is ",
                        reciprocal_condition);
  }
}

}  // namespace sparsor::detail
