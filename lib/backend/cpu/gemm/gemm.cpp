// Batches of matrix products, and how each is shared between threads or left to BLAS.
#include <algorithm>

#include "backend/cpu/gemm/product.hpp"
#include "backend/products.hpp"
#include "backend/reduce.hpp"

namespace sparsor::detail {
namespace {

/// How BLAS can see one of x's matrices in place, if it can.
std::optional<MatrixRef> matrix_at(const Strided& x, Index batch) {
  const Index rank = std::ssize(x.shape);
  const std::byte* data = x.as<std::byte>();
  for (Index axis = rank - 3; batch > 0; batch /= x.shape[axis--]) {
    data += batch % x.shape[axis] * x.strides[axis] * item_bytes(x.dtype);
  }
  const Index rows = x.shape[rank - 2];
  const Index columns = x.shape.back();
  const Index row_stride = rows == 1 ? columns : x.strides[rank - 2];
  const Index column_stride = x.strides.back();
  const Index step = rank > 2 ? x.strides[rank - 3] : 0;
  if (columns == 1 && row_stride == 1) return MatrixRef{data, rows, true, step};
  if (column_stride == 1 && row_stride >= columns) return MatrixRef{data, row_stride, false, step};
  if ((row_stride == 1 || rows == 1) && column_stride >= rows)
    return MatrixRef{data, column_stride, true, step};
  return std::nullopt;
}

/// The matrix from this row and column on.
MatrixRef from(MatrixRef x, Index row, Index column, DType dtype) {
  const Index offset = x.transposed ? (column * x.leading) + row : (row * x.leading) + column;
  x.data = static_cast<const std::byte*>(x.data) + (offset * item_bytes(dtype));
  return x;
}

/// A vector result lies in memory as its transpose does, which may suit the loops better.
Product oriented(Product p) {
  const bool flips = p.n == 1 ? p.m > 1 && p.k > 1 && p.a.transposed : p.m == 1 && p.b.transposed;
  if (!flips) return p;
  p.a.transposed = !p.a.transposed;
  p.b.transposed = !p.b.transposed;
  return {p.dtype, p.n, p.k, p.m, p.b, p.a};
}

/// Multiplications come several to a cycle, so a chunk takes more of them than of other steps.
Index grain_for_products(Index m, Index k, Index n) {
  return grain_for(m * std::min(k, kGrain) * std::min(ceil_div(n, 8), kGrain));
}

/// Threads share blocks of the result, each of which stays in the second-level cache.
void multiply_in_blocks(const Product& p, void* out) {
  const Index item = item_bytes(p.dtype);
  const auto even_part = [](Index whole, Index most, Index multiple) {
    return multiple * ceil_div(whole, multiple * ceil_div(whole, most));
  };
  const Index columns = even_part(p.n, std::max(2048 / item, 4096 / p.m), 256 / item);
  const Index across = ceil_div(p.n, columns);
  // A taller block packs b less often, but there should be enough of them to share.
  const Index reuse = std::min(p.k, p.n) > 32 ? std::clamp<Index>(p.m * across / 16, 64, 256) : 1;
  const Index rows = even_part(p.m, std::max(reuse, grain_for_products(1, p.k, p.n / across)), 4);
  parallel_for(ceil_div(p.m, rows) * across, 1, [&](Index block, Index) {
    const Index top = block / across * rows;
    const Index left = block % across * columns;
    tiled_product({p.dtype, std::min(rows, p.m - top), p.k, std::min(columns, p.n - left),
                   from(p.a, top, 0, p.dtype), from(p.b, 0, left, p.dtype)},
                  1, static_cast<std::byte*>(out) + (((top * p.n) + left) * item), p.n);
  });
}

/// Threads share the result or, where that is small and the sum long, the sum.
void multiply_in_parts(const Product& p, void* out) {
  const Index size = p.m * p.n;
  if (std::max(size, p.k) <= kGrain && size * p.k <= kGrain) {
    const FloatModeScope default_mode;
    return tiled_product(p, 1, out, p.n);
  }
  const Index depth = std::max<Index>(grain_for_products(p.m, 1, p.n), p.m == 1 ? 128 : 1024);
  const Index item = item_bytes(p.dtype);
  if (p.m > 128 || size > kGrain / 2 || p.k <= depth) return multiply_in_blocks(p, out);
  const Index parts = ceil_div(p.k, depth);
  const Array<std::byte> partials(parts * size * item);
  parallel_for(p.k, depth, [&](Index begin, Index end) {
    tiled_product({p.dtype, p.m, end - begin, p.n, from(p.a, 0, begin, p.dtype),
                   from(p.b, begin, 0, p.dtype)},
                  1, &partials[begin / depth * size * item], p.n);
  });
  backend::fold(Fold::sum, {partials.data(), p.dtype, parts * size}, {1, parts, size},
                {out, p.dtype, size});
}

}  // namespace

bool backend::suits_gemm(const Strided& x) { return x.size == 0 || matrix_at(x, 0); }

void backend::conjugate_dot(const Strided& a, const Strided& b, const Strided& out) {
  Meter::add_steps(a.size);
  multiply_in_parts(
      {a.dtype, 1, a.size, 1, {a.data, a.size, false, 0, true}, {b.data, b.size, true}}, out.data);
}

void backend::gemm(const Strided& a, const Strided& b, const Strided& out) {
  const Index m = a.shape.end()[-2];
  const Index k = a.shape.back();
  const Index n = b.shape.back();
  Meter::add_steps(out.size * k);
  const auto product_at = [&](Index batch) {
    return oriented({a.dtype, m, k, n, matrix_at(a, batch).value(), matrix_at(b, batch).value()});
  };
  const Product first = product_at(0);
  const Index batches = out.size == m * n ? 1 : out.size / (m * n);
  if (is_inexact(a.dtype) && is_worth_blas(m, k, n) &&
      std::max({m, k, n, first.a.leading, first.b.leading}) <= INT32_MAX) {
    for (Index batch = 0; batch < batches; ++batch)
      blas_product(product_at(batch), out.at(batch * m * n));
    return;
  }
  if (batches == 1) return multiply_in_parts(first, out.data);
  const Index grain = grain_for_products(first.m, k, first.n);
  const Index along_last = a.shape.end()[-3];
  parallel_for(batches, grain, [&](Index begin, Index end) {
    if (grain == 1) return multiply_in_parts(product_at(begin), out.at(begin * m * n));
    for (Index count = 0; begin < end; begin += count) {
      count = std::min(end - begin, along_last - (begin % along_last));
      tiled_product(product_at(begin), count, out.at(begin * m * n), first.n);
    }
  });
}

}  // namespace sparsor::detail
