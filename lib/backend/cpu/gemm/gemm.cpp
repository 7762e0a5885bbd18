// Batches of matrix products, and the choice between BLAS and plain loops.
#include <algorithm>

#include "backend/cpu/gemm/product.hpp"
#include "backend/products.hpp"

namespace sparsor::detail {
namespace {

/// How BLAS can see one of x's matrices in place, if it can.
std::optional<MatrixRef> matrix_at(const Strided& x, Index batch) {
  const Index rank = std::ssize(x.shape);
  const std::byte* data = x.as<std::byte>();
  for (Index axis = rank - 3; axis >= 0; batch /= x.shape[axis--]) {
    data += batch % x.shape[axis] * x.strides[axis] * item_bytes(x.dtype);
  }
  const Index rows = x.shape[rank - 2];
  const Index columns = x.shape.back();
  const Index row_stride = rows == 1 ? columns : x.strides[rank - 2];
  const Index column_stride = x.strides.back();
  if (columns == 1 && row_stride == 1) return MatrixRef{data, rows, true};
  if (column_stride == 1 && row_stride >= columns) return MatrixRef{data, row_stride, false};
  if ((row_stride == 1 || rows == 1) && column_stride >= rows)
    return MatrixRef{data, column_stride, true};
  return std::nullopt;
}

}  // namespace

bool backend::suits_gemm(const Strided& x) { return x.size == 0 || matrix_at(x, 0); }

void backend::gemm(const Strided& a, const Strided& b, const Strided& out) {
  const Index m = a.shape.end()[-2];
  const Index k = a.shape.back();
  const Index n = b.shape.back();
  const auto product_at = [&](Index batch) {
    return Product{a.dtype, m, k, n, matrix_at(a, batch).value(), matrix_at(b, batch).value()};
  };
  const Index batches = out.size / (m * n);
  const Product first = product_at(0);
  if (is_inexact(a.dtype) && is_worth_blas(m, k, n) &&
      std::max({m, k, n, first.a.leading, first.b.leading}) <= INT32_MAX) {
    for (Index batch = 0; batch < batches; ++batch)
      blas_product(product_at(batch), out.at(batch * m * n));
    return;
  }
  parallel_for(batches * m, grain_for(k * n), [&](Index begin, Index end) {
    for (Index batch = begin / m; batch * m < end; ++batch) {
      plain_product(product_at(batch), out.at(batch * m * n),
                    std::max<Index>(begin - (batch * m), 0), std::min(end - (batch * m), m));
    }
  });
}

}  // namespace sparsor::detail
