// The parallel merge of two patterns of one shape.
#pragma once

#include <array>

#include "sparse/pattern/pattern.hpp"

namespace sparsor::detail {

/// Where the entries of two patterns, sides 0 and 1, stand among those that either has. The union
/// is cut into pieces, so that a place fits 16 bits and a piece fits the first-level cache.
class Merge {
 public:
  /// No piece has more entries.
  static constexpr Index kMostInPiece = 769;
  /// A number of entries from the front of each side.
  using Cut = std::array<Index, 2>;
  using Place = std::uint16_t;

  Merge(const Pattern& a, const Pattern& b);

  const PatternPtr& pattern() const { return pattern_; }
  /// The place of each of one side's entries in the whole union.
  IndexArray places(int side) const;

  /// Calls body(first, last) on ranges of pieces, in parallel.
  void for_pieces(FunctionRef<void(Index, Index)> body) const;
  /// Where a piece starts in the union, and how many entries it has.
  Index offset(Index piece) const { return offsets_[piece]; }
  Index length(Index piece) const { return offsets_[piece + 1] - offsets_[piece]; }

  /// Copies a piece's share of one side's items to their places in `block`.
  template <class In, class Out>
  void put(int side, Index piece, const In* items, Out* block) const {
    const Place* places = places_[side].data();
    const Index end = cuts_[piece + 1][side];
#pragma GCC unroll 8
    for (Index e = cuts_[piece][side]; e < end; ++e) block[places[e]] = static_cast<Out>(items[e]);
  }

 private:
  Index pieces() const { return cuts_.size() - 1; }
  template <class Merger>
  void find_places(const Pattern& a, const Pattern& b);
  Coordinates united(const Pattern& a, const Pattern& b) const;

  Array<Cut> cuts_;
  Array<Index> offsets_;
  std::array<Array<Place>, 2> places_;
  PatternPtr pattern_;
};

}  // namespace sparsor::detail
