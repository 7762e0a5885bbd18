// A shape as a file's header spells it, and the comments in which Sparsor adds to a header.
#pragma once

#include <sparsor/io.hpp>

namespace sparsor::detail {

/// BadLine if the rank is past the limit.
void require_readable_rank(Index rank);
/// Reads the extents of a header. BadLine if they are past the limits or differ from the options'.
Shape parse_shape(std::span<const std::string_view> extents, const ReadOptions& options);
/// The extents with a space between them.
std::string spell_shape(const Shape& shape);

/// A line such as "# sparsor shape: 3 4", which other programs skip as a comment.
std::string spell_note(char comment_mark, std::string_view key, std::string_view value);
/// The value, in lower case, if this blank or comment line is a note with this key.
std::optional<std::string> note_in(std::string_view line, std::string_view key);
/// The number on a header line that should hold one count.
Index parse_count(const std::vector<std::string_view>& words);

}  // namespace sparsor::detail
