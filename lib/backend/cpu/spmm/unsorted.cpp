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

/// Each share of the entries adds into a private copy of the result.
template <class T, class Value>
void add_into_copies(Products<T, Value> products, const IndexArray& rows, Index copies,
                     const Strided& out) {
  if (copies == 1) {
    std::fill_n(out.as<T>(), out.size, T{});
    return update_scattered(out.as<T>(), rows, {0, rows.size()}, products, kAdd);
  }
  const Array<T> totals(copies * out.size);
  parallel_for(copies, 1, [&](Index copy, Index) {
    std::fill_n(&totals[copy * out.size], out.size, T{});
    update_scattered(&totals[copy * out.size], rows,
                     {rows.size() * copy / copies, rows.size() * (copy + 1) / copies}, products,
                     kAdd);
  });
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
                                const Strided& out) {
  if (rows.dtype() != DType::int32 || x.rows.dtype() != DType::int32) return false;
  // Private copies pay while they are small beside the entries. Few entries need only one.
  const Index worth = values.size / std::max(out.size, kGrain) / 2;
  const bool is_small = values.size < 4 * kGrain;
  const Index copies = is_small ? 1 : std::min(worth, std::clamp<Index>(worth / 4, 8, 64));
  const auto plan = blocked(rows, out);
  if (plan == nullptr && copies < 2 && !is_small) return false;
  const FactorRows near = within_caches(x);
  const FloatModeScope default_mode;
  Meter::add_steps(values.size);
  with_computed_type(out.dtype, [&]<class T>(T) {
    const auto run = [&]<class Value>(const Value* entries) {
      const Products<T, Value> products{entries, near.matrix.as<T>(), near.rows.as<std::int32_t>()};
      return plan != nullptr ? add_by_blocks(products, *plan, out)
                             : add_into_copies(products, rows, copies, out);
    };
    if constexpr (ComplexNumber<T>) {
      if (!is_complex(values.dtype)) return run(values.as<RealOf<T>>());
    }
    run(values.as<T>());
  });
  return true;
}

}  // namespace sparsor::detail
