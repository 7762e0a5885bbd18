#include "kernels/unsorted_spread.hpp"

#include <algorithm>

#include "core/runs.hpp"
#include "kernels/arithmetic.hpp"
#include "kernels/outlet.hpp"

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

  const T *scales, *x;
  const std::int32_t* sources;
};

/// Calls update(out[rows[e]], e) in order, and fetches those places ahead.
template <class Cell, class Update>
[[gnu::noinline]] void update_scattered(Cell* out, const IndexArray& rows, Interval entries,
                                        Update update) {
  const auto* targets = rows.as<std::int32_t>();
  Index e = entries.begin;
  const Index stop = std::min(entries.end, rows.size() - kGatherAhead);
#pragma GCC unroll 4
  for (; e < stop; ++e) {
    __builtin_prefetch(out + targets[e + kGatherAhead], 1);
    update(out[targets[e]], e);
  }
  for (; e < entries.end; ++e) update(out[targets[e]], e);
}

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
      update_scattered(
          totals, rows, share_of(product.entries, part, parts),
          [term = Terms<T>(product, values)](T& total, Index e) { total = plus(total, term(e)); });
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
    const Terms<T> term(product, values);
    parallel_for(parts, 1, [&](Index part, Index) {
      const Array<Cell> cells(length);
      std::transform(static_cast<const T*>(other.data), static_cast<const T*>(other.data) + length,
                     cells.begin(), [](T number) { return Cell{number, T{}}; });
      const auto run = [&](T* block, Index begin, Index end) {
        const T* coming = term.scales + std::min(4 * kGatherAhead, product.entries - end);
        update_scattered(cells.data(), other.rows, {begin, end}, [=](Cell& cell, Index e) {
          __builtin_prefetch(coming + e);
          const T sample = times(cell.other, term.factor(e));
          cell.total = plus(cell.total, term(e));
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
      update_scattered(terms.data(), route.second, {begin, end},
                       [term = Terms<T>(product, values)](T& slot, Index e) { slot = term(e); });
    });
    parallel_for(length, route.block_size,
                 [&, totals = static_cast<T*>(out)](Index begin, Index end) {
                   const Index block = begin / route.block_size;
                   std::fill(totals + begin, totals + end, T{});
                   update_scattered(
                       totals, route.first, {route.starts[block], route.starts[block + 1]},
                       [term = terms.data()](T& total, Index k) { total = plus(total, term[k]); });
                 });
  });
}

}  // namespace sparsor::detail
