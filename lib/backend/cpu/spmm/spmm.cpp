// spmm and sddmm, in one pass over the entries.
//
// The entries are cut into chunks of a fixed length. A chunk writes the rows that start in it, and
// leaves its share of an earlier row as a carry; the carries are added in order afterwards.
//
// The time goes into fetching scattered factor rows, so the fast paths prefetch them and keep a
// row's sums in registers. They cover 32-bit indices and one or two factors.
#include "backend/cpu/elementwise/loops.hpp"
#include "backend/cpu/spmm/entry_product.hpp"
#include "backend/cpu/spmm/panels.hpp"
#include "backend/cpu/streaming.hpp"
#include "backend/cpu/target.hpp"
#include "ops/arithmetic.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/spmm/spmm.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/spmm/spmv-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {
namespace {

/// The factors of a fast path, and the entries [begin, end) that it works on.
template <class T, std::size_t Count>
struct FastFactors {
  FastFactors(const EntryProduct& product, Index first, Index last)
      : width(product.width), final_entry(product.entries - 1), begin(first), end(last) {
    for (std::size_t f = 0; f < Count; ++f) {
      data[f] = static_cast<const T*>(product.factors[f].matrix.data);
      rows[f] = product.factors[f].rows.as<std::int32_t>();
    }
  }

  HWY_INLINE const T* row(std::size_t f, Index entry) const {
    return data[f] + (rows[f][entry] * width);
  }

  template <Index Bytes>
  HWY_INLINE void prefetch(Index entry, Index column) const {
    // Long rows go only to the second-level cache, which can wait for more lines at once.
    constexpr bool kIsLong = Bytes > kCacheLine;
    const Index ahead = std::min(entry + (kIsLong ? 16 : 24), final_entry);
    for (std::size_t f = 0; f < Count; ++f) {
      const auto* line = reinterpret_cast<const char*>(row(f, ahead) + column);
      for (Index at = 0; at < Bytes; at += kCacheLine) {
        __builtin_prefetch(line + at, 0, kIsLong ? 2 : 3);
      }
      __builtin_prefetch(rows[f] + entry + kStreamAhead);
    }
  }

  HWY_INLINE T product(Index entry, Index column) const {
    return Count == 1 ? row(0, entry)[column]
                      : times(row(0, entry)[column], row(Count - 1, entry)[column]);
  }
  HWY_INLINE auto vector_product(Index entry, Index column) const {
    const auto first = load(row(0, entry) + column);
    return Count == 1 ? first : first * load(row(Count - 1, entry) + column);
  }

  std::array<const T*, Count> data;
  std::array<const std::int32_t*, Count> rows;
  Index width, final_entry, begin, end;
};

template <class T, std::size_t Count>
constexpr bool kHasPartialVectors = kHasVectors && Inexact<T> && (Count == 1 || !ComplexNumber<T>);

/// Sums one vector of an output row, or what is left of the row from `column` on.
template <bool Prefetches, class T, std::size_t Count>
HWY_INLINE void spmm_vector(const FastFactors<T, Count>& factors, const T* values, Interval entries,
                            Index column, T* out) {
  using Sum = Interleaved<T>;
  const Index count = std::min(Sum::kItems, factors.width - column);
  const auto add = [&](Sum& total, Index e) {
    if constexpr (Prefetches) factors.template prefetch<kCacheLine>(e, column);
    const auto part = Sum::load(factors.row(0, e) + column, count);
    total.add(values[e],
              Count == 1 ? part : part * Sum::load(factors.row(Count - 1, e) + column, count));
  };
  Sum even{};
  Sum odd{};
  even.clear();
  odd.clear();
  Index e = entries.begin;
  for (; e + 1 < entries.end; e += 2) {
    add(even, e);
    add(odd, e + 1);
  }
  if (e < entries.end) add(even, e);
  Sum::store(even.total() + odd.total(), out + column, count);
}

/// Special case: where a factor's rows fit a vector and follow a band, the processor fetches them
/// by itself, and a loop with no prefetches is 1.5 times as fast.
template <class T>
HWY_NOINLINE void spmm_narrow_band(FastFactors<T, 1> factors, const T* values,
                                   const IndexArray& starts, Interval rows, T* __restrict out) {
  Index first = std::max(starts[rows.begin], factors.begin);
  for (Index row = rows.begin; row < rows.end; ++row, out += factors.width) {
    const Index last = std::min(starts[row + 1], factors.end);
    spmm_vector<false>(factors, values, {std::exchange(first, last), last}, 0, out);
  }
}

/// Sums tiles of `Vectors` vectors of one output row, from `column` on, and then narrower ones.
template <Index Vectors, class T, std::size_t Count>
HWY_INLINE void spmm_tiles(const FastFactors<T, Count>& factors, const T* values, Index first,
                           Index last, Index column, T* out) {
  if constexpr (Vectors == 0 && kHasPartialVectors<T, Count>) {
    for (; column < factors.width; column += Interleaved<T>::kItems) {
      spmm_vector<true>(factors, values, {first, last}, column, out);
    }
  } else if constexpr (Vectors == 0) {
    for (; column < factors.width; ++column) {
      T total{};
      for (Index e = first; e < last; ++e) {
        total = plus(total, times(values[e], factors.product(e, column)));
      }
      out[column] = total;
    }
  } else {
    constexpr Index kTile = Vectors * kLanes<T>;
    for (; column + kTile <= factors.width; column += kTile) {
      std::array<VectorOf<T>, Vectors> totals{};
      for (Index v = 0; v < Vectors; ++v) totals[v] = hn::Zero(Tag<T>());
      for (Index e = first; e < last; ++e) {
        factors.template prefetch<kTile * sizeof(T)>(e, column);
        __builtin_prefetch(values + e + kStreamAhead);
        const auto value = hn::Set(Tag<T>(), values[e]);
        for (Index v = 0; v < Vectors; ++v) {
          totals[v] =
              hn::MulAdd(value, factors.vector_product(e, column + (v * kLanes<T>)), totals[v]);
        }
      }
      for (Index v = 0; v < Vectors; ++v) store(totals[v], out + column + (v * kLanes<T>));
    }
    spmm_tiles<Vectors / 2>(factors, values, first, last, column, out);
  }
}

template <class T, std::size_t Count>
HWY_NOINLINE void spmm_fast(FastFactors<T, Count> factors, const T* values,
                            const IndexArray& starts, Index first_row, Index last_row, T* out) {
  constexpr Index kVectors = kHasVectors && std::floating_point<T> ? 8 : 0;
  for (Index row = first_row; row < last_row; ++row, out += factors.width) {
    spmm_tiles<kVectors>(factors, values, std::max(starts[row], factors.begin),
                         std::min(starts[row + 1], factors.end), 0, out);
  }
}

/// The product of every factor's row for one entry, times `scale`.
template <class T>
HWY_INLINE void multiply_rows(const EntryProduct& product, Index entry, T scale,
                              T* __restrict out) {
  std::fill_n(out, product.width, scale);
  for (const FactorRows& factor : product.factors) {
    const T* row = factor.matrix.as<T>() + (factor.rows[entry] * product.width);
    for (Index r = 0; r < product.width; ++r) out[r] = times(out[r], row[r]);
  }
}

template <class T>
void spmm_general(const EntryProduct& product, const T* values, const IndexArray& starts,
                  Index first_row, Index last_row, Index begin, Index end, T* __restrict out) {
  const Array<T> term(product.width);
  for (Index row = first_row; row < last_row; ++row, out += product.width) {
    std::fill_n(out, product.width, T{});
    for (Index e = std::max(starts[row], begin); e < std::min(starts[row + 1], end); ++e) {
      multiply_rows(product, e, values[e], term.data());
      for (Index r = 0; r < product.width; ++r) out[r] = plus(out[r], term[r]);
    }
  }
}

/// The number of factors, if all have 32-bit indices, and otherwise 0.
std::size_t fast_factors(const EntryProduct& product) {
  for (const FactorRows& factor : product.factors) {
    if (factor.rows.dtype() != DType::int32) return 0;
  }
  return product.factors.size();
}

template <class T>
void spmm_chunk(const EntryProduct& product, const void* entries, const IndexArray& starts,
                Index first_row, Index last_row, Index begin, Index end, void* destination) {
  const auto* values = static_cast<const T*>(entries);
  auto* out = static_cast<T*>(destination);
  const std::size_t count = fast_factors(product);
  if constexpr (ComplexNumber<T>) {
    if (!is_complex(product.dtype)) {
      const FactorRows& x = product.factors[0];
      return Spmv<T, RealOf<T>>(static_cast<const RealOf<T>*>(entries), x.rows.as<std::int32_t>(),
                                x.matrix.as<T>(), starts, {first_row, last_row}, {begin, end})
          .run(out);
    }
  }
  if constexpr (kHasPartialVectors<T, 1>) {
    if (count == 1 && product.width > 1 && product.width <= Interleaved<T>::kItems &&
        follows_a_band(product.factors[0].rows.as<std::int32_t>(), starts, {first_row, last_row})) {
      return spmm_narrow_band<T>({product, begin, end}, values, starts, {first_row, last_row}, out);
    }
  }
  if (count == 1 && product.width == 1) {
    const FactorRows& x = product.factors[0];
    Spmv<T>(values, x.rows.as<std::int32_t>(), x.matrix.as<T>(), starts, {first_row, last_row},
            {begin, end})
        .run(out);
  } else if (count == 1) {
    spmm_fast<T, 1>({product, begin, end}, values, starts, first_row, last_row, out);
  } else if (count == 2) {
    spmm_fast<T, 2>({product, begin, end}, values, starts, first_row, last_row, out);
  } else {
    spmm_general(product, values, starts, first_row, last_row, begin, end, out);
  }
}

/// The case of width 1, in which a factor's row is one number.
template <class T, std::size_t Count>
HWY_NOINLINE void sddmm_numbers(FastFactors<T, Count> factors, T* out) {
  factors.width = 1;  // so that the compiler knows
  const auto make = [factors](T* __restrict block, Index begin, Index end) {
    const Index ahead = std::min(kGatherAhead, factors.final_entry + 1 - end);
    for (const auto* rows : factors.rows) fetch_ahead(rows + begin, (end - begin) * sizeof *rows);
#pragma GCC unroll 4
    for (Index e = begin; e < end; ++e) {
      for (std::size_t f = 0; f < Count; ++f) __builtin_prefetch(factors.row(f, e + ahead));
      block[e - begin] = factors.product(e, 0);
    }
  };
  StreamingWriter((factors.final_entry + 1) * sizeof(T))
      .fill(out, {factors.begin, factors.end}, make);
}

template <class T, std::size_t Count>
HWY_NOINLINE void sddmm_fast(FastFactors<T, Count> factors, T* out) {
  if (factors.width == 1) return sddmm_numbers(factors, out);
  for (Index e = factors.begin; e < factors.end; ++e) {
    factors.template prefetch<2 * kCacheLine>(e, 0);
    T total{};
    Index column = 0;
    if constexpr (kHasVectors && std::floating_point<T>) {
      auto totals = hn::Zero(Tag<T>());
      for (; column + kLanes<T> <= factors.width; column += kLanes<T>) {
        totals = totals + factors.vector_product(e, column);
      }
      total = hn::GetLane(hn::SumOfLanes(Tag<T>(), totals));
    }
    for (; column < factors.width; ++column) total = plus(total, factors.product(e, column));
    out[e] = total;
  }
}

template <class T>
void sddmm_chunk(const EntryProduct& product, Index begin, Index end, void* destination) {
  auto* out = static_cast<T*>(destination);
  if (fast_factors(product) == 1) return sddmm_fast<T, 1>({product, begin, end}, out);
  if (fast_factors(product) == 2) return sddmm_fast<T, 2>({product, begin, end}, out);
  const Array<T> term(product.width);
  for (Index e = begin; e < end; ++e) {
    multiply_rows(product, e, T{1}, term.data());
    out[e] = T{};
    for (const T item : term) out[e] = plus(out[e], item);
  }
}

constexpr auto kChunkLoops = for_each_type([]<class Stored>(Stored) {
  using T = Computed<Stored>;
  return std::pair(&spmm_chunk<T>, &sddmm_chunk<T>);
});

const auto* table() { return kChunkLoops.data(); }

}  // namespace
}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparsor::detail {

namespace {

const auto& chunk_loops(DType dtype) {
  static const auto* const loops = SPARSOR_FOR_TARGET(table)();
  return loops[static_cast<std::size_t>(dtype)];
}

/// Wide rows get fewer entries to a chunk, but enough that the carries stay a small share.
/// A product of only a few chunks takes shorter ones, so that threads can share it.
Index chunk_entries(const EntryProduct& product) {
  const Index usual = grain_for(ceil_div(product.width, 8));
  return std::max<Index>(product.entries < 4 * usual ? usual / 4 : usual, 64);
}

}  // namespace

void backend::spmm(const Strided& values, const IndexArray& starts, std::vector<FactorRows> factors,
                   const Strided& out) {
  if (values.dtype != out.dtype && (out.shape[1] > 1 || factors[0].rows.dtype() != DType::int32)) {
    // Real values scale both parts alike, so the rows are real ones of twice the width.
    const std::array x_shape{factors[0].matrix.shape[0], 2 * out.shape[1]};
    const std::array out_shape{out.shape[0], 2 * out.shape[1]};
    factors[0].matrix = {factors[0].matrix.data, values.dtype, 2 * factors[0].matrix.size, true,
                         x_shape};
    return spmm(values, starts, std::move(factors),
                {out.data, values.dtype, 2 * out.size, true, out_shape});
  }
  if (try_spmm_in_panels(values, starts, factors, out)) return;
  const EntryProduct product(std::move(factors), values, out.shape[1]);
  Meter::add_steps(product.entries * product.width);
  const auto loop = chunk_loops(out.dtype).first;
  const Index rows = run_count(starts);
  const Index row_bytes = product.width * item_bytes(out.dtype);
  const auto row_of = [&](void* base, Index row) {
    return static_cast<std::byte*>(base) + (row * row_bytes);
  };
  const auto first_row_from = [&](Index entry) {
    return first_where(0, rows, [&](Index row) { return starts[row] >= entry; });
  };
  const FloatModeScope default_mode;
  const Index grain = chunk_entries(product);
  if (product.entries < grain && rows > 0) {
    Meter::add_steps(product.entries);  // as the loop below does
    return loop(product, values.data, starts, 0, rows, 0, product.entries, out.data);
  }
  // One place past the last entry takes in the empty rows at the end.
  std::vector<Index> carried_rows(ceil_div(product.entries + 1, grain), -1);
  const Array<std::byte> carries(std::ssize(carried_rows) * row_bytes);
  parallel_for(product.entries + 1, grain, [&](Index begin, Index end) {
    const Index first = first_row_from(begin);
    const Index last = first_row_from(end);
    if (first < last)
      loop(product, values.data, starts, first, last, begin, end, row_of(out.data, first));
    if (starts[first] > begin) {
      carried_rows[begin / grain] = first - 1;
      loop(product, values.data, starts, first - 1, first, begin, end,
           row_of(carries.data(), begin / grain));
    }
  });
  const Loop add = loops_of(signature(BinaryOp::add, out.dtype)).cached;
  for (Index chunk = 0; chunk < std::ssize(carried_rows); ++chunk) {
    if (carried_rows[chunk] < 0) continue;
    std::byte* row = row_of(out.data, carried_rows[chunk]);
    add(row, std::array<const void*, 2>{row, row_of(carries.data(), chunk)}.data(), product.width);
  }
}

void backend::sddmm(std::vector<FactorRows> factors, const Strided& out) {
  if (try_sddmm_in_panels(factors, out)) return;
  const Index width = factors[0].matrix.shape[1];
  const EntryProduct product(std::move(factors), out, width);
  Meter::add_steps(product.entries * width);
  parallel_for(product.entries, chunk_entries(product), [&](Index begin, Index end) {
    chunk_loops(product.dtype).second(product, begin, end, out.data);
  });
}

}  // namespace sparsor::detail
#endif
