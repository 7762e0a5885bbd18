// The line that names the columns of a table or a grid.
#pragma once

#include "io/text/line_reader.hpp"

namespace sparsor::detail {

struct NamedColumns {
  std::vector<int> positions;
  /// What parts the names, if there are any.
  std::optional<char> separator{};
};

/// Where the names stand in the first line that has them all and is as wide as the one below it.
/// It takes the lines up to that one, which may be a comment and must be among any that are
/// skipped.
NamedColumns find_columns(LineReader& lines, const std::vector<std::string>& names,
                          std::optional<Index> skip_lines);

/// The names, quoted where they would otherwise be split or taken for a comment, and a line end.
std::string line_of_names(const std::vector<std::string>& names, char separator);

}  // namespace sparsor::detail
