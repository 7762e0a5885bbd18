// Finding coordinates in a pattern.
#pragma once

#include "sparse/pattern/grouping.hpp"

namespace sparsor::detail {

/// The entry of `pattern` at each of the coordinates, or -1.
IndexArray find_all(const Pattern& pattern, const Coordinates& queries);

struct Matches {
  IndexArray queries, entries;
};

/// Every query paired with each entry in the group at its coordinates, in the queries' order and
/// then the entries'. LimitError if the pairs are too many.
Matches match(std::string_view call, const Coordinates& queries, const Grouping& groups);

/// LimitError if a plan for so many entries of this rank would not fit in memory.
void require_room_for_entries(std::string_view call, double entries, int rank);

}  // namespace sparsor::detail
