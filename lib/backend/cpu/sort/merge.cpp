// Both lists are cut at the same coordinates into pieces of about equal length, so that a place in
// a piece fits 16 bits and a piece fits the first-level cache. A first pass finds each entry's
// place. Once the pieces' lengths are known, a second pass moves the entries to their places.
// For an intersection, the first pass lists the common entries instead, counted from the cuts.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "backend/cpu/elementwise/loops.hpp"
#include "backend/cpu/sort/packing.hpp"
#include "backend/sort.hpp"

namespace sparsor::detail {
namespace {

/// A number of entries from the front of each list.
using Cut = std::array<Index, 2>;
using Place = std::uint16_t;

constexpr Index kPiece = 768;
/// A piece gains one entry where its cut would part two equal ones.
constexpr Index kMostInPiece = kPiece + 1;
/// Each step of a merge waits for the one before, so this many pieces take their steps in turn.
constexpr Index kAbreast = 4;
constexpr Index kPiecesInChunk = 16 * kAbreast;

using Cuts = std::array<Cut, kAbreast + 1>;
using Lengths = std::array<Index, kAbreast>;
using PieceBytes = std::array<std::byte, kMostInPiece * kLargestItemBytes>;

/// The cut, at or after `from`, that has about `taken` entries before it and parts no equal ones.
Cut cut_after(const Coordinates& a, const Coordinates& b, Cut from, Index taken) {
  if (taken >= a.count + b.count) return {a.count, b.count};
  const Index i =
      first_where(std::max(from[0], taken - b.count), std::min(taken - from[1], a.count),
                  [&](Index k) { return compare(a, k, b, taken - k - 1) > 0; });
  const Index j = taken - i;
  const bool parts_equals = i > 0 && j < b.count && compare(a, i - 1, b, j) == 0;
  return {i, parts_equals ? j + 1 : j};
}

/// Merges pieces by their packed keys, with no branch to mispredict.
template <bool IsUnion>
class PackedMerger {
 public:
  PackedMerger(const Coordinates& a, const Coordinates& b) : a_(a), b_(b), packing_(a.shape) {}

  Lengths run(const Cuts& cuts, Place* left, Place* right) {
    for (Index k = 0; k < kAbreast; ++k) pieces_[k].load(packing_, a_, b_, cuts[k], cuts[k + 1]);
    const Lengths lengths = step_to_the_ends();
    for (Index k = 0; k < kAbreast; ++k)
      pieces_[k].save(left + cuts[k][0], right + cuts[k][1], lengths[k]);
    return lengths;
  }

 private:
  /// Its keys are a's, kNoKey, b's and kNoKey again.
  struct Piece {
    void load(const Packing& packing, const Coordinates& a, const Coordinates& b, Cut from,
              Cut to) {
      constexpr Key kNoKey = ~Key{0};
      ends = {to[0] - from[0], to[0] - from[0] + 1 + to[1] - from[1]};
      packing.pack(a, from[0], to[0], keys.data());
      packing.pack(b, from[1], to[1], &keys[ends[0] + 1]);
      keys[ends[0]] = keys[ends[1]] = kNoKey;
    }

    Index least_steps_from(Cut at) const { return std::max(ends[0] - at[0], ends[1] - at[1]); }

    /// Offers the place to both next entries, or lists both. If that was too soon, a later step
    /// writes over it.
    void step(Cut& at, Index& length) {
      const Key left = keys[at[0]];
      const Key right = keys[at[1]];
      if constexpr (IsUnion) {
        places[at[0]] = places[at[1]] = static_cast<Place>(length++);
      } else {
        places[2 * length] = static_cast<Place>(at[0]);
        places[(2 * length) + 1] = static_cast<Place>(at[1]);
        length += static_cast<Index>(left == right);
      }
      at[0] += static_cast<Index>(left <= right);
      at[1] += static_cast<Index>(right <= left);
    }

    void save(Place* __restrict left, Place* __restrict right, Index length) const {
      if constexpr (IsUnion) {
        std::copy_n(places.begin(), ends[0], left);
        std::copy(places.begin() + ends[0] + 1, places.begin() + ends[1], right);
      } else {
        for (Index k = 0; k < length; ++k) {
          left[k] = places[2 * k];
          right[k] = static_cast<Place>(places[(2 * k) + 1] - (ends[0] + 1));
        }
      }
    }

    std::array<Key, kMostInPiece + 2> keys;
    std::array<Place, kMostInPiece + 2> places;
    Cut ends;
  };

  [[gnu::noinline]] Lengths step_to_the_ends() {
    std::array<Cut, kAbreast> at;
    for (Index k = 0; k < kAbreast; ++k) at[k] = {0, pieces_[k].ends[0] + 1};
    Lengths lengths{};
    for (Index steps = 1; steps > 0;) {
      steps = kPiece;
      for (Index k = 0; k < kAbreast; ++k) {
        steps = std::min(steps, pieces_[k].least_steps_from(at[k]));
      }
      for (Index step = 0; step < steps; ++step) {
        for (Index k = 0; k < kAbreast; ++k) pieces_[k].step(at[k], lengths[k]);
      }
    }
    for (Index k = 0; k < kAbreast; ++k) {
      Cut own = at[k];
      while (pieces_[k].least_steps_from(own) > 0) pieces_[k].step(own, lengths[k]);
    }
    return lengths;
  }

  const Coordinates &a_, &b_;
  Packing packing_;
  std::array<Piece, kAbreast> pieces_;
};

/// For coordinates too wide to pack.
template <bool IsUnion>
struct PlainMerger {
  Lengths run(const Cuts& cuts, Place* left, Place* right) const {
    Lengths lengths{};
    for (Index k = 0; k < kAbreast; ++k) {
      const auto [a_end, b_end] = cuts[k + 1];
      for (auto [i, j] = cuts[k]; i < a_end || j < b_end;) {
        const Index order =
            i < a_end && j < b_end ? compare(a, i, b, j) : (b_end - j) - (a_end - i);
        if (IsUnion && order <= 0) left[i] = static_cast<Place>(lengths[k]);
        if (IsUnion && order >= 0) right[j] = static_cast<Place>(lengths[k]);
        if (!IsUnion && order == 0) {
          left[cuts[k][0] + lengths[k]] = static_cast<Place>(i - cuts[k][0]);
          right[cuts[k][1] + lengths[k]] = static_cast<Place>(j - cuts[k][1]);
        }
        lengths[k] += IsUnion || order == 0 ? 1 : 0;
        i += order <= 0 ? 1 : 0;
        j += order >= 0 ? 1 : 0;
      }
    }
    return lengths;
  }

  const Coordinates &a, &b;
};

/// Where the entries of two lists, sides 0 and 1, stand in their union; or the common ones in them.
class MergePlan {
 public:
  MergePlan(const Coordinates& a, const Coordinates& b, backend::Keep keep)
      : is_union_(keep == backend::Keep::all),
        cuts_((ceil_div(a.count + b.count, kAbreast * kPiece) * kAbreast) + 1),
        offsets_(cuts_.size()),
        places_{Array<Place>(a.count), Array<Place>(b.count)} {
    cuts_[0] = {};
    offsets_[0] = 0;
    if (Packing::fits(a.shape)) {
      is_union_ ? find_places<PackedMerger<true>>(a, b) : find_places<PackedMerger<false>>(a, b);
    } else {
      is_union_ ? find_places<PlainMerger<true>>(a, b) : find_places<PlainMerger<false>>(a, b);
    }
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  }

  bool is_union() const { return is_union_; }
  Index count() const { return offsets_[cuts_.size() - 1]; }

  /// Fills `out` through make(piece, length, block), which writes one piece's items.
  template <class Make>
  void fill(const Strided& out, const Make& make) const {
    for_pieces([&, item = item_bytes(out.dtype)](Index begin, Index end) {
      const StreamingWriter writer(out.size * item);
      alignas(kCacheLine) PieceBytes block;
      for (Index piece = begin; piece < end; ++piece) {
        const Index length = offsets_[piece + 1] - offsets_[piece];
        make(piece, length, static_cast<void*>(&block));
        writer.write(out.at(offsets_[piece]), &block, length * item);
      }
    });
  }

  /// Copies a piece's share of one side's items to their places in `block`.
  template <class In, class Out>
  void put(int side, Index piece, const In* items, Out* block) const {
    const Place* places = places_[side].data();
    const Index begin = cuts_[piece][side];
    const Index end =
        is_union_ ? cuts_[piece + 1][side] : begin + offsets_[piece + 1] - offsets_[piece];
    if (is_union_) {
#pragma GCC unroll 8
      for (Index e = begin; e < end; ++e) block[places[e]] = static_cast<Out>(items[e]);
    } else {
#pragma GCC unroll 4
      for (Index e = begin; e < end; ++e) *block++ = static_cast<Out>(items[begin + places[e]]);
    }
  }

  IndexArray places(int side) const {
    const Index own = places_[side].size();
    IndexArray whole = is_union_ ? IndexArray(own, count()) : IndexArray(count(), own);
    for_pieces([&](Index begin, Index end) {
      for (Index piece = begin; piece < end; ++piece) {
        const Index cut = cuts_[piece][side];
        const Place* places = places_[side].data() + cut;
        const Index offset = offsets_[piece];
        const Index length =
            is_union_ ? cuts_[piece + 1][side] - cut : offsets_[piece + 1] - offset;
        for (Index k = 0; k < length; ++k) {
          whole.set((is_union_ ? cut : offset) + k, (is_union_ ? offset : cut) + places[k]);
        }
      }
    });
    return whole;
  }

 private:
  void for_pieces(FunctionRef<void(Index, Index)> body) const {
    parallel_for(cuts_.size() - 1, kPiecesInChunk, body);
  }

  template <class Merger>
  void find_places(const Coordinates& a, const Coordinates& b) {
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

  bool is_union_;
  Array<Cut> cuts_;
  Array<Index> offsets_;
  std::array<Array<Place>, 2> places_;
};

/// Both operands are spelled out one piece at a time, in cache.
Buffer apply_merged(const MergePlan& plan, const backend::MergedOp& merged) {
  const Signature& op = merged.op;
  Buffer output = Buffer::allocate(plan.count(), item_bytes(op.output));
  with_item(op.inputs[0], [&]<class T>(T) {
    const std::array fills{std::vector(kMostInPiece, *merged.fills[0].as<T>()),
                           std::vector(kMostInPiece, *merged.fills[1].as<T>())};
    plan.fill({output.data(), op.output, plan.count()}, [&](Index piece, Index length,
                                                            void* block) {
      alignas(kCacheLine) std::array<PieceBytes, 2> sides;
      for (const int side : {0, 1}) {
        if (plan.is_union()) std::memcpy(&sides[side], fills[side].data(), length * sizeof(T));
        plan.put(side, piece, merged.values[side].as<T>(), reinterpret_cast<T*>(&sides[side]));
      }
      loops_of(op).cached(block, std::array<const void*, 2>{&sides[0], &sides[1]}.data(), length);
    });
  });
  return output;
}

}  // namespace

backend::Merged backend::merge(const Coordinates& a, const Coordinates& b, Keep keep,
                               const MergedOp* op) {
  const MergePlan plan(a, b, keep);
  Coordinates both{a.shape, plan.count(), {}};
  if (plan.count() == a.count || plan.count() == b.count) {
    both = plan.count() == a.count ? a : b;
  } else if (keep == Keep::all || op != nullptr) {
    both = allocate_coordinates(a.shape, plan.count());
    for (std::size_t axis = 0; axis < both.axes.size(); ++axis) {
      both.axes[axis].visit([&]<class I>(I*) {
        plan.fill(raw(both.axes[axis]), [&](Index piece, Index, void* block) {
          auto* out = static_cast<I*>(block);
          a.axes[axis].visit([&](const auto* in) { plan.put(0, piece, in, out); });
          if (keep == Keep::all)
            b.axes[axis].visit([&](const auto* in) { plan.put(1, piece, in, out); });
        });
      });
    }
  }
  if (op != nullptr) return {.both = both, .output = apply_merged(plan, *op)};
  return {both, {plan.places(0), plan.places(1)}};
}

}  // namespace sparsor::detail
