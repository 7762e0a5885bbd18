// out[rows[e]] += values[e] * x[sources[e]], with the rows in no order and 32-bit indices.
//
// Special case: a vector times a matrix is 1.4 to 1.7 times as fast this way as by sorting the
// values, and 2.4 times where the result outgrows the caches.
#include <algorithm>

#include "backend/cpu/index/blocked_positions.hpp"
#include "backend/cpu/tuning.hpp"
#include "backend/reduce.hpp"
#include "core/float_mode.hpp"
#include "ops/arithmetic.hpp"

namespace sparsor::detail {
namespace {

template <class T, class Value>
struct Products {
  T operator()(Index e) const { return times(values[e], x[sources[e]]); }
  void fetch(Index e) const {
    __builtin_prefetch(values + e);
    __builtin_prefetch(sources + e);
  }

  const Value* values;
  const T* x;
  const std::int32_t* sources;
};

template <class T>
struct StoredProducts {
  T operator()(Index e) const { return products[e]; }
  void fetch(Index e) const { __builtin_prefetch(products + e); }

  const T* products;
};

/// Calls update(out[rows[e]], product(e)) in order, and fetches ahead all that this reads.
template <class T, class Product, class Update>
[[gnu::noinline]] void update_scattered(T* out, const IndexArray& rows, Interval entries,
                                        Product product, Update update) {
  constexpr Index kStride = std::min<Index>(8, kCacheLine / sizeof(T));
  const auto* targets = rows.as<std::int32_t>();
  Index e = entries.begin;
  for (const Index stop = std::min(entries.end, rows.size() - kStreamAhead); e + kStride <= stop;) {
    __builtin_prefetch(targets + e + kStreamAhead);
    product.fetch(e + kStreamAhead);
#pragma GCC unroll 8
    for (Index k = 0; k < kStride; ++k, ++e) {
      __builtin_prefetch(out + targets[e + kGatherAhead], 1);
      update(out[targets[e]], product(e));
    }
  }
  for (; e < entries.end; ++e) update(out[targets[e]], product(e));
}

constexpr auto kAdd = []<class T>(T& total, T product) { total = plus(total, product); };

/// Special case: where the sources come in long runs and the result stays in cache, a loop over
/// each run is 1.2 times as fast on a matrix in memory, and 1.4 times on one in cache.
template <class T, class Value>
[[gnu::noinline]] void add_runs(T* __restrict out, const std::int32_t* targets, Interval entries,
                                Products<T, Value> products, const IndexArray& starts) {
  constexpr Index kStride = 8;
  const Value* values = products.values;
  Index source = entries.begin < entries.end ? products.sources[entries.begin] : 0;
  for (Index e = entries.begin; e < entries.end; ++source) {
    const T scale = products.x[source];
    const auto add = [&](Index at) { kAdd(out[targets[at]], times(values[at], scale)); };
    const Index end = std::min(starts[source + 1], entries.end);
    for (; e + kStride <= end; e += kStride) {
      __builtin_prefetch(targets + e + kStreamAhead);
      __builtin_prefetch(values + e + kStreamAhead);
#pragma GCC unroll 8
      for (Index k = 0; k < kStride; ++k) add(e + k);
    }
    for (; e < end; ++e) add(e);
  }
}

/// Each share of the entries adds into a private copy of the result.
template <class T, class Value>
void add_into_copies(Products<T, Value> products, const std::optional<IndexArray>& source_starts,
                     const IndexArray& rows, Index copies, const Strided& out) {
  constexpr std::size_t kMostCachedBytes = 512 << 10;
  const auto add_into = [&](T* total, Index copy) {
    std::fill_n(total, out.size, T{});
    const Interval share{rows.size() * copy / copies, rows.size() * (copy + 1) / copies};
    if (source_starts && out.size * sizeof(T) <= kMostCachedBytes)
      return add_runs(total, rows.as<std::int32_t>(), share, products, *source_starts);
    update_scattered(total, rows, share, products, kAdd);
  };
  if (copies == 1) return add_into(out.as<T>(), 0);
  const Array<T> totals(copies * out.size);
  parallel_for(copies, 1, [&](Index copy, Index) { add_into(&totals[copy * out.size], copy); });
  backend::fold(Fold::sum, {totals.data(), out.dtype, totals.size()}, {1, copies, out.size}, out);
}

template <class T, class Value>
void add_by_blocks(Products<T, Value> products, const BlockedPositions& plan, const Strided& out) {
  const Array<T> halfway(plan.second.size());
  parallel_for(halfway.size(), kGrain, [&](Index begin, Index end) {
    update_scattered(halfway.data(), plan.second, {begin, end}, products,
                     [](T& slot, T product) { slot = product; });
  });
  parallel_for(out.size, plan.block_size, [&](Index begin, Index end) {
    const Index block = begin / plan.block_size;
    std::fill(out.as<T>() + begin, out.as<T>() + end, T{});
    update_scattered(out.as<T>(), plan.first, {plan.starts[block], plan.starts[block + 1]},
                     StoredProducts<T>{halfway.data()}, kAdd);
  });
}

}  // namespace

bool backend::try_unsorted_spmv(const Strided& values, const IndexArray& rows, const FactorRows& x,
                                const std::optional<IndexArray>& source_starts,
                                const Strided& out) {
  if (rows.dtype() != DType::int32 || x.rows.dtype() != DType::int32) return false;
  // Private copies pay while they are small beside the entries. Few entries need only one.
  const Index worth = values.size / std::max(out.size, kGrain) / 2;
  const bool is_small = values.size < 4 * kGrain;
  const Index copies = is_small ? 1 : std::min(worth, std::clamp<Index>(worth / 4, 8, 64));
  const auto plan = blocked(rows, out);
  if (plan == nullptr && copies < 2 && !is_small) return false;
  const FactorRows near = source_starts ? x : within_caches(x);  // runs read x in order
  const FloatModeScope default_mode;
  Meter::add_steps(values.size);
  with_computed_type(out.dtype, [&]<class T>(T) {
    const auto run = [&]<class Value>(const Value* entries) {
      const Products<T, Value> products{entries, near.matrix.as<T>(), near.rows.as<std::int32_t>()};
      return plan != nullptr ? add_by_blocks(products, *plan, out)
                             : add_into_copies(products, source_starts, rows, copies, out);
    };
    if constexpr (ComplexNumber<T>) {
      if (!is_complex(values.dtype)) return run(values.as<RealOf<T>>());
    }
    run(values.as<T>());
  });
  return true;
}

}  // namespace sparsor::detail
