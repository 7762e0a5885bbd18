// The primitives that make index arrays, and that move elements by them. Positions are trusted to
// be in range. Index arrays are plans: they are made on the host, so the templates here serve all
// back ends.
#pragma once

#include "backend/strided.hpp"
#include "core/parallel/parallel.hpp"
#include "core/scalar.hpp"
#include "core/shapes.hpp"

namespace sparsor::detail {

/// The coordinates of some entries, one array for each axis.
struct Coordinates {
  Shape shape;
  Index count = 0;
  std::vector<IndexArray> axes;
};

inline Coordinates allocate_coordinates(const Shape& shape, Index count) {
  Coordinates result{shape, count, {}};
  for (const Index extent : shape) result.axes.emplace_back(count, extent);
  return result;
}

/// Negative, zero or positive as entry i of a comes before, with or after entry j of b.
inline Index compare(const Coordinates& a, Index i, const Coordinates& b, Index j,
                     std::size_t first_axis = 0) {
  for (std::size_t axis = first_axis; axis < a.axes.size(); ++axis) {
    if (const Index gap = a.axes[axis][i] - b.axes[axis][j]; gap != 0) return gap;
  }
  return 0;
}

/// Run s of some rows is rows starts[s] to starts[s + 1].
inline Index run_count(const IndexArray& starts) { return starts.size() - 1; }
inline bool is_one_run(const IndexArray& starts, Index rows) {
  return run_count(starts) == 1 && starts[1] - starts[0] == rows;
}

struct BandDiagonal {
  Index offset;
  Interval rows;
  /// Where its values start among all, and 0 if its one value repeats.
  Index first_value, step;
};

enum class Negative { refused, from_end };
/// What a primitive throws at the first of a user's coordinates that is outside the shape.
struct OutsideShape {
  Index entry;
};

namespace backend {

/// The array of f(0), f(1) and so on, none above `bound`.
template <class F>
IndexArray tabulate(Index size, Index bound, const F& f) {
  IndexArray result(size, bound);
  parallel_for(size, kGrain, [&](Index begin, Index end) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): stores cannot alias its captures
    const F item = f;
    result.visit([&]<class I>(I* out) {
      for (Index i = begin; i < end; ++i) out[i] = static_cast<I>(item(i));
    });
  });
  return result;
}

/// The positions below `count` that `flag(first, length, flags)` sets, ascending.
IndexArray flagged(Index count, FunctionRef<void(Index, Index, bool*)> flag);

/// The positions below `count` for which `keep` holds, ascending.
template <class F>
IndexArray positions_where(Index count, const F& keep) {
  return flagged(count, [&](Index first, Index length, bool* __restrict flags) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): as above
    const F holds = keep;
    for (Index i = 0; i < length; ++i) flags[i] = holds(first + i);
  });
}

/// The positions of the true elements of a contiguous mask.
IndexArray nonzero(const Strided& mask);

/// Where each run starts, given each row's run as an ascending number below `runs`.
IndexArray starts_from_ids(const IndexArray& ids, Index runs);
IndexArray starts_from_lengths(const IndexArray& lengths);
/// Each row's run.
IndexArray ids_from_starts(const IndexArray& starts);
/// Run s counts up from firsts[s]. No number is above `bound`.
IndexArray counting_runs(const IndexArray& firsts, const IndexArray& starts, Index bound);

/// The entries of a Kronecker product of two matrices in row-major order, as pairs of their
/// entries. The runs are each matrix's rows.
std::array<IndexArray, 2> pair_rows(const IndexArray& a_starts, const IndexArray& b_starts);

/// The row, the column and the value's position of each entry of these ascending diagonals.
std::array<IndexArray, 3> band_entries(std::span<const BandDiagonal> band, const Shape& shape,
                                       Index values);

/// A small number for each run of items, which differs between runs that share an item. The other
/// two arrays list, ascending, the runs that hold each item.
IndexArray colour_runs(const IndexArray& starts, const IndexArray& items,
                       const IndexArray& holder_starts, const IndexArray& holders);

/// `count` rows of integers, with one for each axis of the shape, as one array for each axis.
Coordinates split_rows(const Strided& rows, Index count, const Shape& shape, Negative negative);
/// The reverse, as int64.
void join_rows(const Coordinates& coordinates, const Strided& out);
/// True if two lists of one shape and length agree.
SPARSOR_EXPORTED bool equal(const Coordinates& a, const Coordinates& b);

/// Row i of `out` is row positions[i] of x, or `fill` where that is -1.
void gather(const Strided& x, const IndexArray& positions, const Item& fill, const Strided& out);
/// False if a gather from a vector of this size follows a plan, which a part of it would lack.
bool gathers_in_one_pass(const IndexArray& positions, Index vector_bytes);
/// A gather within each outer part of a contiguous x, where no position is -1.
void gather(const Strided& x, AroundAxis layout, const IndexArray& positions, const Strided& out);
/// The same with a position for each element of `out`, which has some.
void gather_along(const Strided& x, AroundAxis layout, const IndexArray& positions,
                  const Strided& out);
/// Run s of `out` is the elements of a contiguous vector from firsts[s] on.
void gather_runs(const Strided& x, const IndexArray& firsts, const IndexArray& starts,
                 const Strided& out);
/// Row i of x, which is contiguous, replaces row positions[i] of `out` unless that is -1. No
/// position repeats.
void scatter(const Strided& x, const IndexArray& positions, const Strided& out);
/// The same within each outer part of `out`, where no position is -1, and the last of equal ones
/// wins.
void scatter_in_order(const Strided& x, const IndexArray& positions, AroundAxis layout,
                      const Strided& out);
/// Adds row i of x to row positions[i] of `out`, unless that is -1, but only the first few to any
/// one row, since a long sum must be pairwise. Returns the i that it left out. No float16.
IndexArray scatter_add_first(const Strided& x, const IndexArray& positions, const Strided& out);

}  // namespace backend

/// 0, 1, ..., count - 1.
inline IndexArray counting(Index count) {
  return backend::tabulate(count, count, [](Index i) { return i; });
}

/// The starts of a single run of so many rows.
inline IndexArray one_run(Index rows) {
  return backend::tabulate(2, rows, [rows](Index s) { return s * rows; });
}

/// items[positions[0]], items[positions[1]] and so on, none above `bound`.
inline IndexArray pick(const IndexArray& items, const IndexArray& positions, Index bound) {
  if (items.dtype() != IndexArray::dtype_for(bound))
    return backend::tabulate(positions.size(), bound, [&](Index i) { return items[positions[i]]; });
  IndexArray picked(positions.size(), bound);
  backend::gather(raw(items), positions, {}, raw(picked));
  return picked;
}

/// The same for runs of positions.
inline IndexArray pick_runs(const IndexArray& items, const IndexArray& firsts,
                            const IndexArray& starts) {
  IndexArray picked(starts[run_count(starts)], items.dtype() == DType::int32 ? 0 : INT64_MAX);
  backend::gather_runs(raw(items), firsts, starts, raw(picked));
  return picked;
}

/// f(item) for each item, none above `bound`.
template <class F>
IndexArray mapped(const IndexArray& items, Index bound, const F& f) {
  return items.visit([&](const auto* in) {
    return backend::tabulate(items.size(), bound, [in, f](Index i) { return f(in[i]); });
  });
}

/// The positions of the items for which `keep` holds, ascending.
template <class F>
IndexArray positions_in(const IndexArray& items, const F& keep) {
  return items.visit([&](const auto* in) {
    return backend::positions_where(items.size(), [in, keep](Index i) { return keep(in[i]); });
  });
}

/// The coordinates of these entries alone.
inline Coordinates of_entries(const Coordinates& coordinates, const IndexArray& entries) {
  Coordinates result{coordinates.shape, entries.size(), {}};
  for (int axis = 0; axis < rank_of(coordinates.shape); ++axis) {
    result.axes.push_back(pick(coordinates.axes[axis], entries, coordinates.shape[axis]));
  }
  return result;
}

/// The coordinates on these axes alone.
inline Coordinates on_axes(const Coordinates& coordinates, const AxisList& axes) {
  Coordinates result{extents_of(coordinates.shape, axes), coordinates.count, {}};
  for (const int axis : axes) result.axes.push_back(coordinates.axes[axis]);
  return result;
}

}  // namespace sparsor::detail
