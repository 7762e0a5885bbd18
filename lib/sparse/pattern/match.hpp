// Finding coordinates in a pattern. A few cost a few steps, once the pattern has its index.
#pragma once

#include "sparse/pattern/grouping.hpp"

namespace sparsor::detail {

/// True if searching among `all` for so many costs less than a pass over them.
constexpr bool are_rare(Index sought, Index all) { return sought < all / 16; }

/// The entry of `pattern` at each of the coordinates, or -1.
IndexArray find_all(const Pattern& pattern, const Coordinates& queries);

/// What finds entries by their coordinates on these axes. For leading axes that is the pattern.
Grouping index_on(const PatternPtr& pattern, const AxisList& axes);

/// For each query, the stretch of an index's order that has its coordinates.
struct Stretches {
  IndexArray firsts, lengths;
};
Stretches find_stretches(const Coordinates& queries, const Grouping& index);
/// Where each would start if they were laid end to end; LimitError if that takes too many entries.
IndexArray starts_of(std::string_view call, const Stretches& stretches, int rank);

struct Matches {
  IndexArray queries, entries;
};

/// Every query paired with each entry that has its coordinates, in the queries' order and then the
/// entries'. LimitError if the pairs are too many.
Matches match(std::string_view call, const Coordinates& queries, const Grouping& index);
/// The same with a's entries as the queries, where they agree with b's on these axes of each.
Matches match(std::string_view call, const PatternPtr& a, const AxisList& a_axes,
              const PatternPtr& b, const AxisList& b_axes);

/// The entries whose coordinates on these axes are among the keys, ascending.
IndexArray entries_at(const PatternPtr& pattern, const AxisList& axes, const Pattern& keys);
/// The entries whose coordinate on this axis lies in the interval, ascending.
IndexArray entries_within(const PatternPtr& pattern, int axis, Interval coordinates);

/// LimitError if a plan for so many entries of this rank would not fit in memory.
void require_room_for_entries(std::string_view call, double entries, int rank);

}  // namespace sparsor::detail
