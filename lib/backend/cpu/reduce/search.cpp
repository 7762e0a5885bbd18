// Where the extreme values are.
#include "backend/cpu/tuning.hpp"
#include "backend/reduce.hpp"
#include "core/parallel/parallel.hpp"
#include "ops/traits.hpp"

namespace sparsor::detail {
namespace {

template <class T>
void find_first(const T* in, const T* extremes, Index* out, Index rows, Index width,
                Index columns) {
  const auto matches = [&](Index row, Index column) {
    const T value = in[(row * width) + column];
    return value == extremes[column] || value != value;
  };
  if (columns == 1) {
    *out = 0;
    while (!matches(*out, 0)) ++*out;
    return;
  }
  for (Index row = rows - 1; row >= 0; --row) {
    for (Index c = 0; c < columns; ++c) out[c] = matches(row, c) ? row : out[c];
  }
}

/// The best candidate so far. NaN beats every number, and the earlier of two equals wins.
template <class T>
struct Best {
  void consider(T value, Index at) {
    const bool beats = value != value ? best == best : (wants_least ? value < best : value > best);
    const bool ties = value == best || (value != value && best != best);
    if (position < 0 || beats || (ties && at < position)) {
      best = value;
      position = at;
    }
  }

  bool wants_least;
  T best{};
  Index position = -1;
};

template <class T>
Index search_line(Fold fold, const T* values, const backend::SparseLines& lines, T fill,
                  Index line) {
  Best<T> best{fold == Fold::min};
  Index first_unstored = 0;
  for (Index entry = lines.starts[line]; entry < lines.starts[line + 1]; ++entry) {
    best.consider(values[entry], lines.places[entry]);
    if (lines.places[entry] == first_unstored) ++first_unstored;
  }
  if (first_unstored < lines.extent) best.consider(fill, first_unstored);
  return best.position;
}

}  // namespace

void backend::find_extremes(const Strided& x, AroundAxis layout, const Strided& extremes,
                            const Strided& out) {
  const Index strips = ceil_div(layout.width, kBlock);
  const Index grain = grain_for(layout.rows * std::min(layout.width, kBlock));
  with_type(x.dtype, [&]<class T>(T) {
    if constexpr (Ordered<T>) {
      parallel_for(layout.outer * strips, grain, [&](Index begin, Index end) {
        const auto [outer, rows, width] = layout;
        for (Index task = begin; task < end; ++task) {
          const Index column = task % strips * kBlock;
          const Index first = (task / strips * width) + column;
          find_first(x.as<T>() + (task / strips * rows * width) + column, extremes.as<T>() + first,
                     out.as<Index>() + first, rows, width, std::min(kBlock, width - column));
        }
      });
    }
  });
}

void backend::find_extremes(Fold fold, const Strided& x, const SparseLines& lines,
                            const Strided& out) {
  const auto search = [&]<class T>(T fill) {
    parallel_for_runs(lines.starts, kGrain, [&](Index first, Index last) {
      for (Index line = first; line < last; ++line)
        out.as<Index>()[line] = search_line(fold, x.as<T>(), lines, fill, line);
    });
  };
  return is_inexact(x.dtype) ? search(lines.fill.as<double>()) : search(lines.fill.as<Index>());
}

}  // namespace sparsor::detail
