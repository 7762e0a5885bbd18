// out[ids[row]] += x[row]. Special case: narrow rows are summed 3 to 6 times as fast unsorted.
//
// Each share of the rows adds into its own table of totals, which are wider than the elements, so a
// long run loses no more than a pairwise sum would.
#include <cmath>

#include "backend/reduce.hpp"
#include "core/parallel/parallel.hpp"
#include "ops/arithmetic.hpp"

namespace sparsor::detail {
namespace {

/// A sum and what its roundings dropped. Both start as -0, which adding anything to `low` ends, so
/// that a lone -0 keeps its sign and an empty sum has none.
template <class T>
struct Total {
  void add(double x) {
    const double sum = high + x;
    const double share = sum - high;
    low += (high - (sum - share)) + (x - share);
    high = sum;
  }
  void add(const Total& other) {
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

template <std::integral T>
struct Total<T> {
  void add(T x) { sum = plus(sum, x); }
  void add(const Total& other) { add(other.sum); }
  T value() const { return sum; }

  T sum{};
};

template <class T, class I>
[[gnu::noinline]] void add_rows(Total<T>* __restrict totals, const T* __restrict x, const I* ids,
                                Interval rows, Index width) {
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

template <class T>
void sum_by_ids(const T* x, const IndexArray& ids, Index runs, Index width, T* out) {
  const Index size = runs * width;
  const Index shares = std::clamp<Index>(ids.size() * width / std::max(16 * size, kGrain), 1, 64);
  const Array<Total<T>> totals(shares * size);
  parallel_for(shares, 1, [&](Index share, Index) {
    std::fill_n(&totals[share * size], size, Total<T>());
    ids.visit([&](const auto* typed) {
      add_rows(&totals[share * size], x, typed,
               {ids.size() * share / shares, ids.size() * (share + 1) / shares}, width);
    });
  });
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
    if constexpr (Ordered<T>) sum_by_ids(x.as<const T>(), ids, runs, width, out.as<T>());
  });
  return true;
}

}  // namespace sparsor::detail
