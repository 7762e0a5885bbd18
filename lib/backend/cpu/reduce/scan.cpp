// out[r] = in[0] op ... op in[r].
//
// A long sum is cut into blocks whose totals are scanned first, so that it runs in parallel and its
// error grows with the block's length, not the axis's. Products run in order: a block's own product
// could overflow where the running one does not.
#include "backend/cpu/tuning.hpp"
#include "backend/reduce.hpp"
#include "core/parallel/parallel.hpp"
#include "ops/arithmetic.hpp"

namespace sparsor::detail {
namespace {

constexpr Index kBlockRows = 4096;
constexpr Index kMostLanes = 256;

template <Fold F, class T>
using Total =
    std::conditional_t<F == Fold::prod || std::integral<T>, T,
                       std::conditional_t<ComplexNumber<T>, std::complex<double>, double>>;

/// Each step of a scan waits for the one before, so this many separate lines take theirs in turn.
constexpr Index kAbreast = 2;

/// `lanes` lines, `lane_step` apart, of `rows` elements that are `row_step` apart.
struct Lanes {
  Index first, rows, row_step, lanes, lane_step;
};

/// Calls write(position, lane, total) for each element, and finish(lane, total) for each line.
/// `Count` is their number, or kMostLanes for any number of neighbours.
template <Fold F, Index Count, bool Exclusive, class T, class Write, class Finish>
void scan_lines(const T* in, Lanes lines, const Write& write, const Finish& finish) {
  using Sum = Total<F, T>;
  const Index lanes = Count == kMostLanes ? lines.lanes : Count;
  const Index lane_step = Count == kMostLanes ? 1 : lines.lane_step;
  std::array<Sum, Count> running;
  // The first element is taken as it is: a complex infinity times 1 would be NaN.
  for (Index lane = 0; lane < lanes; ++lane) {
    const Index at = lines.first + (lane * lane_step);
    running[lane] = static_cast<Sum>(in[at]);
    write(at, lane, Exclusive ? Sum(F == Fold::sum ? 0 : 1) : running[lane]);
  }
  for (Index row = 1; row < lines.rows; ++row) {
    for (Index lane = 0; lane < lanes; ++lane) {
      const Index at = lines.first + (row * lines.row_step) + (lane * lane_step);
      const auto item = static_cast<Sum>(in[at]);
      if (Exclusive) write(at, lane, running[lane]);
      running[lane] = F == Fold::sum ? plus(running[lane], item) : times(running[lane], item);
      if (!Exclusive) write(at, lane, running[lane]);
    }
  }
  for (Index lane = 0; lane < lanes; ++lane) finish(lane, running[lane]);
}

template <Fold F, bool Exclusive, class T>
void scan_typed(bool reverse, T* out, const T* in, Index outer, Index rows, Index width) {
  using Sum = Total<F, T>;
  const Index block_rows = F == Fold::sum ? std::min(rows, kBlockRows) : rows;
  const Index blocks = ceil_div(rows, block_rows);
  const Index strips = ceil_div(width, kMostLanes);
  const Index grain = grain_for(block_rows * std::min(width, kMostLanes));
  const Index abreast = width == 1 && blocks == 1 ? kAbreast : 1;

  // Both callbacks are given the line's place in an [outer, blocks, width] array of totals.
  const auto run = [&](const auto& write, const auto& finish) {
    parallel_for(outer * blocks * strips, grain, [&](Index begin, Index end) {
      for (Index task = begin; task < end; ++task) {
        const Index column = task % strips * kMostLanes;
        const Index row = task / strips % blocks * block_rows;
        const Index top = (task / strips / blocks * rows) + (reverse ? rows - 1 - row : row);
        const Lanes lines{(top * width) + column, std::min(block_rows, rows - row),
                          reverse ? -width : width, std::min(kMostLanes, width - column), rows};
        const Index line = (task / strips * width) + column;
        const auto write_lane = [=](Index at, Index lane, Sum total) {
          write(at, line + lane, total);
        };
        const auto finish_lane = [=](Index lane, Sum total) { finish(line + lane, total); };
        if (width > 1) {
          scan_lines<F, kMostLanes, Exclusive>(in, lines, write_lane, finish_lane);
        } else if (abreast == 1 || task + abreast > end) {
          scan_lines<F, 1, Exclusive>(in, lines, write_lane, finish_lane);
        } else {
          scan_lines<F, kAbreast, Exclusive>(in, lines, write_lane, finish_lane);
          task += kAbreast - 1;
        }
      }
    });
  };
  const auto nothing = [](auto...) {};
  if (blocks == 1) {
    run([out](Index at, Index, Sum total) { out[at] = static_cast<T>(total); }, nothing);
  } else if constexpr (F == Fold::sum) {
    const Array<Sum> totals(outer * blocks * width);
    const Array<Sum> carries(totals.size());
    run(nothing, [&](Index line, Sum total) { totals[line] = total; });
    scan_typed<F, true>(false, carries.data(), totals.data(), outer, blocks, width);
    run(
        [out, carry = carries.data()](Index at, Index line, Sum total) {
          out[at] = static_cast<T>(plus(carry[line], total));
        },
        nothing);
  }
}

/// One run's rows in a strip of columns. `at` is the place of the first, in the scan's direction.
template <class T>
void scan_affine_run(const T* a, const T* b, T* out, Index at, Index rows, Index step,
                     Index columns) {
  if (rows > 0) std::fill_n(out + at, columns, b != nullptr ? T{0} : T{1});
  // The second row is copied, since multiplying an infinity by the start could give NaN.
  if (rows > 1) std::copy_n((b != nullptr ? b : a) + at, columns, out + at + step);
  for (Index row = 2; row < rows; ++row) {
    at += step;
    for (Index i = at; i < at + columns; ++i) {
      out[i + step] = b != nullptr ? plus(b[i], times(a[i], out[i])) : times(a[i], out[i]);
    }
  }
}

}  // namespace

void backend::scan(Scan scan, const Strided& x, AroundAxis layout, const Strided& out) {
  with_type(x.dtype, [&]<class T>(T) {
    if constexpr (Inexact<T> || std::same_as<T, std::int64_t>) {
      constexpr std::array kScans{&scan_typed<Fold::sum, false, T>, &scan_typed<Fold::sum, true, T>,
                                  &scan_typed<Fold::prod, false, T>,
                                  &scan_typed<Fold::prod, true, T>};
      kScans[(scan.fold == Fold::prod ? 2 : 0) + (scan.exclusive ? 1 : 0)](
          scan.reverse, out.as<T>(), x.as<T>(), layout.outer, layout.rows, layout.width);
    }
  });
}

void backend::scan_affine(const Strided& a, const Strided* b, const IndexArray& starts,
                          bool reverse, const Strided& out) {
  const Index width = out.size > 0 ? out.size / out.shape[0] : 0;
  parallel_for(width, kBlock, [&](Index column, Index end) {
    parallel_for_runs(starts, grain_for(end - column), [&](Index first, Index last) {
      with_computed_type(a.dtype, [&]<class T>(T) {
        for (Index run = first; run < last; ++run) {
          const Index top = reverse ? starts[run + 1] - 1 : starts[run];
          scan_affine_run<T>(a.as<T>(), b != nullptr ? b->as<T>() : nullptr, out.as<T>(),
                             (top * width) + column, starts[run + 1] - starts[run],
                             reverse ? -width : width, end - column);
        }
      });
    });
  });
}

}  // namespace sparsor::detail
