// c[i][j] = sum over p of a[i][p] b[p][j], for integers and for matrices too small for BLAS to pay.
// The innermost loop runs along whichever axis of b is contiguous.
#include "backend/cpu/gemm/product.hpp"
#include "backend/cpu/target.hpp"
#include "ops/arithmetic.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/gemm/plain.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {
namespace {

template <class T>
void multiply_rows(const Product& product, void* out, Index first, Index last) {
  const auto [dtype, m, k, n, left, right] = product;
  const Index a_step = left.transposed ? left.leading : 1;
  const auto* __restrict b = static_cast<const T*>(right.data);
  for (Index i = first; i < last; ++i) {
    const T* a = static_cast<const T*>(left.data) + (left.transposed ? i : i * left.leading);
    T* __restrict c = static_cast<T*>(out) + (i * n);
    std::fill_n(c, n, T{});
    if (right.transposed) {
      for (Index j = 0; j < n; ++j) {
        const T* column = b + (j * right.leading);
        for (Index p = 0; p < k; ++p) c[j] = plus(c[j], times(a[p * a_step], column[p]));
      }
    } else {
      for (Index p = 0; p < k; ++p) {
        const T factor = a[p * a_step];
        const T* row = b + (p * right.leading);
        for (Index j = 0; j < n; ++j) c[j] = plus(c[j], times(factor, row[j]));
      }
    }
  }
}

constexpr auto kLoops = for_each_type([]<class T>(T) { return &multiply_rows<Computed<T>>; });

const auto* table() { return kLoops.data(); }

}  // namespace
}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparsor::detail {

void plain_product(const Product& product, void* out, Index first, Index last) {
  static const auto* const loops = SPARSOR_FOR_TARGET(table)();
  loops[static_cast<std::size_t>(product.dtype)](product, out, first, last);
}

}  // namespace sparsor::detail
#endif
