// y[i] = sum over the entries e of row i of values[e] * x[columns[e]].
//
// The time goes into fetching x, the chain of additions and the guess of where each row ends.
// Special case: for real numbers, making the products apart from their sums is 1.2 to 2.2 times as
// fast in a band or where rows are short and uneven, and level elsewhere. For the short, equal rows
// of a stencil, a loop that knows their length is 1.3 to 1.7 times as fast again.
#if defined(SPARSOR_SPMV_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSOR_SPMV_INL
#undef SPARSOR_SPMV_INL
#else
#define SPARSOR_SPMV_INL
#endif

#include <algorithm>

#include "backend/cpu/interleaved-inl.hpp"
#include "backend/cpu/tuning.hpp"
#include "backend/index.hpp"
#include "ops/arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {

/// What a block of rows reads of x stays in cache within this many columns.
inline constexpr Index kWidestBand = 16384;

/// True if most of a few rows end on a column near where the row before them does.
inline bool follows_a_band(const std::int32_t* columns, const IndexArray& starts, Interval rows) {
  constexpr Index kSamples = 8;
  const Index step = (rows.end - rows.begin) / kSamples;
  Index near = 0;
  for (Index row = rows.begin + step - 1; step > 1 && row < rows.end; row += step) {
    if (starts[row] == 0) continue;
    near += std::abs(columns[starts[row + 1] - 1] - columns[starts[row] - 1]) < kWidestBand ? 1 : 0;
  }
  return 2 * near > kSamples;
}

/// The part of some rows that lies in a range of entries.
template <class T, class Value = T>
class Spmv {
 public:
  Spmv(const Value* values, const std::int32_t* columns, const T* x, const IndexArray& starts,
       Interval rows, Interval entries)
      : values_(values),
        columns_(columns),
        x_(x),
        starts_(starts),
        rows_(rows),
        entries_{std::max(starts[rows.begin], entries.begin),
                 std::min(starts[rows.end], entries.end)},
        may_look_ahead_(entries_.end + (2 * kStreamAhead) <= starts[run_count(starts)]) {}

  void run(T* out) const {
    if (starts_.dtype() != DType::int32) return run_by_rows(out);
    if constexpr (Inexact<T>) {
      if (is_stencil()) return run_stencil(out);
    }
    if constexpr (kHasVectors && std::floating_point<T>) {
      if (rows_.end - rows_.begin >= kFewRows) return run_in_blocks(out);
    }
    run_by_rows(out);
  }

 private:
  static constexpr Index kLongestStencil = 9;
  static constexpr Index kFewRows = 16;

  Index row_end(Index row) const { return std::min(starts_[row + 1], entries_.end); }

  /// True if the rows are short, and most of a few are as long as the next.
  bool is_stencil() const {
    constexpr Index kSamples = 8;
    const Index rows = rows_.end - rows_.begin;
    if (rows < 2 * kSamples || entries_.end - entries_.begin > kLongestStencil * rows) return false;
    Index equal = 0;
    for (Index k = 0; k < kSamples; ++k) {
      // Evenly spaced samples could all fall on the edge of a grid.
      const Index row =
          rows_.begin + (static_cast<std::uint32_t>((k + 1) * 0x9e3779b9) * (rows - 1) >> 32);
      const Index length = starts_[row + 1] - starts_[row];
      equal += length > 0 && starts_[row + 2] - starts_[row + 1] == length ? 1 : 0;
    }
    return 2 * equal > kSamples;
  }

  /// Sums rows from `row` on while they have this length, and returns the first that has not.
  template <Index Length>
  HWY_INLINE Index run_equal_rows(Index row, Index last, T* __restrict out) const {
    const auto* starts = starts_.as<const std::int32_t>();
    const T* x = x_;
    const Value* values = values_ + starts[row];
    const std::int32_t* columns = columns_ + starts[row];
    for (; row < last && starts[row + 1] - starts[row] == Length;
         ++row, values += Length, columns += Length) {
      T total{};
      for (Index k = 0; k < Length; ++k) total = plus(total, times(values[k], x[columns[k]]));
      out[row - rows_.begin] = total;
    }
    return row;
  }

  HWY_NOINLINE void run_stencil(T* __restrict out) const {
    const Index last = rows_.end - 1;  // it may end in the next chunk
    for (Index row = rows_.begin; row < rows_.end;) {
      const Index first = row;
      const Index length = row_end(row) - starts_[row];
      for_each_below<kLongestStencil>([&](auto less_one) {
        if (length == less_one + 1) row = run_equal_rows<less_one + 1>(row, last, out);
      });
      if (row > first) continue;
      T total{};
      for (Index e = starts_[row]; e < row_end(row); ++e)
        total = plus(total, times(values_[e], x_[columns_[e]]));
      out[row++ - rows_.begin] = total;
    }
  }

  template <Index Entries>
  HWY_INLINE void prefetch_entries(Index first) const {
    for (Index k = 0; k < Entries; k += kCacheLine / sizeof(Value)) {
      __builtin_prefetch(values_ + first + k);
    }
    for (Index k = 0; k < Entries; k += kCacheLine / 4) __builtin_prefetch(columns_ + first + k);
  }

  HWY_NOINLINE void run_by_rows(T* __restrict out) const {
    const std::int32_t* coming = columns_ + (may_look_ahead_ ? kGatherAhead : 0);
    for (Index row = rows_.begin, e = entries_.begin; row < rows_.end; ++row) {
      if (may_look_ahead_) prefetch_entries<24>(e + kStreamAhead);
      T total{};
      for (const Index stop = row_end(row); e < stop; ++e) {
        __builtin_prefetch(x_ + coming[e]);
        total = plus(total, times(values_[e], x_[columns_[e]]));
      }
      *out++ = total;
    }
  }

  /// Takes a step that few rows are longer than.
  void run_in_blocks(T* out) const {
    const Index mean_length = (entries_.end - entries_.begin) / (rows_.end - rows_.begin);
    if (mean_length < 4) return run_blocks<8>(out);
    return mean_length < 11 ? run_blocks<16>(out) : run_blocks<24>(out);
  }

  /// Makes a block of products at a time, whatever rows they belong to, and then sums them by row.
  template <Index Step>
  HWY_NOINLINE void run_blocks(T* __restrict out) const {
    constexpr Index kProducts = 128;
    alignas(kCacheLine) std::array<T, kProducts + (2 * Step)> products{};
    const auto* ends = starts_.as<const std::int32_t>() + rows_.begin + 1;
    T* const last = out + (rows_.end - rows_.begin - 1);  // it may end in the next chunk
    const bool is_band = follows_a_band(columns_, starts_, rows_);
    Index fetched = 0;
    T carry{};
    for (Index e = entries_.begin; e < entries_.end;) {
      const Interval block{e, std::min(e + kProducts, entries_.end)};
      if (is_band) {
        fetch_band_edge(columns_[std::clamp<Index>(*ends, e + 1, entries_.end) - 1], fetched);
        multiply<false>(block, products.data());
      } else {
        multiply<true>(block, products.data());
      }
      for (; out < last && *ends <= block.end; e = *ends++)
        *out++ =
            std::exchange(carry, {}) + sum_products<Step>(&products[e - block.begin], *ends - e);
      carry += sum_products<Step>(&products[e - block.begin], block.end - e);
      e = block.end;
    }
    while (out <= last) *out++ = std::exchange(carry, {});
  }

  /// A band's leading edge enters new lines of x in no order, which the processor cannot foresee.
  /// This fetches them in turn, from `fetched` to a little past the last column of a row.
  HWY_INLINE void fetch_band_edge(Index column, Index& fetched) const {
    constexpr Index kLead = 1024;
    constexpr Index kMostLines = 16;
    constexpr Index kLine = kCacheLine / sizeof(T);
    if (std::abs(column - fetched) > kWidestBand) fetched = column + kLead;
    // Columns that only wander would have it sweep the same lines again and again.
    const Index stop = std::min(column + kLead, fetched + (kMostLines * kLine));
    for (; fetched < stop; fetched += kLine) __builtin_prefetch(x_ + fetched, 0, 2);
  }

  template <bool PrefetchesX>
  HWY_INLINE void multiply(Interval block, T* __restrict products) const {
    constexpr Index kStride = 16;
    Index e = block.begin;
    for (; may_look_ahead_ && e + kStride <= block.end; e += kStride, products += kStride) {
      prefetch_entries<kStride>(e + kStreamAhead);
      for (Index k = 0; k < kStride; ++k) {
        if constexpr (PrefetchesX) __builtin_prefetch(x_ + columns_[e + k + kGatherAhead]);
        products[k] = values_[e + k] * x_[columns_[e + k]];
      }
    }
    for (; e < block.end; ++e) *products++ = values_[e] * x_[columns_[e]];
  }

  /// It reads `Step` products at a time and masks those past `count`, so most rows take one turn.
  template <Index Step>
  static HWY_INLINE T sum_products(const T* products, Index count) {
    const Tag<T> d;
    const hn::RebindToSigned<Tag<T>> counts;
    const auto turn = [&] {
      const auto left = hn::Set(counts, static_cast<hn::TFromD<decltype(counts)>>(count));
      const auto masked = [&](Index k) {
        return hn::IfThenElseZero(hn::RebindMask(d, hn::Iota(counts, k) < left),
                                  load(products + k));
      };
      auto totals = masked(0);
      for (Index k = kLanes<T>; k < Step; k += kLanes<T>) totals = totals + masked(k);
      return totals;
    };
    constexpr Index kTurn = ceil_div(Step, kLanes<T>) * kLanes<T>;
    auto totals = turn();
    while (HWY_UNLIKELY(count > kTurn)) {
      products += kTurn;
      count -= kTurn;
      totals = totals + turn();
    }
    return hn::GetLane(hn::SumOfLanes(d, totals));
  }

  const Value* values_;
  const std::int32_t* columns_;
  const T* x_;
  const IndexArray& starts_;
  Interval rows_, entries_;
  bool may_look_ahead_;
};

}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
