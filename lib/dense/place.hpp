// Part of a tensor, as a tape knows it. A traced view remembers its base, so a piece that is read
// through any number of views records one step, whose gradient costs no more than the piece.
#pragma once

#include <optional>

#include <sparsor/tensor.hpp>

#include "core/memory/array.hpp"
#include "core/shapes.hpp"

namespace sparsor::detail {

/// Where a view's elements stand among those of its base, which count in row-major order.
struct Layout {
  Shape shape;
  Dims strides;
  Index offset = 0;
};

inline Layout whole_layout(const Shape& shape) { return {shape, row_major_strides(shape)}; }
/// The shape with extent 1 on each axis whose stride is 0.
Shape without_repeats(const Shape& shape, std::span<const Index> strides);

struct ViewOf {
  Tensor base;
  Layout layout;
};

/// For a traced x. If it is no view, it is the whole of itself.
ViewOf view_of(const Tensor& x);
/// Notes that x, which was just recorded, is this view.
Tensor known_as(Tensor x, ViewOf view);

/// A view's elements, or those of some of its rows. A row of -1 is none.
struct Place {
  Layout layout;
  std::optional<IndexArray> rows{};
  bool may_repeat_rows = false;
};

/// Records that `piece` holds the elements at this place in `base`, and `fill` for no row.
Tensor record_piece(Tensor piece, const Tensor& base, const Place& place, const Scalar& fill = 0);
/// The elements at a place in a contiguous tensor.
Tensor piece_at(const Tensor& whole, const Place& place, const Scalar& fill = 0);
/// The total, or else zeros of the shape, with a piece added. An expiring total is written in
/// place.
Tensor with_piece_added(std::optional<Tensor> total, const Shape& shape, const Tensor& piece,
                        const Place& place);

}  // namespace sparsor::detail
