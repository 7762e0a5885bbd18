#include "sparse/ranges.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace sparsor::detail {

Range resolve_slice(std::string_view call, const Slice& range, Index extent) {
  if (range.step == 0) fail<ValueError>(call, "the step cannot be 0");
  const Index step = std::clamp(range.step, -kExtentLimit, kExtentLimit);
  const Index low = step > 0 ? 0 : -1;
  const auto clipped = [&](const std::optional<Index>& position, bool defaults_low) {
    if (!position) return defaults_low ? low : low + extent;
    return std::clamp(*position < 0 ? *position + extent : *position, low, low + extent);
  };
  const Index start = clipped(range.start, step > 0);
  const Index distance = (clipped(range.stop, step < 0) - start) * (step > 0 ? 1 : -1);
  if (distance <= 0) return {0, 0, 1};
  const Index count = ceil_div(distance, std::abs(step));
  return {start, count, count == 1 ? 1 : step};
}

Shape spliced(const Shape& shape, int axis, int replaced, const Shape& middle) {
  Dims extents(shape.begin(), shape.begin() + axis);
  for (const Index extent : middle) extents.push_back(extent);
  for (int after = axis + replaced; after < rank_of(shape); ++after) {
    extents.push_back(shape[after]);
  }
  return extents;
}

std::vector<Range> resolve_slices(std::string_view call, const std::vector<Slice>& ranges,
                                  const Shape& shape) {
  if (ranges.size() > shape.size())
    fail<ShapeError>(call, "shape ", shape, " has too few axes for ", ranges.size(), " ranges");
  std::vector<Range> resolved;
  resolved.reserve(shape.size());
  for (int axis = 0; axis < rank_of(shape); ++axis)
    resolved.push_back(
        resolve_slice(call, axis < std::ssize(ranges) ? ranges[axis] : Slice{}, shape[axis]));
  return resolved;
}

}  // namespace sparsor::detail
