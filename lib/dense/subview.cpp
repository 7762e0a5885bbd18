#include "dense/subview.hpp"

#include <algorithm>

#include "backend/elementwise.hpp"
#include "core/parallel/parallel.hpp"
#include "dense/device.hpp"
#include "dense/record.hpp"
#include "dense/steps.hpp"

namespace sparsor::detail {
namespace {

Layout layout_of(const Tensor& x) { return {x.shape(), strides_of(x)}; }

Layout narrowed(Layout layout, int axis, Range range) {
  layout.shape = with_extent(layout.shape, axis, range.count);
  if (try_element_count(layout.shape) == 0) return layout;  // its strides mean nothing
  layout.offset += range.start * layout.strides[axis];
  layout.strides[axis] *= range.step;
  return layout;
}

/// The view that `change` makes of a layout.
Tensor subview(const Tensor& x, FunctionRef<Layout(Layout)> change) {
  const Layout own = change(layout_of(x));
  Tensor result = view(x, own.shape, own.strides, own.offset);
  if (!is_traced(x)) return result;
  const auto [base, layout] = view_of(x);
  return record_piece(std::move(result), base, {change(layout)});
}

std::vector<Strided> all_placed(const std::vector<Tensor>& tensors) {
  std::vector<Strided> all(tensors.size());
  std::ranges::transform(tensors, all.begin(), [](const Tensor& x) { return placed(x); });
  return all;
}

}  // namespace

Shape diagonal_shape(const Shape& whole, const AxisList& targets) {
  Dims extents(std::ranges::max(targets) + 1, kExtentLimit);
  for (int axis = 0; axis < rank_of(whole); ++axis) {
    extents[targets[axis]] = std::min(extents[targets[axis]], whole[axis]);
  }
  return extents;
}

Tensor sliced(const Tensor& x, int axis, Range range) {
  return subview(x, [&](Layout whole) { return narrowed(std::move(whole), axis, range); });
}

Tensor sliced(const Tensor& x, std::span<const Range> ranges) {
  return subview(x, [&](Layout layout) {
    for (int axis = 0; const Range& range : ranges)
      layout = narrowed(std::move(layout), axis++, range);
    return layout;
  });
}

Tensor on_diagonal(const Tensor& x, const AxisList& targets) {
  return subview(x, [&](const Layout& whole) {
    const Shape shape = diagonal_shape(whole.shape, targets);
    Dims strides(shape.size(), 0);
    for (int axis = 0; axis < x.rank() && x.size() > 0; ++axis)
      strides[targets[axis]] += whole.strides[axis];
    return Layout{shape, strides, whole.offset};
  });
}

Tensor joined(const std::vector<Tensor>& parts, int axis, const Shape& shape) {
  Tensor result =
      allocate("concatenate", shape, parts[0].dtype(), common_device("concatenate", parts));
  std::vector<Tensor> places;
  for (Index start = 0; const Tensor& part : parts) {
    places.push_back(sliced(result, axis, {start, part.shape()[axis], 1}));
    start += part.shape()[axis];
  }
  const Index rows = result.size() > kGrain
                         ? element_count("concatenate", extents_of(shape, axis_range(0, axis)))
                         : 1;
  if (rows > 1 && result.device() == Device::cpu) {
    backend::copy_side_by_side(all_placed(parts), all_placed(places), rows);
  } else {
    for (std::size_t k = 0; k < parts.size(); ++k)
      on(result.device()).copy(placed(parts[k]), placed(places[k]));
  }
  if (std::ranges::none_of(parts, is_traced)) return result;
  return record(step::Join{axis}, parts, std::move(result));
}

}  // namespace sparsor::detail
