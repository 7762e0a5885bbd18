// Matrix products on CBLAS: gemv for a vector times a matrix, which is much faster, and else gemm.
#include <cblas.h>

#include <algorithm>

#include "backend/cpu/gemm/product.hpp"
#include "backend/products.hpp"
#include "core/fail.hpp"

extern "C" void ilaver_(std::int32_t* major, std::int32_t* minor, std::int32_t* patch);

namespace sparsor::detail {
namespace {

/// Sees how much of a wide slot LAPACK writes its version to.
bool takes_wide_integers() {
  alignas(std::int64_t) std::array<std::int32_t, 6> slots{-1, -1, -1, -1, -1, -1};
  ilaver_(slots.data(), &slots[2], &slots[4]);
  return slots[1] != -1;
}

CBLAS_TRANSPOSE flag(bool transposed) { return transposed ? CblasTrans : CblasNoTrans; }

/// Calls `f` with the dtype's gemm and gemv, and with 1 and 0 in the form that they take.
template <class F>
void with_routines(DType dtype, const F& f) {
  static constexpr std::array<std::complex<float>, 2> kSingle{1, 0};
  static constexpr std::array<std::complex<double>, 2> kDouble{1, 0};
  switch (dtype) {
    case DType::float32: return f(float{}, cblas_sgemm, cblas_sgemv, 1.0F, 0.0F);
    case DType::float64: return f(double{}, cblas_dgemm, cblas_dgemv, 1.0, 0.0);
    case DType::complex64: return f(kSingle[0], cblas_cgemm, cblas_cgemv, &kSingle[0], &kSingle[1]);
    default: return f(kDouble[0], cblas_zgemm, cblas_zgemv, &kDouble[0], &kDouble[1]);
  }
}

}  // namespace

void backend::require_narrow_blas(std::string_view call) {
  static const bool is_wide = takes_wide_integers();
  if (is_wide) {
    fail<Error>(call,
                "this program is linked to a BLAS and LAPACK with 64-bit integers, but "
                "Sparsor needs ones with 32-bit integers");
  }
}

void blas_product(const Product& p, void* out) {
  backend::require_narrow_blas("matmul");
  const FloatModeScope default_mode;
  with_routines(p.dtype, [&]<class T>(T, auto gemm, auto gemv, auto one, auto zero) {
    const auto* a = static_cast<const T*>(p.a.data);
    const auto* b = static_cast<const T*>(p.b.data);
    auto* c = static_cast<T*>(out);
    if (p.m > 1 || p.b.transposed) {
      return gemm(CblasRowMajor, flag(p.a.transposed), flag(p.b.transposed), p.m, p.n, p.k, one, a,
                  p.a.leading, b, p.b.leading, zero, c, p.n);
    }
    // OpenBLAS 0.3.21 reads a whole step past a complex vector, which only a Buffer allows.
    const Array<T> row(p.k);
    for (Index i = 0; i < p.k; ++i) row[i] = a[p.a.transposed ? i * p.a.leading : i];
    std::fill_n(c, p.n, T{});  // some gemv kernels multiply the old contents by zero
    gemv(CblasRowMajor, CblasTrans, p.k, p.n, one, b, p.b.leading, row.data(), 1, zero, c, 1);
  });
}

}  // namespace sparsor::detail
