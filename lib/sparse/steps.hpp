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

/// Both take a's values and b's, and give c's.
struct Spgemm {
  PatternPtr a, b, c;
};
struct MaskedProduct {
  PatternPtr a, b, c;
};

}  // namespace sparsor::detail::step
