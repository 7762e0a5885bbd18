// Both patterns are cut at the same coordinates into pieces of about equal length. Each piece is
// packed into keys that stay in cache and merged without branches, into room for the case of no
// overlap; the gaps that overlaps leave are closed afterwards.
#include "sparse/merge.hpp"

#include <algorithm>

#include "sparse/grouping.hpp"
#include "sparse/packing.hpp"

namespace sparsor::detail {
namespace {

constexpr Index kPiece = 4096;
constexpr Key kNoKey = Key{1} << Packing::kMostBits;

/// Negative, zero or positive as entry i of a comes before, with or after entry j of b.
Index compare(const Pattern& a, Index i, const Pattern& b, Index j) {
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (const Index gap = a.axes[axis][i] - b.axes[axis][j]; gap != 0) return gap;
  }
  return 0;
}

struct Cut {
  Index i, j;
};

/// A cut with about `taken` entries before it that parts no two equal entries.
Cut cut_after(const Pattern& a, const Pattern& b, Index taken) {
  const Index i = first_where(std::max<Index>(0, taken - b.count), std::min(taken, a.count),
                              [&](Index k) { return compare(a, k, b, taken - k - 1) > 0; });
  const Index j = taken - i;
  const bool parts_equals = i > 0 && j < b.count && compare(a, i - 1, b, j) == 0;
  return {i, parts_equals ? j + 1 : j};
}

/// The packed keys of one piece of each pattern, each followed by kNoKey.
class Piece {
 public:
  Piece(const Packing& packing, const Pattern& a, const Pattern& b, Cut from, Cut to)
      : from_(from), left_count_(to.i - from.i), right_count_(to.j - from.j) {
    packing.pack(a, from.i, to.i, keys_.data());
    keys_[left_count_] = kNoKey;
    packing.pack(b, from.j, to.j, &keys_[left_count_ + 1]);
    keys_[left_count_ + 1 + right_count_] = kNoKey;
  }

  /// Writes the union's keys and sources, and returns how many there are.
  template <class I>
  Index merge(Key* keys, I* left, I* right) const {
    const Key* a = keys_.data();
    const Key* b = a + left_count_ + 1;
    const Cut from = from_;
    Index count = 0;
    // Masks from the signs of differences, since compilers turn comparisons back into branches.
    for (Index i = 0, j = 0; (a[i] & b[j] & kNoKey) == 0; ++count) {
      const auto gap = static_cast<Index>(b[j] - a[i]);
      const Index not_in_a = gap >> 63;
      const Index not_in_b = -gap >> 63;
      keys[count] = a[i] + static_cast<Key>(gap & not_in_a);
      left[count] = static_cast<I>((from.i + i) | not_in_a);
      right[count] = static_cast<I>((from.j + j) | not_in_b);
      i += 1 + not_in_a;
      j += 1 + not_in_b;
    }
    return count;
  }

 private:
  Cut from_;
  Index left_count_, right_count_;
  std::array<Key, kPiece + 3> keys_;
};

/// Moves each piece's items from where the piece starts to where its results belong.
IndexArray close_gaps(const IndexArray& items, Index bound, const std::vector<Cut>& cuts,
                      const std::vector<Index>& offsets) {
  IndexArray closed(offsets.back(), bound);
  items.visit([&]<class I>(const I* in) {
    auto* out = reinterpret_cast<I*>(closed.buffer().data());
    parallel_for(std::ssize(cuts) - 1, kGrain / kPiece, [&](Index first, Index last) {
      for (Index p = first; p < last; ++p) {
        std::copy_n(in + cuts[p].i + cuts[p].j, offsets[p + 1] - offsets[p], out + offsets[p]);
      }
    });
  });
  return closed;
}

Merged merge_packed(const Pattern& a, const Pattern& b) {
  const Packing packing(a.shape);
  const Index most = a.count + b.count;
  const Index pieces = ceil_div(most, kPiece);
  std::vector<Cut> cuts(pieces + 1, {a.count, b.count});
  parallel_for(pieces, 64, [&](Index first, Index last) {
    for (Index p = first; p < last; ++p) cuts[p] = cut_after(a, b, p * kPiece);
  });

  Merged merged{allocate_coordinates(a.shape, most), {most, most}, {most, most}};
  const std::vector<Index> offsets = chunk_offsets(pieces, 1, [&](Index p, Index) {
    const Index start = cuts[p].i + cuts[p].j;
    std::array<Key, kPiece + 1> keys;
    const Index count = merged.left.visit([&]<class I>(I* left) {
      auto* right = reinterpret_cast<I*>(merged.right.buffer().data());
      return Piece(packing, a, b, cuts[p], cuts[p + 1])
          .merge(keys.data(), left + start, right + start);
    });
    packing.unpack(keys.data(), start, start + count, merged.coordinates);
    return count;
  });
  if (offsets.back() == most) return merged;

  merged.coordinates.count = offsets.back();
  for (int axis = 0; axis < a.rank(); ++axis) {
    IndexArray& items = merged.coordinates.axes[axis];
    items = close_gaps(items, a.shape[axis], cuts, offsets);
  }
  merged.left = close_gaps(merged.left, most, cuts, offsets);
  merged.right = close_gaps(merged.right, most, cuts, offsets);
  return merged;
}

/// For coordinates too wide to pack. A stable sort leaves a's entry first in each group.
Merged merge_by_sorting(const Pattern& a, const Pattern& b) {
  const Grouping both = group(join_lists({a, b}, a.shape));
  const IndexArray starts = group_starts(both);
  const auto entry_at = [&](Index k) { return both.order ? (*both.order)[k] : k; };
  const Index count = both.pattern->count;
  return {*both.pattern,
          IndexArray::generate(count, a.count,
                               [&](Index g) {
                                 const Index first = entry_at(starts[g]);
                                 return first < a.count ? first : -1;
                               }),
          IndexArray::generate(count, b.count, [&](Index g) {
            return std::max<Index>(entry_at(starts[g + 1] - 1) - a.count, -1);
          })};
}

}  // namespace

Merged merge(const Pattern& a, const Pattern& b) {
  return Packing::fits(a.shape) ? merge_packed(a, b) : merge_by_sorting(a, b);
}

Coordinates join_lists(const std::vector<Coordinates>& lists, const Shape& shape) {
  Index total = 0;
  for (const Coordinates& list : lists) total += list.count;
  Coordinates joined = allocate_coordinates(shape, total);
  Index start = 0;
  for (const Coordinates& list : lists) {
    parallel_for(list.count, kGrain, [&](Index begin, Index end) {
      for (int axis = 0; axis < rank_of(shape); ++axis) {
        for (Index i = begin; i < end; ++i) joined.axes[axis].set(start + i, list.axes[axis][i]);
      }
    });
    start += list.count;
  }
  return joined;
}

}  // namespace sparsor::detail
