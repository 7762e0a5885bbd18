// y[i] = sum over the entries e of row i of values[e] * x[columns[e]], in two ways. Where columns
// are scattered, the time goes into fetching x. Where they are near those of the row before, as in
// a banded matrix or a mesh, it goes into the chain of additions and the guess of where each row
// ends.
#if defined(SPARSOR_SPMV_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSOR_SPMV_INL
#undef SPARSOR_SPMV_INL
#else
#define SPARSOR_SPMV_INL
#endif

#include <algorithm>

#include "backend/cpu/index/runs.hpp"
#include "core/shapes.hpp"
#include "ops/arithmetic.hpp"
#include "backend/cpu/spmm/spmm.hpp"
#include "backend/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {

/// The part of some rows that lies in a range of entries.
template <class T>
class Spmv {
 public:
  Spmv(const T* values, const std::int32_t* columns, const T* x, const IndexArray& starts,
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
    if constexpr (kHasVectors && std::floating_point<T>) {
      if (is_local()) {
        const bool has_short_rows = entries_.end - entries_.begin < 8 * (rows_.end - rows_.begin);
        return has_short_rows ? run_local<8>(out) : run_local<24>(out);
      }
    }
    run_scattered(out);
  }

 private:
  Index row_end(Index row) const { return std::min(starts_[row + 1], entries_.end); }

  /// True if most of a few rows end on a column near where the row before them does.
  bool is_local() const {
    constexpr Index kSamples = 8;
    constexpr Index kNear = 256;
    const Index step = (rows_.end - rows_.begin) / kSamples;
    Index near = 0;
    for (Index row = rows_.begin + step - 1; step > 1 && row < rows_.end; row += step) {
      if (row_end(row - 1) == 0) continue;
      near += std::abs(columns_[row_end(row) - 1] - columns_[row_end(row - 1) - 1]) < kNear ? 1 : 0;
    }
    return 2 * near > kSamples;
  }

  template <Index Entries>
  HWY_INLINE void prefetch_entries(Index first) const {
    for (Index k = 0; k < Entries; k += kCacheLine / sizeof(T)) {
      __builtin_prefetch(values_ + first + k);
    }
    for (Index k = 0; k < Entries; k += kCacheLine / 4) __builtin_prefetch(columns_ + first + k);
  }

  HWY_NOINLINE void run_scattered(T* __restrict out) const {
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

  /// Makes a block of products at a time, whatever rows they belong to, and then sums them by row.
  template <Index Step>
  HWY_NOINLINE void run_local(T* __restrict out) const {
    constexpr Index kTerms = 128;
    std::array<T, kTerms + (2 * Step)> terms{};
    Interval block{entries_.begin, entries_.begin};
    for (Index row = rows_.begin, e = entries_.begin; row < rows_.end; ++row) {
      const Index stop = row_end(row);
      T total = sum_terms<Step>(&terms[e - block.begin], std::min(stop, block.end) - e);
      while (stop > block.end) {
        block = {block.end, std::min(block.end + kTerms, entries_.end)};
        multiply(block, terms.data());
        total += sum_terms<Step>(terms.data(), std::min(stop, block.end) - block.begin);
      }
      *out++ = total;
      e = stop;
    }
  }

  HWY_INLINE void multiply(Interval block, T* __restrict terms) const {
    constexpr Index kStride = 16;
    Index e = block.begin;
    for (; may_look_ahead_ && e + kStride <= block.end; e += kStride, terms += kStride) {
      prefetch_entries<kStride>(e + kStreamAhead);
      for (Index k = 0; k < kStride; ++k) terms[k] = values_[e + k] * x_[columns_[e + k]];
    }
    for (; e < block.end; ++e) *terms++ = values_[e] * x_[columns_[e]];
  }

  /// It reads `Step` terms at a time and masks those past `count`, so most rows take one turn.
  template <Index Step>
  static HWY_INLINE T sum_terms(const T* terms, Index count) {
    const Tag<T> d;
    const hn::RebindToSigned<Tag<T>> counts;
    auto totals = hn::Zero(d);
    do {
      const auto left = hn::Set(counts, static_cast<hn::TFromD<decltype(counts)>>(count));
      for (Index k = 0; k < Step; k += kLanes<T>, terms += kLanes<T>, count -= kLanes<T>) {
        totals =
            totals + hn::IfThenElseZero(hn::RebindMask(d, hn::Iota(counts, k) < left), load(terms));
      }
    } while (count > 0);
    return hn::GetLane(hn::SumOfLanes(d, totals));
  }

  const T* values_;
  const std::int32_t* columns_;
  const T* x_;
  const IndexArray& starts_;
  Interval rows_, entries_;
  bool may_look_ahead_;
};

}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
