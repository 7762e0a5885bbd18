#include "dense/indexing.hpp"

#include <sparsor/convert.hpp>

#include "core/fail.hpp"
#include "dense/device.hpp"
#include "dense/fusion/defer.hpp"
#include "dense/record.hpp"
#include "dense/steps.hpp"
#include "dense/views.hpp"

namespace sparsor::detail {
namespace {

/// Copying a view goes in memory order, so it is the faster way to a large share of its rows.
bool is_read_in_place(const Tensor& x, int axis, Index rows) {
  return !x.is_contiguous() && are_few(rows, x.shape()[axis]);
}

Tensor gathered(const Tensor& x, const IndexArray& positions, const Item& fill) {
  const Shape shape = with_extent(x.shape(), 0, positions.size());
  if (x.rank() == 1 && x.is_contiguous() && x.size() > 0 && should_defer(positions.size(), x) &&
      backend::gathers_in_one_pass(positions, x.size() * item_bytes(x.dtype()))) {
    return defer(work::Gather{positions, fill}, x, shape, x.dtype());
  }
  Tensor result = allocate("take", shape, x.dtype(), x.device());
  const bool is_ready = result.size() == 0 || is_read_in_place(x, 0, positions.size());
  on(x.device())
      .gather(placed(is_ready ? x : contiguous(untraced(x))), positions, fill, placed(result));
  return result;
}

}  // namespace

Tensor gather(const Tensor& x, const IndexArray& positions, Repeats repeats, const Scalar& fill) {
  Tensor result = gathered(x, positions, to_item("take", fill, x.dtype()));
  if (!is_traced(x)) return result;
  if (!are_few(positions.size(), x.shape()[0]))
    return record(step::Gather{positions, repeats == Repeats::no, fill}, {x}, std::move(result));
  const auto [base, layout] = view_of(x);
  return record_piece(std::move(result), base, {layout, positions, repeats == Repeats::maybe},
                      fill);
}

Tensor gather_runs(const Tensor& x, const IndexArray& firsts, const IndexArray& starts,
                   Repeats repeats) {
  if (!is_host_constant(x))
    return gather(x, backend::counting_runs(firsts, starts, x.size()), repeats);
  // Special case: without a position for each element, rows of a sparse matrix come twice as fast.
  Tensor result = allocate("take", {starts[run_count(starts)]}, x.dtype());
  backend::gather_runs(raw(x), firsts, starts, raw(result));
  return result;
}

Tensor repeat_rows(const Tensor& by_run, const IndexArray& starts) {
  const IndexArray ids = planned_for<struct RunIds>(
      by_run.device(), starts, {}, [&] { return backend::ids_from_starts(starts); });
  return gather(by_run, ids, Repeats::maybe);
}

Tensor taken(const Tensor& x, const IndexArray& positions, int axis) {
  if (axis == 0) return gather(x, positions, Repeats::maybe);
  const Shape shape = with_extent(x.shape(), axis, positions.size());
  if (element_count("take", shape) == 0) return allocate("take", shape, x.dtype(), x.device());
  if (is_traced(x) || is_read_in_place(x, axis, positions.size())) {
    const AxisList swap = swapped_axes(x.rank(), 0, axis);
    return contiguous(permuted(gather(permuted(x, swap), positions, Repeats::maybe), swap));
  }
  Tensor result = allocate("take", shape, x.dtype(), x.device());
  on(x.device())
      .gather_within(placed(contiguous(x)), around_axis(x.shape(), axis), positions,
                     placed(result));
  return result;
}

Tensor taken_along(const Tensor& x, const IndexArray& positions, int axis, const Shape& shape) {
  if (x.rank() == 1 || positions.size() == 0)
    return reshaped(gather(flattened(x), positions, Repeats::maybe), shape);
  const AroundAxis layout = around_axis(x.shape(), axis);
  if (is_traced(x)) {
    const auto flat = planned_for<struct FlatPositions>(
        x.device(), positions, {layout.outer, layout.rows, layout.width}, [&] {
          const IndexArray found(positions.size(), x.size());
          backend::gather_along(raw(counting(x.size())), layout, positions, raw(found));
          return found;
        });
    return reshaped(gather(flattened(x), flat, Repeats::maybe), shape);
  }
  Tensor result = allocate("take_along_axis", shape, x.dtype(), x.device());
  on(x.device()).gather_along(placed(contiguous(x)), layout, positions, placed(result));
  return result;
}

Tensor scatter(const Tensor& x, const IndexArray& positions, Index rows, const Scalar& fill) {
  Tensor result = filled("full", with_extent(x.shape(), 0, rows), fill, x.dtype(), x.device());
  on(x.device()).scatter(placed(contiguous(untraced(x))), positions, placed(result));
  return is_traced(x) ? record(step::Scatter{positions, true, fill}, {x}, std::move(result))
                      : result;
}

IndexArray read_positions(std::string_view call, std::string_view role, const Tensor& integers,
                          Index extent, Negative negative) {
  if (!is_integer(integers.dtype())) require_integers(call, text("each ", role), integers);
  if (integers.device() != Device::cpu) {
    const auto read = [&] {
      return ArrayPlan<Negative>{
          read_positions(call, role, on_host(call, integers), extent, negative)};
    };
    if (!integers.is_contiguous()) return read().array;
    return cached_with<ArrayPlan<Negative>>(TensorAccess::buffer(integers), address(integers),
                                            integers.size(), {extent, static_cast<Index>(negative)},
                                            read)
        .array;
  }
  try {
    return backend::split_rows(raw(integers), integers.size(), {extent}, negative).axes[0];
  } catch (const OutsideShape& outside) {
    fail<IndexError>(call, role, ' ', flattened(integers).at<Index>({outside.entry}), " (item ",
                     outside.entry, ") is outside an extent of ", extent);
  }
}

IndexArray nonzero_positions(const Tensor& x) {
  const bool is_ready = x.dtype() == DType::boolean && x.is_contiguous();
  return backend::nonzero(raw(
      contiguous(on_host("nonzero", is_ready ? x : converted_copy("nonzero", x, DType::boolean)))));
}

}  // namespace sparsor::detail
