// Finding elements of a sparse tensor: argmin, argmax, stored_top_k, nonzero and locate.
#include <sparsor/order.hpp>
#include <sparsor/structure.hpp>

#include "core/fail.hpp"
#include "dense/record.hpp"
#include "dense/reduce/statistics.hpp"
#include "sparse/access.hpp"
#include "sparse/pattern/match.hpp"
#include "sparse/slicing.hpp"

namespace sparsor {

using namespace detail;

namespace {

/// A line with no entry answers 0, which is the result's fill.
SparseTensor position_of(std::string_view call, Fold fold, const SparseTensor& x, int axis) {
  axis = check_search(call, x.shape(), x.dtype(), axis);
  const Grouping lines = group_by(*pattern_of(x), other_axes({axis}, x.rank()));
  const Index extent = x.shape()[axis];
  const IndexArray& along = pattern_of(x)->axes[axis];
  const backend::SparseLines sorted{group_starts(lines),
                                    lines.order ? pick(along, *lines.order, extent) : along, extent,
                                    x.fill()};
  const Tensor values = astype(reorder(untraced(x.values()), lines),
                               is_inexact(x.dtype()) ? DType::float64 : DType::int64);
  Tensor positions = allocate(call, {lines.pattern->count}, DType::int64, x.device());
  on(x.device()).find_stored_extremes(fold, placed(values), sorted, placed(positions));
  return make_sparse(lines.pattern, std::move(positions));
}

Tensor flat_position_of(std::string_view call, Fold fold, const SparseTensor& x) {
  return to_dense(position_of(call, fold, reshape(x, {element_count(call, x.shape())}), 0));
}

}  // namespace

SparseTensor argmin(const SparseTensor& x, int axis) {
  return position_of("argmin", Fold::min, x, axis);
}

SparseTensor argmax(const SparseTensor& x, int axis) {
  return position_of("argmax", Fold::max, x, axis);
}

Tensor argmin(const SparseTensor& x) { return flat_position_of("argmin", Fold::min, x); }

Tensor argmax(const SparseTensor& x) { return flat_position_of("argmax", Fold::max, x); }

SparseTensor stored_top_k(const SparseTensor& x, Index k, int axis) {
  require_ordered("stored_top_k", x.dtype());
  require_host("stored_top_k", x.device());
  axis = resolve_axis("stored_top_k", axis, x.shape());
  if (k < 0) fail<ValueError>("stored_top_k", "k cannot be ", k);
  const Grouping lines = group_by(*pattern_of(x), other_axes({axis}, x.rank()));
  Tensor is_kept = allocate("stored_top_k", {x.nnz()}, DType::boolean);
  backend::flag_top_k(raw(reorder(untraced(x.values()), lines)), group_starts(lines), k,
                      raw(is_kept));
  if (lines.order) is_kept = scatter(is_kept, *lines.order, x.nnz());
  return with_entries(x, nonzero_positions(is_kept));
}

Tensor nonzero(const SparseTensor& mask) {
  if (mask.rank() != 1)
    fail<ShapeError>("nonzero", "needs a vector, not shape ", mask.shape(),
                     "; prune(mask).indices() gives coordinates");
  if (!has_zero_fill(mask)) return nonzero(to_dense(mask));
  const IndexArray places =
      pick(pattern_of(mask)->axes[0], nonzero_positions(mask.values()), mask.shape()[0]);
  return astype(as_tensor(places, mask.device()), DType::int64);
}

Tensor locate(const SparseTensor& x, const Tensor& coordinates) {
  const Coordinates queries = read_coordinates("locate", coordinates, x.shape());
  return astype(as_tensor(find_all(*pattern_of(x), queries), coordinates.device()), DType::int64);
}

}  // namespace sparsor
