// out[rows[e]] += values[e] * x[sources[e]], with the rows in no order and 32-bit indices.
//
// Special case: a vector times a matrix is 1.4 to 1.7 times as fast this way as by sorting the
// values, and 2.4 times where the result outgrows the caches.
#include <algorithm>

#include "backend/cpu/index/blocked_positions.hpp"
#include "backend/cpu/tuning.hpp"
#include "backend/reduce.hpp"
#include "core/plan_cache.hpp"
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

/// The least and greatest row that each stretch of entries adds to.
struct Band {
  static constexpr Index kStretch = 1024;

  static Band of(const IndexArray& rows) {
    const Index stretches = ceil_div(rows.size(), kStretch);
    Band band{{stretches, 0}, {stretches, 0}};
    parallel_for(stretches, grain_for(kStretch), [&](Index begin, Index end) {
      for (Index s = begin; s < end; ++s) {
        const auto* row = rows.as<std::int32_t>() + (s * kStretch);
        std::int32_t least = *row;
        std::int32_t most = *row;
        for (Index k = 0; k < std::min(kStretch, rows.size() - (s * kStretch)); ++k) {
          least = std::min(least, row[k]);
          most = std::max(most, row[k]);
        }
        band.least.set(s, least);
        band.most.set(s, most);
      }
    });
    // Both are made to ascend, so that a search finds the stretches that may reach a row.
    for (Index s = 1; s < stretches; ++s) {
      band.most.set(s, std::max(band.most[s], band.most[s - 1]));
      band.least.set(stretches - 1 - s,
                     std::min(band.least[stretches - 1 - s], band.least[stretches - s]));
    }
    for (Index s = 0; s < stretches; ++s)
      band.width = std::max(band.width, band.most[s] - band.least[s]);
    return band;
  }
  std::vector<IndexArray> arrays() const { return {least, most}; }

  IndexArray least, most;
  Index width = 0;
};

/// In a banded matrix, each block of the result takes its products from one range of entries.
template <class T, class Value>
void add_along_band(Products<T, Value> products, const IndexArray& rows, const Band& band,
                    const Strided& out) {
  const Index stretches = band.least.size();
  parallel_for(out.size, std::max(8 * band.width, kGrain), [&](Index begin, Index end) {
    const Products<T, Value> product = products;
    const auto* targets = rows.as<std::int32_t>();
    T* __restrict totals = out.as<T>();
    std::fill(totals + begin, totals + end, T{});
    for (Index s = first_where(0, stretches, [&](Index k) { return band.most[k] >= begin; });
         s < stretches && band.least[s] < end; ++s) {
      const Interval entries{s * Band::kStretch, std::min((s + 1) * Band::kStretch, rows.size())};
      if (band.least[s] >= begin && band.most[s] < end) {
#pragma GCC unroll 4
        for (Index e = entries.begin; e < entries.end; ++e) kAdd(totals[targets[e]], product(e));
        continue;
      }
      for (Index e = entries.begin; e < entries.end; ++e) {
        if (targets[e] >= begin && targets[e] < end) kAdd(totals[targets[e]], product(e));
      }
    }
  });
}

}  // namespace

bool backend::try_unsorted_spmv(const Strided& values, const IndexArray& rows, const FactorRows& x,
                                const Strided& out) {
  if (rows.dtype() != DType::int32 || x.rows.dtype() != DType::int32) return false;
  // Private copies pay while they are small beside the entries.
  const Index copies = std::min<Index>(values.size / std::max(out.size, kGrain) / 2, 64);
  const auto find_band = [&] { return Band::of(rows); };
  const Band band =
      rows.plans() != nullptr ? rows.plans()->cached<Band>({}, find_band) : find_band();
  const bool is_banded = 16 * band.width < out.size;
  const auto plan = is_banded ? nullptr : blocked(rows, out);
  if (!is_banded && plan == nullptr && copies < 2) return false;
  const FactorRows near = within_caches(x);
  with_computed_type(out.dtype, [&]<class T>(T) {
    const auto run = [&]<class Value>(const Value* entries) {
      const Products<T, Value> products{entries, near.matrix.as<T>(), near.rows.as<std::int32_t>()};
      if (is_banded) return add_along_band(products, rows, band, out);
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
