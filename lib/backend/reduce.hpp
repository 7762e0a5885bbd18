// The primitives that combine elements along an axis. None takes float16, nor complex numbers for
// min and max. The order of operations depends on the data's layout alone.
#pragma once

#include "backend/strided.hpp"
#include "core/shapes.hpp"

namespace sparsor::detail {

/// No rows fold to the identity. A bool sum is "or" and a bool product "and". Only
/// `backend::fold` sums `squares`, and only those of real floats.
enum class Fold { sum, prod, min, max, squares };

/// What combines the results of two folds.
constexpr Fold of_partials(Fold fold) { return fold == Fold::squares ? Fold::sum : fold; }

struct Scan {
  Fold fold;  ///< sum or prod
  bool exclusive, reverse;
};

namespace backend {

/// Folds the rows of x, in any layout and read as out's dtype, into [outer, width].
void fold(Fold fold, const Strided& x, AroundAxis layout, const Strided& out);
/// Row s of `out` folds rows starts[s] to starts[s + 1] of x, which is contiguous like those below.
/// With an `order`, row r stands for row order[r].
void fold_segments(Fold fold, const Strided& x, const IndexArray& starts, const Strided& out,
                   const IndexArray* order = nullptr);
/// Row s of `out` sums the rows whose id is s. It does nothing, and returns false, if the caller
/// would do better to sort them.
bool try_scatter_sum(const Strided& x, const IndexArray& ids, const Strided& out);
/// Element s of `out` is the sum, min or max of the elements whose id is s, of which there are at
/// most `longest`. If there are none, it means nothing.
void fold_into_table(Fold fold, const Strided& x, const IndexArray& ids, Index longest,
                     const Strided& out);
/// How many elements of each line along x's last axes are not zero, as int64.
void count_nonzero(const Strided& x, const Strided& out);
/// How often each number below `size` occurs.
IndexArray count_ids(const IndexArray& ids, Index size);

/// Running totals down the rows, for int64 and the inexact dtypes.
void scan(Scan scan, const Strided& x, AroundAxis layout, const Strided& out);
/// Down or up the rows of each run: out[first] = 0, out[r + 1] = b[r] + a[r] out[r]. With no b it
/// is the exclusive running product of a.
void scan_affine(const Strided& a, const Strided* b, const IndexArray& starts, bool reverse,
                 const Strided& out);

/// The first row of each column that holds a NaN, or else its min or max, as int64.
void find_extremes(Fold fold, const Strided& x, AroundAxis layout, const Strided& out);

/// Lines of `extent` elements: a run of entries at ascending `places`, and elsewhere the fill.
struct SparseLines {
  IndexArray starts, places;
  Index extent;
  Scalar fill;
};
/// The first place in each line of a NaN, or else of its min or max. x is int64 or float64.
void find_extremes(Fold fold, const Strided& x, const SparseLines& lines, const Strided& out);

}  // namespace backend
}  // namespace sparsor::detail
