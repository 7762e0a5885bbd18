// What each dense primitive tells a tape about itself. Other ops are composed of these.
#pragma once

#include <memory>

#include <sparsor/op_names.hpp>

#include "core/array.hpp"
#include "core/shapes.hpp"
#include "kernels/fold.hpp"

namespace sparsor::detail::step {

/// The same numbers in another dtype or another place.
struct Convert {};
struct Unary {
  UnaryOp op;
};
struct Reshape {};
struct Permute {
  AxisList axes;
};
struct Gather {
  IndexArray positions;
  bool distinct;
};
struct Scatter {
  IndexArray positions;
};
struct FoldSegments {
  Fold fold;
  IndexArray starts;
};

}  // namespace sparsor::detail::step
