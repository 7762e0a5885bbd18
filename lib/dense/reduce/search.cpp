// Finding elements of a dense tensor: argmin, argmax, argsort and nonzero.
#include "backend/sort.hpp"
#include "core/fail.hpp"
#include "dense/device.hpp"
#include "dense/indexing.hpp"
#include "dense/record.hpp"
#include "dense/reduce/statistics.hpp"
#include "dense/views.hpp"

namespace sparsor {

using namespace detail;

namespace {

Tensor position_of(std::string_view call, Fold fold, const Tensor& x, int axis) {
  axis = check_search(call, x.shape(), x.dtype(), axis);
  const Tensor in = contiguous(astype(untraced(x), compute_dtype(x.dtype())));
  Tensor result =
      allocate(call, extents_of(x.shape(), other_axes({axis}, x.rank())), DType::int64, x.device());
  if (x.size() == 0) return result;
  on(x.device()).find_extremes(fold, placed(in), around_axis(x.shape(), axis), placed(result));
  return result;
}

}  // namespace

Tensor argmin(const Tensor& x, int axis) { return position_of("argmin", Fold::min, x, axis); }

Tensor argmax(const Tensor& x, int axis) { return position_of("argmax", Fold::max, x, axis); }

Tensor argmin(const Tensor& x) { return argmin(flattened(untraced(x)), 0); }

Tensor argmax(const Tensor& x) { return argmax(flattened(untraced(x)), 0); }

Tensor argsort(const Tensor& x, int axis) {
  require_ordered("argsort", x.dtype());
  require_host("argsort", x.device());
  axis = resolve_axis("argsort", axis, x.shape());
  const AxisList swap = swapped_axes(x.rank(), axis, x.rank() - 1);
  const Tensor lines = permuted_view(x, swap);
  const Tensor order = allocate("argsort", lines.shape(), DType::int64);
  backend::argsort(raw(lines), raw(order));
  return contiguous(permuted_view(order, swap));
}

Tensor nonzero(const Tensor& mask) {
  if (mask.rank() != 1)
    fail<ShapeError>("nonzero", "needs a vector, not shape ", mask.shape(),
                     "; to_sparse(mask).indices() gives coordinates");
  return astype(as_tensor(nonzero_positions(mask), mask.device()), DType::int64);
}

}  // namespace sparsor
