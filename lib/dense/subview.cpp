#include "dense/subview.hpp"

#include <algorithm>

#include <sparsor/factories.hpp>

#include "backend/cpu/block_reader.hpp"
#include "dense/record.hpp"
#include "dense/steps.hpp"

namespace sparsor::detail {
namespace {

Tensor window_view(const Tensor& x, const Window& window) {
  Dims strides(window.shape.size(), 0);
  Index offset = 0;
  for (int axis = 0; axis < x.rank() && x.size() > 0; ++axis) {
    const auto [target, start, step] = window.axes[axis];
    strides[target] += step * x.strides()[axis];
    offset += start * x.strides()[axis];
  }
  return view(x, window.shape, strides, offset);
}

/// Writes through a view of a tensor that was just allocated.
void write_through(const Tensor& window, const Tensor& source) {
  parallel_for(source.size(), kGrain, [&](Index begin, Index end) {
    Reader in(source, window.dtype());
    Reader(window, window.dtype()).write(begin, end - begin, in.read(begin, end - begin));
  });
}

}  // namespace

Window range_window(const Shape& whole, int axis, Range range) {
  Window window{with_extent(whole, axis, range.count), {}};
  for (int a = 0; a < rank_of(whole); ++a) window.axes.push_back({a});
  window.axes[axis] = {axis, range.start, range.step};
  return window;
}

Window diagonal_window(const Shape& whole, const AxisList& targets) {
  Dims extents(std::ranges::max(targets) + 1, kExtentLimit);
  Window window;
  for (int axis = 0; axis < rank_of(whole); ++axis) {
    extents[targets[axis]] = std::min(extents[targets[axis]], whole[axis]);
    window.axes.push_back({targets[axis]});
  }
  window.shape = extents;
  return window;
}

Tensor through_window(const Tensor& x, const Window& window) {
  Tensor result = window_view(x, window);
  return is_traced(x) ? record(step::ThroughWindow{window}, {x}, std::move(result)) : result;
}

Tensor embedded(const Tensor& part, const Window& window, const Shape& whole) {
  Tensor result = zeros(whole, part.dtype());
  write_through(window_view(result, window), part);
  return is_traced(part) ? record(step::Embed{window}, {part}, std::move(result)) : result;
}

Tensor joined(const std::vector<Tensor>& parts, int axis, const Shape& shape) {
  Tensor result = allocate("concatenate", shape, parts[0].dtype());
  Index start = 0;
  for (const Tensor& part : parts) {
    const Index count = part.shape()[axis];
    write_through(window_view(result, range_window(shape, axis, {start, count, 1})), part);
    start += count;
  }
  if (std::ranges::none_of(parts, is_traced)) return result;
  return record(step::Join{axis}, parts, std::move(result));
}

}  // namespace sparsor::detail
