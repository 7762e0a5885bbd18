// What each sparse primitive tells a tape about itself. Its inputs and output are dense: values on
// the patterns that are named here.
#pragma once

#include "sparse/pattern/pattern.hpp"

namespace sparsor::detail::step {

/// Inputs: the values, and then each factor.
struct Spmm {
  PatternPtr pattern;
  std::vector<AxisList> factor_axes;
  AxisList output_axes;
};
/// Inputs: each factor.
struct Sddmm {
  PatternPtr pattern;
  std::vector<AxisList> factor_axes;
};

/// The patterns of a product c = a b.
struct Triple {
  PatternPtr a, b, c;
};
/// Inputs: a's values and b's.
struct Spgemm {
  Triple patterns;
};
/// Inputs: c's values and b's.
struct SpgemmAdjoint {
  Triple patterns;
};

}  // namespace sparsor::detail::step
