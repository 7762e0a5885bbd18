// out[e] = the sum over k of A[i][k] B[j][k], for each entry e = (i, j) of a mask.
//
// Each sum costs the shorter of its two rows, times a logarithm at most. A's row is marked in a
// table if that repays the marking, and B's rows are read against it; otherwise the shorter row's
// columns are searched for in the longer. Both list the pairs by k, so they give the same bits.
#include <array>
#include <bit>

#include "backend/cpu/spgemm/plan.hpp"
#include "backend/cpu/spgemm/spares.hpp"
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

/// Entries of A and B that multiply, and the entry of the mask that they add to.
template <class I>
struct Pairs {
  static constexpr Index kRoom = 1024;
  std::array<I, kRoom> a, b, mask;
  Index count = 0;
};

Index length_of(Interval row) { return row.end - row.begin; }

/// In steps of reading one column against the table.
Index search_cost(Index a_length, Index b_length) {
  return std::min(a_length, b_length) *
         (2 + static_cast<Index>(std::bit_width<std::uint64_t>(std::max(a_length, b_length))));
}

/// Finds the pairs for some entries of the mask, whatever the dtype, and hands them on in batches.
template <class I>
class PairFinder {
 public:
  using Use = FunctionRef<void(const Pairs<I>&)>;

  explicit PairFinder(const MaskedPatterns& patterns)
      : arrays_{widened<I>(patterns.rows),     widened<I>(patterns.columns),
                widened<I>(patterns.a.starts), widened<I>(patterns.a.columns),
                widened<I>(patterns.b.starts), widened<I>(patterns.b.columns)},
        may_mark_(patterns.width / 64 <= patterns.rows.size() + patterns.a.columns.size()),
        tables_(patterns.width) {}

  void find(Interval entries, Use use) {
    Pairs<I> pairs;
    std::unique_ptr<RowTable<I>> table;
    Index steps = 0;
    for (Index e = entries.begin, end = e; e < entries.end; e = end) {
      const Interval a{a_starts_[rows_[e]], a_starts_[rows_[e] + 1]};
      Index saved = 0;
      for (; end < entries.end && rows_[end] == rows_[e]; ++end) {
        __builtin_prefetch(b_starts_ + columns_[std::min(end + kGatherAhead, entries.end - 1)]);
        const Index length = length_of(b_row(end));
        saved += std::max<Index>(search_cost(length_of(a), length) - length, 0);
      }
      const bool marks = may_mark_ && saved > 2 * length_of(a);
      if (marks && table == nullptr) table = tables_.take();
      if (marks) table->mark(a_columns_, a);
      for (Index m = e; m < end; ++m) {
        __builtin_prefetch(b_columns_ + b_row(std::min(m + 8, entries.end - 1)).begin);
        const Interval b = b_row(m);
        const bool reads = marks && length_of(b) <= search_cost(length_of(a), length_of(b));
        reads ? read_against(*table, b, m, pairs, use) : search(a, b, m, pairs, use);
        steps += reads ? length_of(b) : std::min(length_of(a), length_of(b));
      }
      if (marks) table->clear(a_columns_, a);
    }
    use(pairs);
    tables_.give_back(std::move(table));
    Meter::add_steps(steps);
  }

 private:
  Interval b_row(Index entry) const {
    return {b_starts_[columns_[entry]], b_starts_[columns_[entry] + 1]};
  }

  /// Calls `list` on parts of a row that fit the batch even if every column finds a partner.
  template <class List>
  [[gnu::always_inline]] static void in_parts(Interval row, Index entry, Pairs<I>& pairs, Use use,
                                              const List& list) {
    constexpr Index kPart = Pairs<I>::kRoom / 2;
    for (; row.begin < row.end; row.begin += kPart) {
      if (pairs.count > kPart) {
        use(pairs);
        pairs.count = 0;
      }
      const Index first = pairs.count;
      pairs.count = list(Interval{row.begin, std::min(row.end, row.begin + kPart)}, first);
      std::fill(pairs.mask.begin() + first, pairs.mask.begin() + pairs.count,
                static_cast<I>(entry));
    }
  }

  // Both write before they test, which leaves no branch to mispredict.
  [[gnu::always_inline]] void read_against(const RowTable<I>& table, Interval b, Index entry,
                                           Pairs<I>& pairs, Use use) const {
    in_parts(b, entry, pairs, use, [&, columns = b_columns_](Interval part, Index first) {
      const std::uint64_t* bits = table.bits();
      Index count = first;
      for (Index e = part.begin; e < part.end; ++e) {
        const auto column = static_cast<std::make_unsigned_t<I>>(columns[e]);
        pairs.b[count] = static_cast<I>(e);
        count += static_cast<Index>((bits[column / 64] >> (column % 64)) & 1);
      }
      for (Index k = first; k < count; ++k) pairs.a[k] = table.entries()[columns[pairs.b[k]]];
      return count;
    });
  }

  void search(Interval a, Interval b, Index entry, Pairs<I>& pairs, Use use) const {
    const bool a_is_short = length_of(a) <= length_of(b);
    const Interval long_row = a_is_short ? b : a;
    const I* sought = a_is_short ? a_columns_ : b_columns_;
    const I* among = a_is_short ? b_columns_ : a_columns_;
    I* from_short = a_is_short ? pairs.a.data() : pairs.b.data();
    I* from_long = a_is_short ? pairs.b.data() : pairs.a.data();
    in_parts(a_is_short ? a : b, entry, pairs, use, [=](Interval part, Index count) {
      for (Index e = part.begin; e < part.end; ++e) {
        const I column = sought[e];
        Index at = long_row.begin;
        for (Index left = length_of(long_row); left > 1; left -= left / 2) {
          at += (left / 2) & -static_cast<Index>(among[at + (left / 2)] <= column);
        }
        from_short[count] = static_cast<I>(e);
        from_long[count] = static_cast<I>(at);
        count += among[at] == column ? 1 : 0;
      }
      return count;
    });
  }

  std::array<IndexArray, 6> arrays_;
  const I *rows_ = arrays_[0].template as<I>(), *columns_ = arrays_[1].template as<I>();
  const I *a_starts_ = arrays_[2].template as<I>(), *a_columns_ = arrays_[3].template as<I>();
  const I *b_starts_ = arrays_[4].template as<I>(), *b_columns_ = arrays_[5].template as<I>();
  bool may_mark_;
  Spares<RowTable<I>> tables_;
};

template <class T, class I>
void add_pairs(const Pairs<I>& pairs, const T* a, const T* b, T* __restrict out) {
  for (Index k = 0; k < pairs.count; ++k) {
    out[pairs.mask[k]] = plus(out[pairs.mask[k]], times(a[pairs.a[k]], b[pairs.b[k]]));
  }
}

template <class I>
void multiply(const MaskedPatterns& patterns, const Strided& a, const Strided& b,
              const Strided& out, bool* meets) {
  const auto mean_length = [](const CompressedRows& m) {
    return m.columns.size() / std::max<Index>(run_count(m.starts), 1);
  };
  const Index grain = grain_for(8 + std::min(mean_length(patterns.a), mean_length(patterns.b)));
  PairFinder<I> finder(patterns);
  parallel_for(out.size, std::max<Index>(grain, 16), [&](Index begin, Index end) {
    std::fill(out.at(begin), out.at(end), std::byte{});
    if (meets != nullptr) std::fill(meets + begin, meets + end, false);
    finder.find({begin, end}, [&](const Pairs<I>& pairs) {
      with_computed_type(out.dtype,
                         [&]<class T>(T) { add_pairs(pairs, a.as<T>(), b.as<T>(), out.as<T>()); });
      for (Index k = 0; meets != nullptr && k < pairs.count; ++k) meets[pairs.mask[k]] = true;
    });
  });
}

}  // namespace

void backend::masked_product(const MaskedPatterns& patterns, const Strided& a, const Strided& b,
                             const Strided& out, const Strided* meets) {
  const bool is_narrow = out.size <= INT32_MAX &&
                         are_narrow({patterns.rows, patterns.columns, patterns.a.starts,
                                     patterns.a.columns, patterns.b.starts, patterns.b.columns});
  (is_narrow ? multiply<std::int32_t> : multiply<std::int64_t>)(patterns, a, b, out,
                                                                meets != nullptr ? meets->as<bool>()
                                                                                 : nullptr);
}

}  // namespace sparsor::detail
