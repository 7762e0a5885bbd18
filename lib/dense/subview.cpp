#include "dense/subview.hpp"

#include <algorithm>

#include <sparsor/factories.hpp>

#include "backend/elementwise.hpp"
#include "dense/record.hpp"
#include "dense/steps.hpp"

namespace sparsor::detail {
namespace {

Tensor region_view(const Tensor& x, const Region& region) {
  Dims strides(region.shape.size(), 0);
  Index offset = 0;
  for (int axis = 0; axis < x.rank() && x.size() > 0; ++axis) {
    const auto [target, start, step] = region.axes[axis];
    strides[target] += step * x.strides()[axis];
    offset += start * x.strides()[axis];
  }
  return view(x, region.shape, strides, offset);
}

}  // namespace

Region range_region(const Shape& whole, int axis, Range range) {
  Region region{with_extent(whole, axis, range.count), {}};
  for (int a = 0; a < rank_of(whole); ++a) region.axes.push_back({a});
  region.axes[axis] = {axis, range.start, range.step};
  return region;
}

Region diagonal_region(const Shape& whole, const AxisList& targets) {
  Dims extents(std::ranges::max(targets) + 1, kExtentLimit);
  Region region;
  for (int axis = 0; axis < rank_of(whole); ++axis) {
    extents[targets[axis]] = std::min(extents[targets[axis]], whole[axis]);
    region.axes.push_back({targets[axis]});
  }
  region.shape = extents;
  return region;
}

Tensor subview(const Tensor& x, const Region& region) {
  Tensor result = region_view(x, region);
  return is_traced(x) ? record(step::Subview{region}, {x}, std::move(result)) : result;
}

Tensor embedded(const Tensor& part, const Region& region, const Shape& whole) {
  Tensor result = zeros(whole, part.dtype());
  backend::copy(raw(part), raw(region_view(result, region)));
  return is_traced(part) ? record(step::Embed{region}, {part}, std::move(result)) : result;
}

Tensor joined(const std::vector<Tensor>& parts, int axis, const Shape& shape) {
  Tensor result = allocate("concatenate", shape, parts[0].dtype());
  Index start = 0;
  for (const Tensor& part : parts) {
    const Index count = part.shape()[axis];
    backend::copy(raw(part),
                  raw(region_view(result, range_region(shape, axis, {start, count, 1}))));
    start += count;
  }
  if (std::ranges::none_of(parts, is_traced)) return result;
  return record(step::Join{axis}, parts, std::move(result));
}

}  // namespace sparsor::detail
