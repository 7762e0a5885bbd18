// out[j] = in[0][j] op in[1][j] op ..., compiled for each instruction set.
//
// Rows are combined four at a time as a tree, two from each half of the block: the processor
// fetches two streams faster than one. Narrow rows are first laid side by side, so that they too
// fill vectors. The order of operations depends on the block's size alone.
#include "backend/cpu/reduce/fold_loops.hpp"

#include <bit>

#include "backend/cpu/streaming.hpp"
#include "backend/cpu/target.hpp"
#include "ops/arithmetic.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/reduce/fold_loops.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {
namespace {

template <Fold F, class T>
HWY_INLINE T combine(T a, T b) {
  if constexpr (of_partials(F) == Fold::sum) return plus(a, b);
  if constexpr (F == Fold::prod) return times(a, b);
  if constexpr (F == Fold::min) return lesser(a, b);
  if constexpr (F == Fold::max) return greater_of(a, b);
}

template <Fold F, class T>
constexpr T identity() {
  using Limits = std::numeric_limits<std::conditional_t<std::unsigned_integral<T>, bool, T>>;
  if constexpr (F == Fold::min) return Limits::has_infinity ? Limits::infinity() : Limits::max();
  if constexpr (F == Fold::max) return Limits::has_infinity ? -Limits::infinity() : Limits::min();
  return F == Fold::prod ? T{1} : T{0};
}

/// What an element, or a vector of them, brings to the fold.
template <Fold F, class T>
HWY_INLINE T term(T x) {
  if constexpr (F == Fold::squares) return x * x;
  return x;
}

template <Fold F, class T>
HWY_INLINE void accumulate(T* __restrict out, const T* __restrict in, Index count) {
  for (Index j = 0; j < count; ++j) out[j] = combine<F>(out[j], term<F>(in[j]));
}

template <Fold F, class T>
HWY_INLINE void fold_by_fours(T* __restrict out, const T* __restrict in, Rows block) {
  const auto [rows, width, stride] = block;
  for (Index j = 0; j < width; ++j) out[j] = term<F>(in[j]);
  const Index fours = (rows - 1) / 4;
  const Index apart = 2 * fours * stride;
  for (Index row = 1; row <= 2 * fours; row += 2) {
    const T* four = in + (row * stride);
    for (Index j = 0; j < width; ++j) {
      const T first_pair = combine<F>(term<F>(four[j]), term<F>(four[j + stride]));
      const T second_pair = combine<F>(term<F>(four[j + apart]), term<F>(four[j + apart + stride]));
      out[j] = combine<F>(out[j], combine<F>(first_pair, second_pair));
    }
  }
  for (Index row = (4 * fours) + 1; row < rows; ++row) {
    accumulate<F>(out, in + (row * stride), width);
  }
}

/// Enough lanes to keep the processor's adders busy, and few enough to stay in registers.
template <class T>
constexpr Index kLineLanes = 128 / sizeof(T);

template <Index Lanes, Fold F, class T>
HWY_INLINE T fold_lanes(T* lanes) {
  if constexpr (Lanes == 1) {
    return lanes[0];
  } else {
    accumulate<of_partials(F)>(lanes, lanes + (Lanes / 2), Lanes / 2);
    return fold_lanes<Lanes / 2, F>(lanes);
  }
}

template <Fold F, class T>
HWY_NOINLINE T fold_long_line(const T* in, Index count) {
  constexpr Index kWidth = kLineLanes<T>;
  std::array<T, kWidth> lanes;
  fold_by_fours<F>(lanes.data(), in, {count / kWidth, kWidth, kWidth});
  T total = fold_lanes<kWidth, F>(lanes.data());
  for (Index i = count - (count % kWidth); i < count; ++i)
    total = combine<F>(total, term<F>(in[i]));
  return total;
}

/// A line of floats, at least a vector long, in registers.
template <Fold F, class T>
HWY_INLINE T fold_line(const T* in, Index count) {
  using V = VectorOf<T>;
  constexpr Index kStep = kLanes<T>;
  const Tag<T> d;
  auto is_number = hn::FirstN(d, kStep);
  const auto one = [&](Index at) {
    const V x = load(in + at);
    if constexpr (F == Fold::min || F == Fold::max) is_number = hn::And(is_number, x == x);
    return term<F>(x);
  };
  const auto both = [](V a, V b) {
    if constexpr (F == Fold::min) return hn::Min(a, b);
    if constexpr (F == Fold::max) return hn::Max(a, b);
    return F == Fold::prod ? a * b : a + b;
  };
  const auto four = [&](Index at) {
    return both(both(one(at), one(at + kStep)), both(one(at + (2 * kStep)), one(at + (3 * kStep))));
  };
  const Index tail = ((count - 1) % kStep) + 1;
  const V neutral = hn::Set(d, of_partials(F) == Fold::sum ? -T{0} : identity<F, T>());
  V total = neutral;
  Index i = 0;
  for (; i + (8 * kStep) <= count - tail; i += 8 * kStep) {
    fetch_ahead(in + i, 8 * kStep * sizeof(T));
    total = both(total, both(four(i), four(i + (4 * kStep))));
  }
  for (; i < count - tail; i += kStep) total = both(total, one(i));
  total = both(total, hn::IfThenElse(hn::FirstN(d, kStep - tail), neutral, one(count - kStep)));
  if (!hn::AllTrue(d, is_number)) return std::numeric_limits<T>::quiet_NaN();
  if constexpr (F == Fold::min) return hn::GetLane(hn::MinOfLanes(d, total));
  if constexpr (F == Fold::max) return hn::GetLane(hn::MaxOfLanes(d, total));
  std::array<T, kStep> lanes;
  store(total, lanes.data());
  return fold_lanes<kStep, F>(lanes.data());
}

template <Fold F, class T>
HWY_NOINLINE void fold_rows(T* out, const T* in, Rows block) {
  fold_by_fours<F>(out, in, block);
}

template <Fold F, class T>
HWY_NOINLINE void fold_narrow_rows(T* out, const T* in, Rows block) {
  std::array<T, 2 * kWideRow> side_by_side;
  const auto copies = static_cast<Index>(std::bit_floor(side_by_side.size() / block.width));
  const Index width = copies * block.width;
  const Index rows = block.rows / copies;
  fold_rows<F>(side_by_side.data(), in, {rows, width, width});
  accumulate<F>(side_by_side.data(), in + (rows * width), (block.rows % copies) * block.width);
  fold_rows<of_partials(F)>(out, side_by_side.data(), {copies, block.width, block.width});
}

template <Fold F, class T>
HWY_INLINE void fold_block(T* out, const T* in, Rows block) {
  const bool is_narrow = block.width < kWideRow && block.stride == block.width;
  if constexpr (kHasVectors && std::floating_point<T>) {
    if (block.stride == 1 && block.rows >= kLanes<T>) {
      *out = fold_line<F>(in, block.rows);
      return;
    }
  }
  if (block.rows == 0) {
    std::fill_n(out, block.width, identity<F, T>());
  } else if (is_narrow && block.width == 1 && block.rows < kLineLanes<T>) {
    T total = term<F>(in[0]);
    for (Index i = 1; i < block.rows; ++i) total = combine<F>(total, term<F>(in[i]));
    *out = total;
  } else if (is_narrow && block.width == 1) {
    *out = fold_long_line<F>(in, block.rows);
  } else if (is_narrow && block.rows * block.width >= 8 * kWideRow) {
    fold_narrow_rows<F>(out, in, block);
  } else {
    fold_rows<F>(out, in, block);
  }
}

/// The compiler vectorises this across the lines.
template <Index Length, Fold F, class T>
void fold_short_lines(T* __restrict out, const T* __restrict in, Index count) {
  for (Index i = 0; i < count; ++i) {
    T total = term<F>(in[i * Length]);
    for (Index k = 1; k < Length; ++k) total = combine<F>(total, term<F>(in[(i * Length) + k]));
    out[i] = total;
  }
}

template <Fold F, class T>
void fold_blocks(void* out, const void* in, Index count, Rows block) {
  if constexpr (std::floating_point<T>) {
    if (block.stride == 1 && block.rows >= 2 && block.rows <= 4) {
      constexpr std::array kByLength{fold_short_lines<2, F, T>, fold_short_lines<3, F, T>,
                                     fold_short_lines<4, F, T>};
      return kByLength[block.rows - 2](static_cast<T*>(out), static_cast<const T*>(in), count);
    }
  }
  for (Index i = 0; i < count; ++i) {
    fold_block<F>(static_cast<T*>(out) + (i * block.width),
                  static_cast<const T*>(in) + (i * block.rows * block.stride), block);
  }
}

template <Fold F, class T, class I>
void fold_runs(T* __restrict out, const T* __restrict in, const I* __restrict starts, Interval runs,
               Index first_row, Index width) {
  for (Index s = runs.begin; s < runs.end; ++s) {
    const Index rows = starts[s + 1] - starts[s];
    if (HWY_LIKELY(rows * width == 1)) {
      out[s] = in[starts[s] - first_row];
    } else {
      fold_block<F>(out + (s * width), in + ((starts[s] - first_row) * width),
                    {rows, width, width});
    }
  }
}

template <Fold F, class T>
void fold_segments(void* out, const void* in, const IndexArray& starts, Interval runs,
                   Index first_row, Index width) {
  starts.visit([=](const auto* typed) {
    fold_runs<F>(static_cast<T*>(out), static_cast<const T*>(in), typed, runs, first_row, width);
  });
}

template <Fold F>
constexpr auto kLoops = for_each_type([]<class Stored>(Stored) -> FoldLoops {
  // Compilers vectorise bytes far better than bools.
  using T = std::conditional_t<std::same_as<Stored, bool>, std::uint8_t, Stored>;
  if constexpr (F == Fold::squares) {
    if constexpr (std::floating_point<T>) return {&fold_blocks<F, T>};
    return {};
  } else if constexpr (Ordered<T> || (ComplexNumber<T> && F <= Fold::prod)) {
    return {&fold_blocks<F, T>, &fold_segments<F, T>};
  } else {
    return {};
  }
});

const auto* table() {
  static constexpr std::array kFolds{kLoops<Fold::sum>, kLoops<Fold::prod>, kLoops<Fold::min>,
                                     kLoops<Fold::max>, kLoops<Fold::squares>};
  return &kFolds;
}

}  // namespace
}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparsor::detail {

const FoldLoops& fold_loops(Fold fold, DType dtype) {
  static const auto* const loops = SPARSOR_FOR_TARGET(table)();
  return (*loops)[static_cast<std::size_t>(fold)][static_cast<std::size_t>(dtype)];
}

}  // namespace sparsor::detail
#endif
