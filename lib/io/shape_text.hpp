// A shape as a file's header spells it.
#pragma once

#include <sparsor/io.hpp>

namespace sparsor::detail {

/// BadLine if the rank is past the limit.
void require_readable_rank(Index rank);
/// Reads the extents of a header. BadLine if they are past the limits or differ from the options'.
Shape parse_shape(std::span<const std::string_view> extents, const ReadOptions& options);
/// The extents with a space between them.
std::string spell_shape(const Shape& shape);

}  // namespace sparsor::detail
