// The elements of a dense tensor by their order: sort, median, top_k, unique and searches.
#include <iomanip>

#include <sparsor/binary.hpp>
#include <sparsor/choose.hpp>
#include <sparsor/factories.hpp>
#include <sparsor/order.hpp>
#include <sparsor/reductions.hpp>
#include <sparsor/search.hpp>
#include <sparsor/unary.hpp>

#include "backend/sort.hpp"
#include "core/fail.hpp"
#include "dense/device.hpp"
#include "dense/indexing.hpp"
#include "dense/record.hpp"
#include "dense/reduce/statistics.hpp"
#include "dense/subview.hpp"
#include "dense/views.hpp"

namespace sparsor {

using namespace detail;

namespace {

/// For a result of ours, which is contiguous and needs no check.
IndexArray as_positions(const Tensor& order) {
  return IndexArray::over(TensorAccess::buffer(order), bytes(order), order.size());
}

Tensor in_order(const Tensor& x, const Tensor& order, int axis) {
  return taken_along(x, as_positions(order), axis, order.shape());
}

/// Along the last axis.
Tensor positions_of_greatest(const Tensor& lines, Index k) {
  const int last = lines.rank() - 1;
  const Index length = lines.shape()[last];
  if (k > 24 && k > length / 16) {
    // Reversed twice, a stable sort leaves ties in their order.
    const Tensor order = argsort(sliced(lines, last, {length - 1, length, -1}));
    return (length - 1) - sliced(order, last, {length - 1, k, -1});
  }
  Tensor positions = allocate("top_k", with_extent(lines.shape(), last, k), DType::int64);
  if (positions.size() > 0) backend::top_k(raw(lines), raw(positions));
  return positions;
}

}  // namespace

Tensor sort(const Tensor& x, int axis) {
  require_ordered("sort", x.dtype());
  require_host("sort", x.device());
  axis = resolve_axis("sort", axis, x.shape());
  if (!is_traced(x)) {
    const AxisList swap = swapped_axes(x.rank(), axis, x.rank() - 1);
    const Tensor lines = permuted_view(x, swap);
    const Tensor sorted = allocate("sort", lines.shape(), x.dtype());
    if (backend::try_sort_values(raw(lines), raw(sorted)))
      return contiguous(permuted_view(sorted, swap));
  }
  return in_order(x, argsort(x, axis), axis);
}

Tensor median(const Tensor& x) { return median(flattened(x), 0); }

Tensor median(const Tensor& x, int axis) {
  require_ordered("median", x.dtype());
  require_host("median", x.device());
  axis = resolve_axis("median", axis, x.shape());
  const Index length = x.shape()[axis];
  if (length == 0) return mean(x, axis);
  const Tensor sorted = sort(x, axis);
  const Tensor middle = mean(sliced(sorted, axis, {(length - 1) / 2, 2 - (length % 2), 1}), axis);
  const Tensor greatest = reshaped(sliced(sorted, axis, {length - 1, 1, 1}), middle.shape());
  return where(isnan(greatest), greatest, middle);
}

TopK top_k(const Tensor& x, Index k, int axis) {
  require_ordered("top_k", x.dtype());
  require_host("top_k", x.device());
  axis = resolve_axis("top_k", axis, x.shape());
  if (k < 0 || k > x.shape()[axis])
    fail<ValueError>("top_k", "axis ", axis, " of shape ", x.shape(), " cannot give ", k,
                     " elements");
  const AxisList swap = swapped_axes(x.rank(), axis, x.rank() - 1);
  Tensor positions =
      contiguous(permuted_view(positions_of_greatest(permuted_view(x, swap), k), swap));
  return {in_order(x, positions, axis), std::move(positions)};
}

Unique unique(const Tensor& x) {
  require_ordered("unique", x.dtype());
  require_host("unique", x.device());
  const Index size = x.size();
  const Tensor flat = flattened(x);
  if (size == 0) return {flat, zeros(x.shape(), DType::int64), zeros({0}, DType::int64)};
  const IndexArray order =
      read_positions("unique", "position", argsort(flat), size, Negative::refused);
  const Tensor sorted = gather(untraced(flat), order, Repeats::no);
  const Tensor before = sliced(sorted, 0, {0, size - 1, 1});
  const Tensor differs =
      logical_and(not_equal(before, sliced(sorted, 0, {1, size - 1, 1})), equal(before, before));
  const Tensor edge = ones({1}, DType::boolean);
  const IndexArray starts = nonzero_positions(joined({edge, differs, edge}, 0, {size + 1}));
  const Index count = run_count(starts);
  const Tensor inverse = scatter(as_tensor(backend::ids_from_starts(starts)), order, size);
  return {gather(flat, pick(order, starts.first(count), size), Repeats::no),
          reshaped(astype(inverse, DType::int64), x.shape()),
          astype(as_tensor(starts.part(1, count)) - as_tensor(starts.first(count)), DType::int64)};
}

Tensor searchsorted(const Tensor& sorted, const Tensor& values) {
  if (sorted.rank() != 1)
    fail<ShapeError>("searchsorted", "needs a sorted vector, not shape ", sorted.shape());
  const DType dtype = compute_dtype(promote(sorted.dtype(), values.dtype()));
  require_ordered("searchsorted", dtype);
  for (const Tensor* x : {&sorted, &values}) require_host("searchsorted", x->device());
  if (sorted.size() == 0) return zeros(values.shape(), DType::int64);
  const auto ready = [&](const Tensor& x) { return contiguous(astype(untraced(x), dtype)); };
  Tensor found = allocate("searchsorted", values.shape(), DType::int64);
  const FloatModeScope default_mode;
  backend::search_sorted(raw(ready(sorted)), raw(ready(values)), raw(found));
  return found;
}

Tensor index_of(const Tensor& keys, const Tensor& wanted, std::optional<Index> absent) {
  constexpr std::string_view kCall = "index_of";
  if (keys.rank() != 1) fail<ShapeError>(kCall, "needs a vector of keys, not shape ", keys.shape());
  const DType dtype = promote(keys.dtype(), wanted.dtype());
  require_ordered(kCall, dtype);
  for (const Tensor* x : {&keys, &wanted}) require_host(kCall, x->device());
  const Tensor sought = flattened(untraced(wanted));
  Tensor positions = broadcasted(scalar(Index{-1}), sought.shape());
  if (keys.size() > 0) {
    const Tensor promoted = astype(untraced(keys), dtype);
    const Tensor order = argsort(promoted);
    const Tensor sorted = gather(promoted, as_positions(order), Repeats::no);
    const IndexArray places = as_positions(minimum(searchsorted(sorted, sought), keys.size() - 1));
    positions = where(equal(gather(sorted, places, Repeats::maybe), sought),
                      gather(order, places, Repeats::maybe), -1);
  }
  const Tensor lacking = positions < 0;
  if (!absent && any(lacking)) {
    const Tensor first = sliced(sought, 0, {argmax(lacking).item<Index>(), 1, 1});
    fail<IndexError>(kCall,
                     is_inexact(first.dtype()) ? text(std::setprecision(17), first.item<double>())
                                               : text(first.item<Index>()),
                     " is not among the keys; to allow that, give a position for it, such as -1");
  }
  return reshaped(where(lacking, absent.value_or(-1), positions), wanted.shape());
}

}  // namespace sparsor
