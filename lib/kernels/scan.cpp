// out[r] = in[0] op ... op in[r].
//
// A long sum is cut into blocks whose totals are scanned first, so that it runs in parallel and its
// error grows with the block's length, not the axis's. Products run in order: a block's own product
// could overflow where the running one does not.
#include "kernels/scan.hpp"

#include "core/shapes.hpp"
#include "kernels/arithmetic.hpp"

namespace sparsor::detail {
namespace {

constexpr Index kBlockRows = 4096;
constexpr Index kMostLanes = 256;
/// Lines to run side by side, so that one's arithmetic hides the latency of the others'.
constexpr Index kInterleaved = 4;

template <Fold F, class T>
using Total =
    std::conditional_t<F == Fold::prod || std::integral<T>, T,
                       std::conditional_t<ComplexNumber<T>, std::complex<double>, double>>;

/// Independent lines of `rows` elements, `row_step` apart, that start `lane_step` apart.
struct Lines {
  Index first, rows, row_step, lanes, lane_step;
};

/// Adds `carries` to what it writes. Without `out` it only leaves the lines' totals in them.
template <Fold F, Index Lanes, class T, class Sum = Total<F, T>>
void scan_lines(T* __restrict out, const T* __restrict in, Lines lines, bool exclusive,
                Sum* carries) {
  constexpr bool kSums = F == Fold::sum;
  const Index lanes = Lanes < kMostLanes ? Lanes : lines.lanes;
  std::array<Sum, Lanes> running;
  std::fill_n(running.begin(), lanes, Sum(kSums ? 0 : 1));
  for (Index row = 0; row < lines.rows; ++row) {
    for (Index lane = 0; lane < lanes; ++lane) {
      const Index at = lines.first + (row * lines.row_step) + (lane * lines.lane_step);
      const Sum before = running[lane];
      const auto item = static_cast<Sum>(in[at]);
      // The first factor is taken as it is: a complex infinity times 1 would be NaN.
      running[lane] = kSums ? plus(before, item) : (row == 0 ? item : times(before, item));
      const Sum shown = exclusive ? before : running[lane];
      if (out != nullptr)
        out[at] = static_cast<T>(carries != nullptr ? plus(carries[lane], shown) : shown);
    }
  }
  if (out == nullptr) std::copy_n(running.begin(), lanes, carries);
}

template <Fold F, class T>
void scan_typed(Scan scan, T* out, const T* in, Index outer, Index rows, Index width) {
  using Sum = Total<F, T>;
  const Index block_rows = F == Fold::sum ? std::min(rows, kBlockRows) : rows;
  const Index blocks = ceil_div(rows, block_rows);
  const bool interleaves = width == 1 && blocks == 1;
  const Index lane_count = interleaves ? outer : width;
  const Index most_lanes = interleaves ? kInterleaved : std::min(width, kMostLanes);
  const Index strips = ceil_div(lane_count, most_lanes);
  const Index tasks = (interleaves ? 1 : outer) * blocks * strips;

  const auto run = [&](T* destination, Sum* carries) {
    parallel_for(tasks, grain_for(block_rows * most_lanes), [&](Index begin, Index end) {
      for (Index task = begin; task < end; ++task) {
        const Index lane = task % strips * most_lanes;
        const Index row = task / strips % blocks * block_rows;
        const Index lane_step = interleaves ? rows : 1;
        const Index top = (task / strips / blocks * rows) + (scan.reverse ? rows - 1 - row : row);
        const Lines lines{(top * width) + (lane * lane_step), std::min(block_rows, rows - row),
                          scan.reverse ? -width : width, std::min(most_lanes, lane_count - lane),
                          lane_step};
        Sum* own = carries != nullptr ? carries + (task / strips * width) + lane : nullptr;
        if (lines.lanes == 1) {
          scan_lines<F, 1>(destination, in, lines, scan.exclusive, own);
        } else if (lines.lanes == kInterleaved) {
          scan_lines<F, kInterleaved>(destination, in, lines, scan.exclusive, own);
        } else {
          scan_lines<F, kMostLanes>(destination, in, lines, scan.exclusive, own);
        }
      }
    });
  };
  if (blocks == 1) return run(out, nullptr);
  const Array<Sum> totals(outer * blocks * width);
  const Array<Sum> carries(totals.size());
  run(nullptr, totals.data());
  scan_typed<F>({F, true, false}, carries.data(), totals.data(), outer, blocks, width);
  run(out, carries.data());
}

}  // namespace

void run_scan(Scan scan, DType dtype, void* out, const void* in, Index outer, Index rows,
              Index width) {
  with_type(dtype, [&]<class T>(T) {
    if constexpr (Inexact<T> || std::same_as<T, std::int64_t>) {
      const auto run =
          scan.fold == Fold::sum ? &scan_typed<Fold::sum, T> : &scan_typed<Fold::prod, T>;
      run(scan, static_cast<T*>(out), static_cast<const T*>(in), outer, rows, width);
    }
  });
}

}  // namespace sparsor::detail
