// From the parts of a tensor that users name to the positions and shapes that they mean.
#pragma once

#include <sparsor/structure.hpp>

#include "dense/subview.hpp"

namespace sparsor::detail {

Range resolve_slice(std::string_view call, const Slice& range, Index extent);
/// One for every axis.
std::vector<Range> resolve_slices(std::string_view call, const std::vector<Slice>& ranges,
                                  const Shape& shape);

/// The shape with the extents of `middle` in place of `replaced` axes from `axis` on.
Shape spliced(const Shape& shape, int axis, int replaced, const Shape& middle);

}  // namespace sparsor::detail
