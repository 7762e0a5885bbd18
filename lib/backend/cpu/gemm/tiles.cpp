// c[i][j] = sum over p of a[i][p] b[p][j], on one thread.
//
// A tile of c stays in registers while p runs through a panel, and a strip of b's panel stays in
// the first-level cache while the tiles go down it. Complex rows are read as twice as many real
// numbers, which a's real and imaginary parts multiply apart.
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

/// A strip of b is so many rows of so many bytes.
constexpr Index kDepth = 128;
constexpr Index kStripBytes = 256;

/// A batch of products whose b has contiguous rows. If it `adds`, c holds the sum over earlier p.
template <class T>
struct Panel {
  const T *a, *b;
  T* c;
  Index m, k, n;
  Index a_row_step, a_step, b_row_step, c_row_step;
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
      T* c = x.c + ((row + i) * x.c_row_step) + column + (v * kStep);
      const Index count = v + 1 < Vectors ? kStep : last_width;
      const auto total = totals[i][v].total();
      Interleaved<T>::store(x.adds ? total + Interleaved<T>::load(c, count) : total, c, count);
    });
  });
}

template <Index Vectors, class T>
HWY_NOINLINE void multiply_strip(const Panel<T>& panel, Index column, Index width) {
  // With their operands, the totals must fit the 16 or 32 vector registers.
  constexpr Index kRows = HWY_TARGET == HWY_AVX2 && ComplexNumber<T> && Vectors == 2 ? 2 : 4;
  Panel<T> x = panel;
  for (Index batch = 0; batch < x.batches; ++batch) {
    x.a = panel.a + (batch * x.a_batch_step);
    x.b = panel.b + (batch * x.b_batch_step);
    x.c = panel.c + (batch * x.m * x.c_row_step);
    Index row = 0;
    for (; row + kRows <= x.m; row += kRows) multiply_tile<kRows, Vectors>(x, row, column, width);
    if (kRows > 3 && x.m - row == 3) multiply_tile<3, Vectors>(x, row, column, width);
    if (x.m - row == 2) multiply_tile<2, Vectors>(x, row, column, width);
    if (x.m - row == 1) multiply_tile<1, Vectors>(x, row, column, width);
  }
}

template <class T>
  requires kUsesVectors<T>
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
HWY_INLINE T dot(const T* a, const T* b, Index count, [[maybe_unused]] bool conjugates) {
  return std::inner_product(a, a + count, b, T{}, plus<T>, [&](T x, T y) {
    if constexpr (ComplexNumber<T>) x = conjugates ? std::conj(x) : x;
    return times(x, y);
  });
}

template <class T>
  requires kUsesVectors<T>
HWY_INLINE T dot(const T* a, const T* b, Index count, bool conjugates) {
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
  if (conjugates) for_each_below<4>([&](auto v) { totals[v].conjugate_factors(); });
  return Interleaved<T>::sum((totals[0].total() + totals[1].total()) +
                             (totals[2].total() + totals[3].total()));
}

/// For integers, and for the baseline.
template <class T>
void multiply_panel(const Panel<T>& x) {
  for (Index i = 0; i < x.m; ++i) {
    T* __restrict c = x.c + (i * x.c_row_step);
    if (!x.adds) std::fill_n(c, x.n, T{});
    for (Index p = 0; p < x.k; ++p) {
      const T factor = x.a[(i * x.a_row_step) + (p * x.a_step)];
      const T* __restrict row = x.b + (p * x.b_row_step);
      for (Index j = 0; j < x.n; ++j) c[j] = plus(c[j], times(factor, row[j]));
    }
  }
}

/// Copies a block of a matrix into contiguous rows.
template <class T>
HWY_INLINE const T* packed(const T* in, Index row_step, Index step, Index rows, Index columns,
                           T* __restrict out) {
  for (Index i = 0; step == 1 && i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) out[(i * columns) + j] = in[(i * row_step) + j];
  }
  for (Index j = 0; step != 1 && j < columns; ++j) {
    for (Index i = 0; i < rows; ++i) out[(i * columns) + j] = in[(i * row_step) + (j * step)];
  }
  return out;
}

/// Packs each strip of b, whose columns are `b_step` apart, just before it is used.
template <class T>
HWY_NOINLINE void multiply_packing(const Panel<T>& whole, Index b_step) {
  constexpr Index kWidth = kStripBytes / sizeof(T);
  HWY_ALIGN std::array<RealOf<T>, kDepth * kStripBytes / sizeof(RealOf<T>)> room;
  Panel<T> x = whole;
  for (Index column = 0; column < whole.n; column += kWidth, x.c += kWidth) {
    x.n = x.b_row_step = std::min(kWidth, whole.n - column);
    x.b = packed(whole.b + (column * b_step), whole.b_row_step, b_step, x.k, x.n,
                 reinterpret_cast<T*>(room.data()));
    multiply_panel(x);
  }
}

template <class T>
void multiply(const Product& product, Index batches, void* out, Index out_row_step) {
  const auto [dtype, m, k, n, left, right] = product;
  const Index a_row_step = left.transposed ? 1 : left.leading;
  const Index a_step = left.transposed ? left.leading : 1;
  const Index b_row_step = right.transposed ? 1 : right.leading;
  const Index b_step = right.transposed && n > 1 ? right.leading : 1;
  // Rows that lie far apart compete for the same places in the caches.
  const bool is_reused = std::min({m, k, n}) > 32 && right.leading > 64;
  const bool packs = is_reused || b_step != 1;
  const bool takes_dots = n == 1 && a_step == 1 && b_row_step == 1 && (k > 8 || left.conjugated);
  // A b that is read only once comes from memory, which is fastest in a few streams.
  const Index most_depth = m <= 4 && n > 64 && !packs ? 8 : kDepth;
  const Index at_once = kUsesVectors<T> && !packs && !takes_dots && k * n <= 64 ? batches : 1;
  const Array<T> room = is_reused ? Array<T>(m * kDepth) : Array<T>();
  for (Index batch = 0; batch < batches; batch += at_once) {
    const T* a = static_cast<const T*>(left.data) + (batch * left.batch_step);
    const T* b = static_cast<const T*>(right.data) + (batch * right.batch_step);
    T* c = static_cast<T*>(out) + (batch * m * out_row_step);
    for (Index i = 0; takes_dots && i < m; ++i)
      c[i * out_row_step] = dot(a + (i * a_row_step), b, k, left.conjugated);
    for (Index first = 0; !takes_dots && first < k; first += most_depth) {
      Panel<T> panel{a + (first * a_step),
                     b + (first * b_row_step),
                     c,
                     m,
                     std::min(most_depth, k - first),
                     n,
                     a_row_step,
                     a_step,
                     b_row_step,
                     out_row_step,
                     first > 0,
                     at_once,
                     left.batch_step,
                     right.batch_step};
      if (is_reused && left.transposed) {
        panel.a = packed(panel.a, a_step, 1, panel.k, m, room.data());
        panel.a_step = m;
      } else if (is_reused) {
        panel.a = packed(panel.a, a_row_step, 1, m, panel.k, room.data());
        panel.a_row_step = panel.k;
      }
      packs ? multiply_packing(panel, b_step) : multiply_panel(panel);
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

void tiled_product(const Product& product, Index batches, void* out, Index out_row_step) {
  static const auto* const loops = SPARSOR_FOR_TARGET(table)();
  loops[static_cast<std::size_t>(product.dtype)](product, batches, out, out_row_step);
}

}  // namespace sparsor::detail
#endif
