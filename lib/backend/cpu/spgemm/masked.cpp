// out[e] = the sum over k of A[i][k] B[j][k], for each entry e = (i, j) of a mask.
//
// Each sum costs the shorter of its two rows, times a logarithm at most. A's row is marked in a
// table if that repays the marking, and B's rows are read against it; otherwise the shorter row's
// columns are searched for in the longer. Both add the terms by k, so they give the same bits.
// Entries that meet a hub of B wait for a second pass, by columns, in which A and B change places.
#include <array>
#include <bit>

#include "backend/cpu/spgemm/plan.hpp"
#include "backend/cpu/spgemm/spares.hpp"
#include "backend/sort.hpp"
#include "ops/arithmetic.hpp"

namespace sparsor::detail {
namespace {

/// A bit for each column, which is small enough to stay in cache, and where a set one's entry is.
template <class I>
class RowTable {
 public:
  explicit RowTable(Index width) : bits_(ceil_div(width, 64)), entries_(width) {
    std::ranges::fill(bits_, 0);
  }

  void mark(const I* columns, Interval row) const {
    for (Index e = row.begin; e < row.end; ++e) {
      const std::uint64_t column = columns[e];
      bits_[column / 64] |= std::uint64_t{1} << (column % 64);
      entries_[column] = static_cast<I>(e);
    }
  }
  void clear(const I* columns, Interval row) const {
    for (Index e = row.begin; e < row.end; ++e) bits_[std::uint64_t(columns[e]) / 64] = 0;
  }

  const std::uint64_t* bits() const { return bits_.data(); }
  const I* entries() const { return entries_.data(); }

 private:
  Array<std::uint64_t> bits_;
  Array<I> entries_;
};

Index length_of(Interval row) { return row.end - row.begin; }

/// In steps of reading one column against the table.
Index search_cost(Index a_length, Index b_length) {
  return std::min(a_length, b_length) *
         (2 + static_cast<Index>(std::bit_width<std::uint64_t>(std::max(a_length, b_length))));
}

/// True if sorting an entry by its column costs less than reading B's row, or searching it.
bool is_for_later(Index a_length, Index b_length) {
  constexpr Index kSortCost = 48;
  return b_length > (4 * a_length) + kSortCost && search_cost(a_length, b_length) > kSortCost;
}

/// The six arrays of indices, all of type I.
template <class I>
struct Indices {
  explicit Indices(const MaskedPatterns& patterns)
      : arrays{widened<I>(patterns.rows),     widened<I>(patterns.columns),
               widened<I>(patterns.a.starts), widened<I>(patterns.a.columns),
               widened<I>(patterns.b.starts), widened<I>(patterns.b.columns)} {}

  Interval a_row(Index entry) const { return {a_starts[rows[entry]], a_starts[rows[entry] + 1]}; }
  Interval b_row(Index entry) const {
    return {b_starts[columns[entry]], b_starts[columns[entry] + 1]};
  }

  std::array<IndexArray, 6> arrays;
  const I *rows = arrays[0].template as<I>(), *columns = arrays[1].template as<I>();
  const I *a_starts = arrays[2].template as<I>(), *a_columns = arrays[3].template as<I>();
  const I *b_starts = arrays[4].template as<I>(), *b_columns = arrays[5].template as<I>();
};

template <class T, class I>
struct RowProducts {
  static constexpr Index kPart = 256;

  /// Sums the entries of the mask in a part of one row. A null table is one that was not marked.
  [[gnu::noinline]] Index sum(Interval entries, const RowTable<I>* table) const {
    const Interval a_row = at.a_row(entries.begin);
    const Index last = at.arrays[0].size() - 1;
    Index steps = 0;
    for (Index e = entries.begin; e < entries.end; ++e) {
      const Index coming = at.b_row(std::min(e + 12, last)).begin;
      __builtin_prefetch(at.b_columns + coming);
      __builtin_prefetch(b + coming);
      const Interval b_row = at.b_row(e);
      const Index length = length_of(b_row);
      const bool waits = later != nullptr && is_for_later(length_of(a_row), length);
      if (later != nullptr) later[e] = waits;
      if (waits) continue;
      const bool reads = table != nullptr && length <= search_cost(length_of(a_row), length);
      T total{};
      const Index terms = reads                        ? read_against(*table, b_row, total)
                          : length_of(a_row) <= length ? search<true>(a_row, b_row, total)
                                                       : search<false>(b_row, a_row, total);
      out[e] = total;
      if (meets != nullptr) meets[e] = terms > 0;
      steps += reads ? length : std::min(length_of(a_row), length);
    }
    return steps;
  }

  [[gnu::always_inline]] Index read_against(const RowTable<I>& table, Interval row,
                                            T& total) const {
    const std::uint64_t* bits = table.bits();
    const I* entries = table.entries();
    const I* columns = at.b_columns;
    Index terms = 0;
    for (; row.begin < row.end; row.begin += kPart) {
      std::array<I, kPart> found;
      Index count = 0;
      // Writing before testing leaves no branch to mispredict.
      for (Index e = row.begin, end = std::min(row.end, e + kPart); e < end; ++e) {
        const auto column = static_cast<std::make_unsigned_t<I>>(columns[e]);
        found[count] = static_cast<I>(e);
        count += static_cast<Index>((bits[column / 64] >> (column % 64)) & 1);
      }
      for (Index k = 0; k < count; ++k)
        total = plus(total, times(a[entries[columns[found[k]]]], b[found[k]]));
      terms += count;
    }
    return terms;
  }

  template <bool AIsShort>
  [[gnu::always_inline]] Index search(Interval short_row, Interval long_row, T& total) const {
    const I* sought = AIsShort ? at.a_columns : at.b_columns;
    const I* among = AIsShort ? at.b_columns : at.a_columns;
    Index terms = 0;
    for (Index e = short_row.begin; e < short_row.end; ++e) {
      Index place = long_row.begin;
      for (Index left = length_of(long_row); left > 1; left -= left / 2) {
        place += (left / 2) & -static_cast<Index>(among[place + (left / 2)] <= sought[e]);
      }
      if (among[place] != sought[e]) continue;
      total = plus(total, times(a[AIsShort ? e : place], b[AIsShort ? place : e]));
      ++terms;
    }
    return terms;
  }

  const Indices<I>& at;
  const T *a, *b;
  T* out;
  bool *meets, *later;
};

/// Calls `sum` on each row's share of some entries of the mask, with A's row marked if that pays.
template <class I>
void for_each_row(const Indices<I>& at, Interval entries, Spares<RowTable<I>>* tables,
                  FunctionRef<Index(Interval, const RowTable<I>*)> sum) {
  std::unique_ptr<RowTable<I>> table;
  Index steps = 0;
  for (Index e = entries.begin, end = e; e < entries.end; e = end) {
    const Interval a = at.a_row(e);
    Index saved = 0;
    for (; end < entries.end && at.rows[end] == at.rows[e]; ++end) {
      __builtin_prefetch(at.b_starts + at.columns[std::min(end + kGatherAhead, entries.end - 1)]);
      if (saved > 2 * length_of(a)) continue;
      const Index length = length_of(at.b_row(end));
      saved += std::max<Index>(search_cost(length_of(a), length) - length, 0);
    }
    const bool marks = tables != nullptr && saved > 2 * length_of(a);
    if (marks && table == nullptr) table = tables->take();
    if (marks) table->mark(at.a_columns, a);
    steps += sum({e, end}, marks ? table.get() : nullptr);
    if (marks) table->clear(at.a_columns, a);
  }
  if (tables != nullptr) tables->give_back(std::move(table));
  Meter::add_steps(steps);
}

template <class I>
void multiply(const MaskedPatterns& patterns, const Strided& a, const Strided& b,
              const Strided& out, bool* meets, bool* later) {
  const auto mean_length = [](const CompressedRows& m) {
    return m.columns.size() / std::max<Index>(run_count(m.starts), 1);
  };
  const Index grain = grain_for(8 + std::min(mean_length(patterns.a), mean_length(patterns.b)));
  const Indices<I> at(patterns);
  Spares<RowTable<I>> tables(patterns.width);
  const bool affords_tables = patterns.width / 64 <= out.size + a.size;
  parallel_for(out.size, std::max<Index>(grain, 16), [&](Index begin, Index end) {
    with_computed_type(out.dtype, [&]<class T>(T) {
      const RowProducts<T, I> products{at, a.as<T>(), b.as<T>(), out.as<T>(), meets, later};
      for_each_row<I>(
          at, {begin, end}, affords_tables ? &tables : nullptr,
          [&](Interval entries, const RowTable<I>* table) { return products.sum(entries, table); });
    });
  });
}

void multiply_any(const MaskedPatterns& patterns, const Strided& a, const Strided& b,
                  const Strided& out, bool* meets, bool* later) {
  const auto& [rows, columns, a_rows, b_rows, width] = patterns;
  const bool is_narrow =
      are_narrow({rows, columns, a_rows.starts, a_rows.columns, b_rows.starts, b_rows.columns});
  (is_narrow ? multiply<std::int32_t> : multiply<std::int64_t>)(patterns, a, b, out, meets, later);
}

}  // namespace

void backend::masked_product(const MaskedPatterns& patterns, const Strided& a, const Strided& b,
                             const Strided& out, const Strided* meets) {
  const Array<bool> later(out.size);
  multiply_any(patterns, a, b, out, meets != nullptr ? meets->as<bool>() : nullptr, later.data());
  IndexArray entries = nonzero({later.data(), DType::boolean, out.size});
  const Index count = entries.size();
  if (count == 0) return;
  const Index b_rows = run_count(patterns.b.starts);
  if (const auto order = sort({{{b_rows}, count, {pick(patterns.columns, entries, b_rows)}}}).order)
    entries = pick(entries, *order, out.size);
  const Buffer room = Buffer::allocate(count, item_bytes(out.dtype));
  const Strided sums{room.data(), out.dtype, count};
  multiply_any({pick(patterns.columns, entries, b_rows),
                pick(patterns.rows, entries, run_count(patterns.a.starts)), patterns.b, patterns.a,
                patterns.width},
               b, a, sums, later.data(), nullptr);
  scatter(sums, entries, out);
  if (meets != nullptr) scatter({later.data(), DType::boolean, count}, entries, *meets);
}

}  // namespace sparsor::detail
