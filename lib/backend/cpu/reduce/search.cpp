// Where the extreme values are.
#include <bit>

#include "backend/cpu/reduce/fold_loops.hpp"
#include "backend/cpu/tuning.hpp"
#include "core/parallel/parallel.hpp"
#include "ops/traits.hpp"

namespace sparsor::detail {
namespace {

template <class T>
bool is_sought(T value, T extreme) {
  return value == extreme || value != value;
}

/// For a few columns of the rows, whose extremes are known.
template <class T>
void find_in_columns(const T* in, const T* extremes, Index* out, Rows block) {
  for (Index row = block.rows - 1; row >= 0; --row) {
    for (Index c = 0; c < block.width; ++c)
      out[c] = is_sought(in[(row * block.stride) + c], extremes[c]) ? row : out[c];
  }
}

/// Where a short line would end a search cannot be predicted, so all of it is read.
template <class T>
Index find_in_line(const T* line, Index length, T extreme) {
  Index found = 0;
  if (extreme != extreme || length > kWideRow) {
    while (!is_sought(line[found], extreme)) ++found;
    return found;
  }
  std::uint64_t matches = 0;
  for (Index i = length - 1; i >= 0; --i) matches = (2 * matches) + (line[i] == extreme ? 1 : 0);
  return std::countr_zero(matches);
}

/// Folds each piece of a long line, and searches only the first piece that has the extreme.
template <class T>
Index search_long_line(const FoldLoops& loops, const T* line, Index length) {
  constexpr Index kPiece = 256;
  const Array<T> extremes(ceil_div(length, kPiece));
  const auto length_of = [&](Index piece) { return std::min(kPiece, length - (piece * kPiece)); };
  parallel_for(extremes.size(), 2 * kGrain / kPiece, [&](Index begin, Index end) {
    loops.blocks(&extremes[begin], line + (begin * kPiece), end - 1 - begin, {kPiece, 1, 1});
    loops.blocks(&extremes[end - 1], line + ((end - 1) * kPiece), 1, {length_of(end - 1), 1, 1});
  });
  T extreme;
  loops.blocks(&extreme, extremes.data(), 1, {extremes.size(), 1, 1});
  const Index piece = find_in_line(extremes.data(), extremes.size(), extreme);
  return (piece * kPiece) + find_in_line(line + (piece * kPiece), length_of(piece), extreme);
}

template <class T>
void search_lines(const FoldLoops& loops, const T* in, Index lines, Index length, Index* out) {
  parallel_for(lines, grain_for(length), [&](Index begin, Index end) {
    std::array<T, kBlock> extremes;
    const Index at_once = ceil_div(kBlock, length);
    for (Index first = begin; first < end; first += at_once) {
      if (length > kBlock) {
        out[first] = search_long_line(loops, in + (first * length), length);
        continue;
      }
      const Index count = std::min(at_once, end - first);
      loops.blocks(extremes.data(), in + (first * length), count, {length, 1, 1});
      for (Index i = 0; i < count; ++i)
        out[first + i] = find_in_line(in + ((first + i) * length), length, extremes[i]);
    }
  });
}

template <class T>
void search_columns(Fold fold, const Strided& x, AroundAxis layout, Index* out) {
  const Array<T> extremes(layout.outer * layout.width);
  backend::fold(fold, x, layout, {extremes.data(), x.dtype, extremes.size()});
  const Index strips = ceil_div(layout.width, kBlock);
  const Index grain = grain_for(layout.rows * std::min(layout.width, kBlock));
  parallel_for(layout.outer * strips, grain, [&](Index begin, Index end) {
    const auto [outer, rows, width] = layout;
    for (Index task = begin; task < end; ++task) {
      const Index column = task % strips * kBlock;
      const Index first = (task / strips * width) + column;
      find_in_columns(x.as<T>() + (task / strips * rows * width) + column, &extremes[first],
                      out + first, {rows, std::min(kBlock, width - column), width});
    }
  });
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

void backend::find_extremes(Fold fold, const Strided& x, AroundAxis layout, const Strided& out) {
  with_type(x.dtype, [&]<class T>(T) {
    if constexpr (Ordered<T>) {
      if (layout.width > 1) return search_columns<T>(fold, x, layout, out.as<Index>());
      search_lines(fold_loops(fold, x.dtype), x.as<const T>(), layout.outer, layout.rows,
                   out.as<Index>());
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
