// Both patterns are cut at the same coordinates into pieces of about equal length. A first pass
// finds each entry's place within its piece. Once the pieces' lengths are known, a second pass
// moves the coordinates to their places.
#include "backend/cpu/sort/merge.hpp"

#include <algorithm>
#include <numeric>

#include "backend/cpu/streaming.hpp"
#include "backend/cpu/sort/packing.hpp"

namespace sparsor::detail {
namespace {

using Cut = Merge::Cut;
using Place = Merge::Place;

/// A piece gains one entry where its cut would part two equal ones.
constexpr Index kPiece = Merge::kMostInPiece - 1;
/// Each step of a merge waits for the one before, so this many pieces take their steps in turn.
constexpr Index kAbreast = 4;
constexpr Index kPiecesInChunk = 16 * kAbreast;

using Cuts = std::array<Cut, kAbreast + 1>;
using Lengths = std::array<Index, kAbreast>;

/// Negative, zero or positive as entry i of a comes before, with or after entry j of b.
Index compare(const Pattern& a, Index i, const Pattern& b, Index j) {
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (const Index gap = a.axes[axis][i] - b.axes[axis][j]; gap != 0) return gap;
  }
  return 0;
}

/// The cut, at or after `from`, that has about `taken` entries before it and parts no equal ones.
Cut cut_after(const Pattern& a, const Pattern& b, Cut from, Index taken) {
  if (taken >= a.count + b.count) return {a.count, b.count};
  const Index i =
      first_where(std::max(from[0], taken - b.count), std::min(taken - from[1], a.count),
                  [&](Index k) { return compare(a, k, b, taken - k - 1) > 0; });
  const Index j = taken - i;
  const bool parts_equals = i > 0 && j < b.count && compare(a, i - 1, b, j) == 0;
  return {i, parts_equals ? j + 1 : j};
}

/// Merges pieces by their packed keys, with no branch to mispredict.
class PackedMerger {
 public:
  PackedMerger(const Pattern& a, const Pattern& b) : a_(a), b_(b), packing_(a.shape) {}

  Lengths run(const Cuts& cuts, Place* left, Place* right) {
    for (Index k = 0; k < kAbreast; ++k) pieces_[k].load(packing_, a_, b_, cuts[k], cuts[k + 1]);
    const Lengths lengths = step_to_the_ends();
    for (Index k = 0; k < kAbreast; ++k) pieces_[k].save(left + cuts[k][0], right + cuts[k][1]);
    return lengths;
  }

 private:
  /// Its keys are a's, kNoKey, b's and kNoKey again.
  struct Piece {
    void load(const Packing& packing, const Pattern& a, const Pattern& b, Cut from, Cut to) {
      constexpr Key kNoKey = ~Key{0};
      ends = {to[0] - from[0], to[0] - from[0] + 1 + to[1] - from[1]};
      packing.pack(a, from[0], to[0], keys.data());
      packing.pack(b, from[1], to[1], &keys[ends[0] + 1]);
      keys[ends[0]] = keys[ends[1]] = kNoKey;
    }

    Index least_steps_from(Cut at) const { return std::max(ends[0] - at[0], ends[1] - at[1]); }

    /// Offers the place to both next entries. One that must wait is given a later place in time.
    void step(Cut& at, Index place) {
      const Key left = keys[at[0]];
      const Key right = keys[at[1]];
      places[at[0]] = places[at[1]] = static_cast<Place>(place);
      at[0] += static_cast<Index>(left <= right);
      at[1] += static_cast<Index>(right <= left);
    }

    void save(Place* left, Place* right) const {
      std::copy_n(places.begin(), ends[0], left);
      std::copy(places.begin() + ends[0] + 1, places.begin() + ends[1], right);
    }

    std::array<Key, Merge::kMostInPiece + 2> keys;
    std::array<Place, Merge::kMostInPiece + 2> places;
    Cut ends;
  };

  [[gnu::noinline]] Lengths step_to_the_ends() {
    std::array<Cut, kAbreast> at;
    for (Index k = 0; k < kAbreast; ++k) at[k] = {0, pieces_[k].ends[0] + 1};
    Index place = 0;
    for (Index steps = 1; steps > 0;) {
      steps = kPiece;
      for (Index k = 0; k < kAbreast; ++k) {
        steps = std::min(steps, pieces_[k].least_steps_from(at[k]));
      }
      for (const Index stop = place + steps; place < stop; ++place) {
        for (Index k = 0; k < kAbreast; ++k) pieces_[k].step(at[k], place);
      }
    }
    Lengths lengths;
    for (Index k = 0; k < kAbreast; ++k) {
      Cut own = at[k];
      lengths[k] = place;
      while (pieces_[k].least_steps_from(own) > 0) pieces_[k].step(own, lengths[k]++);
    }
    return lengths;
  }

  const Pattern &a_, &b_;
  Packing packing_;
  std::array<Piece, kAbreast> pieces_;
};

/// For coordinates too wide to pack.
struct PlainMerger {
  Lengths run(const Cuts& cuts, Place* left, Place* right) const {
    Lengths lengths{};
    for (Index k = 0; k < kAbreast; ++k) {
      const auto [a_end, b_end] = cuts[k + 1];
      for (auto [i, j] = cuts[k]; i < a_end || j < b_end; ++lengths[k]) {
        const Index order =
            i < a_end && j < b_end ? compare(a, i, b, j) : (b_end - j) - (a_end - i);
        if (order <= 0) left[i++] = static_cast<Place>(lengths[k]);
        if (order >= 0) right[j++] = static_cast<Place>(lengths[k]);
      }
    }
    return lengths;
  }

  const Pattern &a, &b;
};

}  // namespace

Merge::Merge(const Pattern& a, const Pattern& b)
    : cuts_((ceil_div(a.count + b.count, kAbreast * kPiece) * kAbreast) + 1),
      offsets_(cuts_.size()),
      places_{Array<Place>(a.count), Array<Place>(b.count)} {
  cuts_[0] = {};
  offsets_[0] = 0;
  if (Packing::fits(a.shape)) {
    find_places<PackedMerger>(a, b);
  } else {
    find_places<PlainMerger>(a, b);
  }
  std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  pattern_ = make_pattern(united(a, b));
}

void Merge::for_pieces(FunctionRef<void(Index, Index)> body) const {
  parallel_for(pieces(), kPiecesInChunk, body);
}

template <class Merger>
void Merge::find_places(const Pattern& a, const Pattern& b) {
  for_pieces([&](Index begin, Index end) {
    Merger merger{a, b};
    Cuts cuts;
    cuts.back() = cut_after(a, b, {}, begin * kPiece);
    for (Index first = begin; first < end; first += kAbreast) {
      cuts[0] = cuts.back();
      for (Index k = 1; k <= kAbreast; ++k) {
        cuts[k] = cuts_[first + k] = cut_after(a, b, cuts[k - 1], (first + k) * kPiece);
      }
      std::ranges::copy(merger.run(cuts, places_[0].data(), places_[1].data()),
                        &offsets_[first + 1]);
    }
  });
}

Coordinates Merge::united(const Pattern& a, const Pattern& b) const {
  Coordinates both = allocate_coordinates(a.shape, offset(pieces()));
  for_pieces([&](Index begin, Index end) {
    for (int axis = 0; axis < a.rank(); ++axis) {
      both.axes[axis].visit([&]<class I>(I* out) {
        const Outlet outlet(both.count * sizeof(I));
        std::array<I, kMostInPiece> block;
        for (Index piece = begin; piece < end; ++piece) {
          a.axes[axis].visit([&](const auto* in) { put(0, piece, in, block.data()); });
          b.axes[axis].visit([&](const auto* in) { put(1, piece, in, block.data()); });
          outlet.write(out + offset(piece), block.data(), length(piece) * sizeof(I));
        }
      });
    }
  });
  return both;
}

IndexArray Merge::places(int side) const {
  IndexArray whole(places_[side].size(), offset(pieces()));
  for_pieces([&](Index begin, Index end) {
    for (Index piece = begin; piece < end; ++piece) {
      for (Index e = cuts_[piece][side]; e < cuts_[piece + 1][side]; ++e) {
        whole.set(e, offset(piece) + places_[side][e]);
      }
    }
  });
  return whole;
}

}  // namespace sparsor::detail
