#include "dense/place.hpp"

#include <sparsor/convert.hpp>

#include "backend/sort.hpp"
#include "dense/elementwise.hpp"
#include "dense/indexing.hpp"
#include "dense/record.hpp"
#include "dense/reduce/folds.hpp"
#include "dense/steps.hpp"
#include "dense/views.hpp"

namespace sparsor::detail {
namespace {

void add_to_view(const Tensor& total, bool is_zero, Tensor piece, const Layout& layout) {
  const Tensor target =
      view(total, without_repeats(layout.shape, layout.strides), layout.strides, layout.offset);
  if (target.shape() != piece.shape()) {
    const AxisList repeated = axes_where(axis_range(0, piece.rank()),
                                         [&](int axis) { return layout.strides[axis] == 0; });
    piece = fold_axes(Fold::sum, piece, repeated, compute_dtype(piece.dtype()));
  }
  const backend::Primitives& there = on(total.device());
  if (is_zero) return there.copy(placed(piece), placed(target));
  const Signature& add = signature(BinaryOp::add, piece.dtype());
  if (!target.is_contiguous() && (total.device() != Device::cpu || add.output != total.dtype()))
    return there.copy(placed(target + piece), placed(target));
  there.elementwise(add, std::array{placed(target), placed(piece)}, placed(target));
}

/// Adds row i of the piece to row rows[i] of `target`, which is contiguous.
void add_to_rows(const Tensor& target, Tensor piece, IndexArray rows, bool may_repeat) {
  const Index extent = target.shape()[0];
  // Special case: where most rows get something, adding in order is 3 times as fast as sorting.
  if (may_repeat && !are_few(rows.size(), extent) && piece.dtype() != DType::float16 &&
      target.device() == Device::cpu) {
    piece = contiguous(std::move(piece));
    const IndexArray left = backend::scatter_add_first(raw(piece), rows, raw(target));
    if (left.size() == 0) return;
    piece = gather(piece, left, Repeats::no);
    rows = pick(rows, left, extent);
  }
  if (may_repeat && rows.size() > 1) {
    const backend::Sorted sorted = backend::sort(
        {{{extent + 1}, rows.size(), {mapped(rows, extent, [](Index row) { return row + 1; })}}});
    if (sorted.starts) {
      if (sorted.order) piece = gather(piece, *sorted.order, Repeats::no);
      piece = fold_segments(Fold::sum, piece, *sorted.starts);
      rows = mapped(sorted.distinct.axes[0], extent, [](Index key) { return key - 1; });
    }
  }
  on(target.device())
      .scatter(placed(gather(target, rows, Repeats::no) + piece), rows, placed(target));
}

/// The position in the base of each element of these rows, or -1.
IndexArray element_positions(const Layout& layout, const IndexArray& rows, Index count,
                             Index base_size) {
  return backend::tabulate(count, base_size, [&](Index i) -> Index {
    Index position = layout.offset;
    for (int axis = rank_of(layout.shape) - 1; axis > 0; i /= layout.shape[axis--]) {
      position += i % layout.shape[axis] * layout.strides[axis];
    }
    return rows[i] < 0 ? -1 : position + (rows[i] * layout.strides[0]);
  });
}

void add_to(const Tensor& total, bool is_zero, const Tensor& piece, const Place& place) {
  const auto& [layout, rows, may_repeat] = place;
  if (!rows) return add_to_view(total, is_zero, piece, layout);
  const Tensor target = view(total, layout.shape, layout.strides, layout.offset);
  if (target.is_contiguous()) return add_to_rows(target, piece, *rows, may_repeat);
  add_to_rows(view(total, {total.size()}, {1}), flattened(piece),
              element_positions(layout, *rows, piece.size(), total.size()), true);
}

}  // namespace

Shape without_repeats(const Shape& shape, std::span<const Index> strides) {
  Dims extents = dims_of(shape);
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (strides[axis] == 0) extents[axis] = std::min<Index>(extents[axis], 1);
  }
  return extents;
}

ViewOf view_of(const Tensor& x) {
  const std::shared_ptr<const ViewOf>& known = TensorAccess::trace(x)->view;
  return known != nullptr ? *known : ViewOf{x, whole_layout(x.shape())};
}

Tensor known_as(Tensor x, ViewOf view) {
  if (is_traced(x)) TensorAccess::trace(x)->view = std::make_shared<const ViewOf>(std::move(view));
  return x;
}

Tensor record_piece(Tensor piece, const Tensor& base, const Place& place, const Scalar& fill) {
  piece = record(step::Piece{place, fill}, {base}, std::move(piece));
  return place.rows ? piece : known_as(std::move(piece), {base, place.layout});
}

Tensor piece_at(const Tensor& whole, const Place& place, const Scalar& fill) {
  const auto& [layout, rows, may_repeat] = place;
  Tensor piece = view(whole, layout.shape, layout.strides, layout.offset);
  if (rows) piece = gather(piece, *rows, Repeats::maybe, fill);
  return is_traced(whole) ? record_piece(std::move(piece), whole, place, fill) : piece;
}

Tensor with_piece_added(std::optional<Tensor> total, const Shape& shape, const Tensor& piece,
                        const Place& place) {
  const bool is_zero = !total;
  if (is_zero) total = filled("grad", shape, 0, piece.dtype(), piece.device());
  Tensor result = for_overwriting("grad", *total);
  if (piece.size() > 0) add_to(result, is_zero, untraced(piece), place);
  if (!is_traced(*total) && !is_traced(piece)) return result;
  return record(step::AddPiece{place}, {*total, piece}, std::move(result));
}

}  // namespace sparsor::detail
