#include "backend/cpu/spmm/unsorted.hpp"

#include <algorithm>

#include "backend/cpu/index/runs.hpp"
#include "ops/arithmetic.hpp"
#include "backend/cpu/streaming.hpp"

namespace sparsor::detail {
namespace {

template <class T>
struct Terms {
  Terms(const EntryProduct& product, const void* values)
      : scales(static_cast<const T*>(values)),
        x(static_cast<const T*>(product.factors[0].data)),
        sources(product.factors[0].rows.as<std::int32_t>()) {}

  T factor(Index e) const { return x[sources[e]]; }
  T operator()(Index e) const { return times(scales[e], factor(e)); }
  void fetch(Index e) const {
    __builtin_prefetch(scales + e);
    __builtin_prefetch(sources + e);
  }

  const T *scales, *x;
  const std::int32_t* sources;
};

/// Terms that are made already.
template <class T>
struct StoredTerms {
  T operator()(Index e) const { return terms[e]; }
  void fetch(Index e) const { __builtin_prefetch(terms + e); }

  const T* terms;
};

/// Calls update(out[rows[e]], term(e), e) in order, and fetches ahead all that this reads.
template <class Cell, class Term, class Update>
[[gnu::noinline]] void update_scattered(Cell* out, const IndexArray& rows, Interval entries,
                                        Term term, Update update) {
  constexpr Index kStride = std::min<Index>(8, kCacheLine / sizeof term(0));
  const auto* targets = rows.as<std::int32_t>();
  Index e = entries.begin;
  for (const Index stop = std::min(entries.end, rows.size() - kStreamAhead); e + kStride <= stop;) {
    __builtin_prefetch(targets + e + kStreamAhead);
    term.fetch(e + kStreamAhead);
#pragma GCC unroll 8
    for (Index k = 0; k < kStride; ++k, ++e) {
      __builtin_prefetch(out + targets[e + kGatherAhead], 1);
      update(out[targets[e]], term(e), e);
    }
  }
  for (; e < entries.end; ++e) update(out[targets[e]], term(e), e);
}

constexpr auto kAdd = []<class T>(T& total, T term, Index) { total = plus(total, term); };

Interval share_of(Index entries, Index part, Index parts) {
  return {entries * part / parts, entries * (part + 1) / parts};
}

}  // namespace

void spread_in_parts(const EntryProduct& product, const void* values, const IndexArray& rows,
                     Index parts, Index length, void* out) {
  with_computed_type(product.dtype, [&]<class T>(T) {
    parallel_for(parts, 1, [&](Index part, Index) {
      T* totals = static_cast<T*>(out) + (part * length);
      std::fill_n(totals, length, T{});
      update_scattered(totals, rows, share_of(product.entries, part, parts),
                       Terms<T>(product, values), kAdd);
    });
  });
}

void spread_and_sample_in_parts(const EntryProduct& product, const void* values,
                                const FactorRows& other, Index parts, Index length, void* out,
                                void* samples) {
  with_computed_type(product.dtype, [&]<class T>(T) {
    struct Cell {
      T other, total;
    };
    const Terms<T> terms(product, values);
    parallel_for(parts, 1, [&](Index part, Index) {
      const Array<Cell> cells(length);
      std::transform(static_cast<const T*>(other.data), static_cast<const T*>(other.data) + length,
                     cells.begin(), [](T number) { return Cell{number, T{}}; });
      const auto run = [&](T* block, Index begin, Index end) {
        update_scattered(cells.data(), other.rows, {begin, end}, terms,
                         [=](Cell& cell, T term, Index e) {
                           const T sample = times(cell.other, terms.factor(e));
                           cell.total = plus(cell.total, term);
                           block[e - begin] = sample;
                         });
      };
      Outlet(product.entries * sizeof(T))
          .fill(static_cast<T*>(samples), share_of(product.entries, part, parts), run);
      std::ranges::transform(cells, static_cast<T*>(out) + (part * length), &Cell::total);
    });
  });
}

void spread_by_route(const EntryProduct& product, const void* values, const Route& route,
                     Index length, void* out) {
  with_computed_type(product.dtype, [&]<class T>(T) {
    const Array<T> terms(product.entries);
    parallel_for(product.entries, kGrain, [&](Index begin, Index end) {
      update_scattered(terms.data(), route.second, {begin, end}, Terms<T>(product, values),
                       [](T& slot, T term, Index) { slot = term; });
    });
    auto* totals = static_cast<T*>(out);
    parallel_for(length, route.block_size, [&](Index begin, Index end) {
      const Index block = begin / route.block_size;
      std::fill(totals + begin, totals + end, T{});
      update_scattered(totals, route.first, {route.starts[block], route.starts[block + 1]},
                       StoredTerms<T>{terms.data()}, kAdd);
    });
  });
}

}  // namespace sparsor::detail
