// What each dense primitive tells a tape about itself. Other ops are composed of these.
#pragma once

#include <optional>

#include <sparsor/op_names.hpp>

#include "backend/reduce.hpp"
#include "dense/place.hpp"
#include "dense/subview.hpp"

namespace sparsor::detail::step {

/// The same numbers in another dtype or another place.
struct Convert {};
struct Unary {
  UnaryOp op;
};
struct Binary {
  BinaryOp op;
};
struct MakeComplex {};
struct Where {
  Tensor condition;
};

struct Reshape {};
struct Broadcast {};
struct Permute {
  AxisList axes;
};
struct Piece {
  Place place;
};
/// Inputs: the whole, and the piece that is added to it.
struct AddPiece {
  Place place;
};
struct Join {
  int axis;
};
struct Gather {
  IndexArray positions;
  bool distinct;
};
/// Rows that share a position are summed.
struct Scatter {
  IndexArray positions;
  bool distinct;
};

struct FoldAxes {
  Fold fold;
  AxisList axes;
};
struct ScanAxis {
  Scan scan;
  int axis;
};
struct FoldSegments {
  Fold fold;
  IndexArray starts;
  /// For min and max: how many elements outside the input equal each result.
  std::optional<Tensor> other_ties{};
};

/// Both inputs have the same dtype and batch axes.
struct Matmul {};

}  // namespace sparsor::detail::step
