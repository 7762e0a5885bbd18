// out[ids[row]] folds x[row]. Special case: narrow rows are folded 3 to 6 times as fast unsorted.
//
// Each share of the rows folds into its own table. Where a run may be long, its total is wider than
// the elements, so that it loses no more than a pairwise sum would.
#include <bit>
#include <cmath>

#include "backend/reduce.hpp"
#include "core/parallel/parallel.hpp"
#include "ops/arithmetic.hpp"

namespace sparsor::detail {
namespace {

/// A sum and what its roundings dropped. Both start as -0, which adding anything to `low` ends, so
/// that a lone -0 keeps its sign and an empty sum has none.
template <class T>
struct WideSum {
  void add(double x) {
    const double sum = high + x;
    const double share = sum - high;
    low += (high - (sum - share)) + (x - share);
    high = sum;
  }
  void add(const WideSum& other) {
    if (other.is_empty()) return;
    add(other.high);
    low += other.low;
  }
  bool is_empty() const { return low == 0 && std::signbit(low); }
  T value() const {
    return is_empty() ? T{0} : static_cast<T>(low != 0 && std::isfinite(low) ? high + low : high);
  }

  double high = -0.0, low = -0.0;
};

template <class T>
struct PlainSum {
  using Sum = std::conditional_t<std::floating_point<T>, double, T>;

  void add(Sum x) { sum = plus(sum, x); }
  void add(const PlainSum& other) { add(other.sum); }
  T value() const { return static_cast<T>(sum); }

  Sum sum = static_cast<Sum>(-0.0);
};

template <class T, Fold F>
struct Extreme {
  using Limits = std::numeric_limits<T>;

  void add(T x) { best = F == Fold::min ? lesser(best, x) : greater_of(best, x); }
  void add(const Extreme& other) { add(other.best); }
  T value() const { return best; }

  T best = Limits::has_infinity ? static_cast<T>((F == Fold::min ? 1 : -1) * Limits::infinity())
           : F == Fold::min     ? Limits::max()
                                : Limits::min();
};

/// Elements that take no memory.
struct Ones {
  int operator[](Index /*position*/) const { return 1; }
};

template <class Total, class Elements, class I>
[[gnu::noinline]] void add_rows(Total* __restrict totals, Elements x, const I* ids, Interval rows,
                                Index width) {
  for (Index row = rows.begin; row < rows.end; ++row) {
    const Index id = ids[row];
    if (id < 0) continue;
    if (width == 1) {
      totals[id].add(x[row]);
    } else {
      for (Index j = 0; j < width; ++j) totals[(id * width) + j].add(x[(row * width) + j]);
    }
  }
}

template <class Total, class Elements, class T>
void fold_by_ids(Elements x, const IndexArray& ids, Index runs, Index width, T* out) {
  const Index size = runs * width;
  // The tables take no more than 2 bytes for each element.
  const auto worth = ids.size() * width / std::max<Index>(size * sizeof(Total) / 2, kGrain);
  const Index shares = std::bit_floor<std::uint64_t>(std::clamp<Index>(worth, 1, 64));
  const Array<Total> totals(shares * size);
  parallel_for(shares, 1, [&](Index share, Index) {
    std::fill_n(&totals[share * size], size, Total());
    ids.visit([&](const auto* typed) {
      add_rows(&totals[share * size], x, typed,
               {ids.size() * share / shares, ids.size() * (share + 1) / shares}, width);
    });
  });
  Meter::add_steps(ids.size());
  parallel_for(size, grain_for(shares), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      for (Index share = 1; share < shares; ++share) totals[i].add(totals[(share * size) + i]);
      out[i] = totals[i].value();
    }
  });
}

}  // namespace

bool backend::try_scatter_sum(const Strided& x, const IndexArray& ids, const Strided& out) {
  constexpr Index kWidest = 4;
  const Index runs = out.shape[0];
  if (out.size == 0 || runs > 2 * ids.size()) return false;
  const Index width = out.size / runs * (is_complex(x.dtype) ? 2 : 1);
  if (width > kWidest) return false;
  with_computed_type(real_dtype(x.dtype), [&]<class T>(T) {
    using Total = std::conditional_t<std::integral<T>, PlainSum<T>, WideSum<T>>;
    if constexpr (Ordered<T>) fold_by_ids<Total>(x.as<const T>(), ids, runs, width, out.as<T>());
  });
  return true;
}

void backend::fold_into_table(Fold fold, const Strided& x, const IndexArray& ids, Index longest,
                              const Strided& out) {
  constexpr Index kLongestPlainSum = 256;  // as in one lane of a pairwise sum's first level
  with_computed_type(real_dtype(x.dtype), [&]<class T>(T) {
    if constexpr (Ordered<T>) {
      const auto run = [&]<class Total>(Total) {
        fold_by_ids<Total>(x.as<const T>(), ids, out.size, is_complex(x.dtype) ? 2 : 1,
                           out.as<T>());
      };
      if (fold == Fold::min) return run(Extreme<T, Fold::min>());
      if (fold == Fold::max) return run(Extreme<T, Fold::max>());
      if constexpr (std::same_as<T, double>) {
        if (longest > kLongestPlainSum) return run(WideSum<T>());
      }
      run(PlainSum<T>());
    }
  });
}

IndexArray backend::count_ids(const IndexArray& ids, Index size) {
  IndexArray counts(size, ids.size());
  counts.visit([&]<class I>(I* out) { fold_by_ids<PlainSum<I>>(Ones(), ids, size, 1, out); });
  return counts;
}

}  // namespace sparsor::detail
