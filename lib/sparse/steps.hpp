// What each sparse primitive tells a tape about itself. Its inputs and output are dense: values on
// the patterns that are named here.
#pragma once

#include "sparse/pattern/pattern.hpp"

namespace sparsor::detail::step {

/// Inputs: the values, and then each factor.
struct Spread {
  PatternPtr pattern;
  std::vector<AxisList> factor_axes;
  AxisList output_axes;
};
/// Inputs: each factor.
struct Sample {
  PatternPtr pattern;
  std::vector<AxisList> factor_axes;
};

/// The patterns of a product c = a b.
struct Triple {
  PatternPtr a, b, c;
};
/// Inputs: a's values and b's.
struct SparseProduct {
  Triple patterns;
};
/// Inputs: c's values and b's.
struct LeftAdjoint {
  Triple patterns;
};

}  // namespace sparsor::detail::step
