// Folding rows into one: the step that every reduction is built from.
#pragma once

#include "backend/cpu/tuning.hpp"
#include "backend/reduce.hpp"

namespace sparsor::detail {

/// A block of `rows` rows, each of `width` elements, that start `stride` elements apart.
struct Rows {
  Index rows, width, stride;
};

/// Rows this wide fill vectors by themselves. Narrower ones are laid side by side.
inline constexpr Index kWideRow = 64;

/// The most rows to fold in one call. Folding the results again keeps the error logarithmic.
constexpr Index most_rows(Index width) { return width >= kWideRow ? 64 : 8192 / width; }

/// [outer, rows, width], with the rows of each outer part cut into stacks that one call folds.
struct Stacks {
  explicit Stacks(AroundAxis layout)
      : rows(layout.rows),
        width(layout.width),
        height(std::min(rows, most_rows(width))),
        stacks(ceil_div(rows, height)) {}

  Index first_element(Index stack) const {
    return ((stack / stacks * rows) + (stack % stacks * height)) * width;
  }
  Index rows_in(Index stack) const { return std::min(height, rows - (stack % stacks * height)); }
  /// Very wide rows are folded a strip of columns at a time, whose totals stay in cache.
  bool has_strips() const { return width > kBlock; }

  Index rows, width, height, stacks;
};

struct FoldLoops {
  /// Folds each of `count` consecutive blocks into one row of `out`.
  void (*blocks)(void* out, const void* in, Index count, Rows block) = nullptr;
  /// Folds rows starts[s] to starts[s + 1] into row s of `out`. `in` points to row `first_row`.
  void (*segments)(void* out, const void* in, const IndexArray& starts, Interval runs,
                   Index first_row, Index width) = nullptr;
};

const FoldLoops& fold_loops(Fold fold, DType dtype);

}  // namespace sparsor::detail
