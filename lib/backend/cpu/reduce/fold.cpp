// One level folds each stack of a bounded number of rows, in parallel, and the next level folds
// their results. So the order of operations is a tree that no number of threads changes.
#include <algorithm>

#include "backend/cpu/block_reader.hpp"
#include "backend/cpu/reduce/fold_loops.hpp"
#include "backend/index.hpp"

namespace sparsor::detail {
namespace {

/// Folding reads without writing, so a chunk needs more elements to be worth a task.
constexpr Index kChunk = 2 * kGrain;

/// Folds [outer, rows, width] into [outer, stacks, width].
struct FoldLevel : Stacks {
  void fold_whole_rows() const {
    const Index at_once = stacks == 1 ? ceil_div(most_rows(1), height * width) : 1;
    parallel_for(out.size / width, ceil_div(kChunk, height * width), [&](Index begin, Index end) {
      BlockReader reader(x, out.dtype);
      for (Index stack = begin; stack < end; stack += at_once) {
        const Index count = std::min(at_once, end - stack);
        const void* in = reader.read(first_element(stack), count * rows_in(stack) * width);
        loops.blocks(out.at(stack * width), in, count, {rows_in(stack), width, width});
      }
    });
  }

  void fold_strips() const {
    const bool in_place = x.is_contiguous && x.dtype == out.dtype;
    const Index strip = in_place ? 4 * kBlock : kBlock;
    const Index strips = ceil_div(width, strip);
    const Index item = item_bytes(out.dtype);
    parallel_for(
        out.size / width * strips, ceil_div(kChunk, height * strip), [&](Index begin, Index end) {
          BlockReader reader(x, out.dtype);
          const Array<std::byte> block(in_place ? 0 : height * strip * item);
          for (Index task = begin; task < end; ++task) {
            const Index stack = task / strips;
            const Index column = task % strips * strip;
            const Index columns = std::min(strip, width - column);
            const Index first = first_element(stack) + column;
            for (Index row = 0; !in_place && row < rows_in(stack); ++row) {
              reader.copy(first + (row * width), columns, &block[row * strip * item]);
            }
            loops.blocks(out.at((stack * width) + column), in_place ? x.at(first) : block.data(), 1,
                         {rows_in(stack), columns, in_place ? width : strip});
          }
        });
  }

  const FoldLoops& loops;
  Strided x, out;
};

/// Calls `use` with room for `size` partial results.
void with_partials(DType dtype, Index size, FunctionRef<void(const Strided&)> use) {
  const Buffer room = Buffer::allocate(size, item_bytes(dtype));
  use({room.data(), dtype, size});
}

/// One chunk's rows, which stay in cache until they are folded.
Array<std::byte> rows_in_order(const Strided& x, const IndexArray& order, Interval rows,
                               Index width) {
  constexpr Index kRowsAhead = 12;
  const Index bytes = width * item_bytes(x.dtype);
  Array<std::byte> block((rows.end - rows.begin) * bytes);
  for (Index row = rows.begin; row < rows.end; ++row) {
    const std::byte* coming = x.at(order[std::min(row + kRowsAhead, rows.end - 1)] * width);
    for (Index at = 0; at < std::min(bytes, 4 * kCacheLine); at += kCacheLine)
      __builtin_prefetch(coming + at);
    std::copy_n(x.at(order[row] * width), bytes, &block[(row - rows.begin) * bytes]);
  }
  return block;
}

bool has_run_longer_than(Index rows, const IndexArray& starts) {
  return !all_chunks(run_count(starts), [&](Index first, Index last) {
    return starts.visit([=]<class I>(const I* at) {
      I longest = 0;
      for (Index s = first; s < last; ++s) longest = std::max<I>(longest, at[s + 1] - at[s]);
      return longest <= rows;
    });
  });
}

}  // namespace

void backend::fold(Fold fold, const Strided& x, AroundAxis layout, const Strided& out) {
  const FoldLoops& loops = fold_loops(fold, out.dtype);
  if (x.size == 0) return loops.blocks(out.data, nullptr, 1, {0, out.size, out.size});
  Meter::add_steps(x.size);
  // Special case: a hundred elements that need no reader are folded twice as fast without one.
  if (x.size <= most_rows(1) / 2 && x.is_contiguous && x.dtype == out.dtype) {
    const FloatModeScope default_mode;
    return loops.blocks(out.data, x.data, layout.outer, {layout.rows, layout.width, layout.width});
  }
  const Stacks cut(layout);
  const Index stacks = cut.stacks;
  const auto fold_into = [&](const Strided& results) {
    const FoldLevel level{cut, loops, x, results};
    return cut.has_strips() ? level.fold_strips() : level.fold_whole_rows();
  };
  if (stacks == 1) return fold_into(out);
  with_partials(out.dtype, out.size * stacks, [&](const Strided& partials) {
    fold_into(partials);
    backend::fold(of_partials(fold), partials, {layout.outer, stacks, layout.width}, out);
  });
}

void backend::fold_segments(Fold fold, const Strided& x, const IndexArray& starts,
                            const Strided& out, const IndexArray* order) {
  if (out.size == 0) return;
  const Index runs = run_count(starts);
  const Index width = out.size / runs;
  const Index height = most_rows(width);
  if (!has_run_longer_than(height, starts)) {
    return parallel_for_runs(
        starts, grain_for(order != nullptr ? 4 * width : width), [&](Index first, Index last) {
          const FoldLoops& loops = fold_loops(fold, x.dtype);
          if (order == nullptr)
            return loops.segments(out.data, x.data, starts, {first, last}, 0, width);
          const Array<std::byte> rows =
              rows_in_order(x, *order, {starts[first], starts[last]}, width);
          loops.segments(out.data, rows.data(), starts, {first, last}, starts[first], width);
        });
  }
  const IndexArray first_stacks = starts_from_lengths(tabulate(
      runs, starts[runs], [&](Index s) { return ceil_div(starts[s + 1] - starts[s], height); }));
  const IndexArray run_of = ids_from_starts(first_stacks);
  const IndexArray first_rows = tabulate(run_of.size() + 1, starts[runs], [&](Index stack) {
    const Index run = stack < run_of.size() ? run_of[stack] : runs;
    return starts[run] + ((stack - first_stacks[run]) * height);
  });
  with_partials(x.dtype, run_of.size() * width, [&](const Strided& partials) {
    fold_segments(fold, x, first_rows, partials, order);
    fold_segments(fold, partials, first_stacks, out);
  });
}

}  // namespace sparsor::detail
