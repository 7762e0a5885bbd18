// c[i][j] = sum over p of a[i][p] b[p][j], for skinny and small matrices, which BLAS is slow on.
//
// A tile of c stays in registers while p runs. Complex rows are read as twice as many real numbers,
// which a's real and imaginary parts multiply apart.
#include <numeric>

#include "backend/cpu/gemm/product.hpp"
#include "backend/cpu/target.hpp"
#include "core/memory/array.hpp"
#include "ops/arithmetic.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/gemm/tiles.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/interleaved-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {
namespace {

template <class T>
constexpr bool kUsesVectors = kHasVectors && Inexact<T>;

/// A batch of products whose b has contiguous rows. If it `adds`, c holds the sum over earlier p.
template <class T>
struct Panel {
  const T *a, *b;
  T* c;
  Index m, k, n;
  Index a_row_step, a_step, b_row_step;
  bool adds;
  Index batches, a_batch_step, b_batch_step;
};

/// `width` elements of `Rows` rows, which take `Vectors` vectors each.
template <Index Rows, Index Vectors, class T>
HWY_INLINE void multiply_tile(const Panel<T>& x, Index row, Index column, Index width) {
  constexpr Index kStep = Interleaved<T>::kItems;
  const Index last_width = width - ((Vectors - 1) * kStep);
  std::array<std::array<Interleaved<T>, Vectors>, Rows> totals{};
  for_each_below<Rows>(
      [&](auto i) { for_each_below<Vectors>([&](auto v) { totals[i][v].clear(); }); });
  const T* a = x.a + (row * x.a_row_step);
  const T* b = x.b + column;
  for (Index p = 0; p < x.k; ++p, a += x.a_step, b += x.b_row_step) {
    for_each_below<Vectors>([&](auto v) {
      const auto part = Interleaved<T>::load(b + (v * kStep), v + 1 < Vectors ? kStep : last_width);
      for_each_below<Rows>([&](auto i) { totals[i][v].add(a[i * x.a_row_step], part); });
    });
  }
  for_each_below<Rows>([&](auto i) {
    for_each_below<Vectors>([&](auto v) {
      T* c = x.c + ((row + i) * x.n) + column + (v * kStep);
      const Index count = v + 1 < Vectors ? kStep : last_width;
      const auto total = totals[i][v].total();
      Interleaved<T>::store(x.adds ? total + Interleaved<T>::load(c, count) : total, c, count);
    });
  });
}

template <Index Vectors, class T>
HWY_NOINLINE void multiply_strip(const Panel<T>& panel, Index column, Index width) {
  // With their operands, the totals must fit the 16 or 32 vector registers.
  constexpr Index kTotals = (HWY_TARGET == HWY_AVX2 ? 8 : 16) / (ComplexNumber<T> ? 2 : 1);
  constexpr Index kRows = std::min<Index>(4, kTotals / Vectors);
  Panel<T> x = panel;
  for (Index batch = 0; batch < x.batches; ++batch) {
    x.a = panel.a + (batch * x.a_batch_step);
    x.b = panel.b + (batch * x.b_batch_step);
    x.c = panel.c + (batch * x.m * x.n);
    Index row = 0;
    for (; row + kRows <= x.m; row += kRows) multiply_tile<kRows, Vectors>(x, row, column, width);
    if (Vectors == 1 && x.m - row == 3) {
      multiply_tile<3, 1>(x, row, column, width);
      continue;
    }
    for (; row < x.m; ++row) multiply_tile<1, Vectors>(x, row, column, width);
  }
}

template <class T>
HWY_INLINE void multiply_panel(const Panel<T>& x) {
  constexpr Index kStep = Interleaved<T>::kItems;
  constexpr Index kWidest = HWY_TARGET == HWY_AVX2 || ComplexNumber<T> ? 2 : 4;
  Index column = 0;
  for (; x.n - column > (kWidest - 1) * kStep; column += kWidest * kStep) {
    multiply_strip<kWidest>(x, column, std::min(kWidest * kStep, x.n - column));
  }
  for (; x.n - column > kStep; column += 2 * kStep) {
    multiply_strip<2>(x, column, std::min(2 * kStep, x.n - column));
  }
  if (column < x.n) multiply_strip<1>(x, column, x.n - column);
}

template <class T>
HWY_INLINE T dot(const T* a, const T* b, Index count) {
  return std::inner_product(a, a + count, b, T{}, plus<T>, times<T>);
}

template <class T>
  requires kUsesVectors<T>
HWY_INLINE T dot(const T* a, const T* b, Index count) {
  constexpr Index kStep = Interleaved<T>::kItems;
  std::array<Interleaved<T>, 4> totals{};
  for_each_below<4>([&](auto v) { totals[v].clear(); });
  const auto add = [&](Interleaved<T>& total, Index at, Index items) {
    total.add_each(Interleaved<T>::load(a + at, items), Interleaved<T>::load(b + at, items));
  };
  Index p = 0;
  for (; p + (4 * kStep) <= count; p += 4 * kStep) {
    for_each_below<4>([&](auto v) { add(totals[v], p + (v * kStep), kStep); });
  }
  for (; p < count; p += kStep) add(totals[0], p, std::min(kStep, count - p));
  return Interleaved<T>::sum((totals[0].total() + totals[1].total()) +
                             (totals[2].total() + totals[3].total()));
}

/// For integers, and for the baseline.
template <class T>
void multiply_plainly(const Panel<T>& x) {
  for (Index i = 0; i < x.m; ++i) {
    T* __restrict c = x.c + (i * x.n);
    if (!x.adds) std::fill_n(c, x.n, T{});
    for (Index p = 0; p < x.k; ++p) {
      const T factor = x.a[(i * x.a_row_step) + (p * x.a_step)];
      const T* __restrict row = x.b + (p * x.b_row_step);
      for (Index j = 0; j < x.n; ++j) c[j] = plus(c[j], times(factor, row[j]));
    }
  }
}

template <class T>
void multiply(const Product& product, Index batches, void* out) {
  // So many rows of b stay in the first-level cache while the tiles go by.
  constexpr Index kDepth = 64;
  const auto [dtype, m, k, n, left, right] = product;
  const bool packs = right.transposed && n > 1;
  const Array<T> packed = packs ? Array<T>(std::min(k, kDepth) * n) : Array<T>();
  const Index a_row_step = left.transposed ? 1 : left.leading;
  const Index a_step = left.transposed ? left.leading : 1;
  const Index b_step = right.transposed ? 1 : right.leading;
  const bool takes_dots = n == 1 && a_step == 1 && b_step == 1 && k > 8;
  const Index at_once = kUsesVectors<T> && !packs && !takes_dots && k * n <= kDepth ? batches : 1;
  for (Index batch = 0; batch < batches; batch += at_once) {
    const T* a = static_cast<const T*>(left.data) + (batch * left.batch_step);
    const T* b = static_cast<const T*>(right.data) + (batch * right.batch_step);
    T* c = static_cast<T*>(out) + (batch * m * n);
    if (takes_dots) {
      for (Index i = 0; i < m; ++i) c[i] = dot(a + (i * a_row_step), b, k);
      continue;
    }
    for (Index first = 0; first < k; first += kDepth) {
      const Index depth = std::min(kDepth, k - first);
      for (Index j = 0; packs && j < n; ++j) {
        for (Index p = 0; p < depth; ++p) packed[(p * n) + j] = b[(j * right.leading) + first + p];
      }
      const Panel<T> panel{a + (first * a_step),
                           packs ? packed.data() : b + (first * b_step),
                           c,
                           m,
                           depth,
                           n,
                           a_row_step,
                           a_step,
                           packs ? n : b_step,
                           first > 0,
                           at_once,
                           left.batch_step,
                           right.batch_step};
      if constexpr (kUsesVectors<T>) {
        multiply_panel(panel);
      } else {
        multiply_plainly(panel);
      }
    }
  }
}

constexpr auto kLoops = for_each_type([]<class T>(T) { return &multiply<Computed<T>>; });

const auto* table() { return kLoops.data(); }

}  // namespace
}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparsor::detail {

void tiled_product(const Product& product, Index batches, void* out) {
  static const auto* const loops = SPARSOR_FOR_TARGET(table)();
  loops[static_cast<std::size_t>(product.dtype)](product, batches, out);
}

}  // namespace sparsor::detail
#endif
