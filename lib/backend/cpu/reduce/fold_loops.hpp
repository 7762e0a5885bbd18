// Folding rows into one: the step that every reduction is built from.
#pragma once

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

struct FoldLoops {
  /// Folds each of `count` consecutive blocks into one row of `out`.
  void (*blocks)(void* out, const void* in, Index count, Rows block) = nullptr;
  /// Folds rows starts[s] to starts[s + 1] into row s of `out`. `in` points to row `first_row`.
  void (*segments)(void* out, const void* in, const IndexArray& starts, Interval runs,
                   Index first_row, Index width) = nullptr;
};

const FoldLoops& fold_loops(Fold fold, DType dtype);

}  // namespace sparsor::detail
