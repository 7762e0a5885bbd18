// Large matrix products on CBLAS, and what is known of the BLAS that the program runs with.
#include <cblas.h>
#include <dlfcn.h>

#include <algorithm>
#include <filesystem>

#include <sparsor/runtime.hpp>

#include "backend/cpu/gemm/product.hpp"
#include "backend/cpu/target.hpp"
#include "backend/products.hpp"
#include "core/fail.hpp"

extern "C" void ilaver_(std::int32_t* major, std::int32_t* minor, std::int32_t* patch);

namespace sparsor {
namespace detail {
namespace {

/// The shared library that gives this program a routine.
struct Provider {
  /// OpenBLAS before 0.3.25 takes a processor that it does not know for one of the oldest.
  bool has_unfit_kernels() const {
    constexpr std::array kBeforeAvx2{
        "Katmai",      "Prescott", "Core2",     "Penryn",    "Dunnington", "Nehalem",    "Atom",
        "Sandybridge", "Opteron",  "Barcelona", "Bulldozer", "Piledriver", "Steamroller"};
    return active_target() >= Target::avx2 &&
           std::find(kBeforeAvx2.begin(), kBeforeAvx2.end(), kernels) != kBeforeAvx2.end();
  }
  /// The reference BLAS, which is 40 times slower, has no mark that would tell it from a tuned one.
  bool is_unknown() const { return !file.empty() && kernels.empty() && !is_mkl; }
  bool is_fast() const { return !is_unknown() && !has_unfit_kernels(); }

  std::string file;     ///< empty if it is linked statically
  std::string kernels;  ///< empty unless it is OpenBLAS
  bool is_mkl = false;
};

Provider provider_of(const char* routine) {
  Dl_info library{};
  if (dladdr(dlsym(RTLD_DEFAULT, routine), &library) == 0) return {};
  const std::unique_ptr<void, int (*)(void*)> handle(
      dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD), dlclose);
  const auto kernels = reinterpret_cast<char* (*)()>(dlsym(handle.get(), "openblas_get_corename"));
  return {library.dli_fname, kernels != nullptr ? kernels() : "",
          dlsym(handle.get(), "MKL_Get_Version") != nullptr};
}

std::string described(const Provider& library) {
  if (library.file.empty()) return "linked statically";
  std::error_code is_gone;
  const std::string file = std::filesystem::canonical(library.file, is_gone);
  std::string words = is_gone ? library.file : file;
  if (library.is_unknown())
    words += ", which is neither OpenBLAS nor MKL and may slow factorisations";
  if (!library.kernels.empty()) words += ", with OpenBLAS's " + library.kernels + " kernels";
  if (library.has_unfit_kernels()) {
    words += ", which do not fit this processor and slow factorisations: set OPENBLAS_CORETYPE=";
    words += active_target() == Target::avx512 ? "SkylakeX" : "Haswell";
  }
  return words;
}

/// Sees how much of a wide slot LAPACK writes its version to.
bool takes_wide_integers() {
  alignas(std::int64_t) std::array<std::int32_t, 6> slots{-1, -1, -1, -1, -1, -1};
  ilaver_(slots.data(), &slots[2], &slots[4]);
  return slots[1] != -1;
}

CBLAS_TRANSPOSE flag(bool transposed) { return transposed ? CblasTrans : CblasNoTrans; }

/// Calls `f` with the dtype's gemm, and with 1 and 0 in the form that it takes.
template <class F>
void with_gemm(DType dtype, const F& f) {
  static constexpr std::array<std::complex<float>, 2> kSingle{1, 0};
  static constexpr std::array<std::complex<double>, 2> kDouble{1, 0};
  switch (dtype) {
    case DType::float32: return f(float{}, cblas_sgemm, 1.0F, 0.0F);
    case DType::float64: return f(double{}, cblas_dgemm, 1.0, 0.0);
    case DType::complex64: return f(kSingle[0], cblas_cgemm, &kSingle[0], &kSingle[1]);
    default: return f(kDouble[0], cblas_zgemm, &kDouble[0], &kDouble[1]);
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

bool is_worth_blas(Index m, Index k, Index n) {
  constexpr std::array<Index, 4> kLeastByTarget{16, 64, 64, 512};
  const Index least = std::min({m, k, n});
  if (least <= kLeastByTarget[0]) return false;
  if (active_target() == Target::baseline) return true;
  static const bool is_fast = provider_of("cblas_dgemm").is_fast();
  return is_fast && least > kLeastByTarget[static_cast<std::size_t>(active_target())];
}

void blas_product(const Product& p, void* out) {
  backend::require_narrow_blas("matmul");
  const FloatModeScope default_mode;
  with_gemm(p.dtype, [&]<class T>(T, auto gemm, auto one, auto zero) {
    gemm(CblasRowMajor, flag(p.a.transposed), flag(p.b.transposed), p.m, p.n, p.k, one,
         static_cast<const T*>(p.a.data), p.a.leading, static_cast<const T*>(p.b.data), p.b.leading,
         zero, static_cast<T*>(out), p.n);
  });
}

}  // namespace detail

std::string describe_blas() {
  const std::string blas = described(detail::provider_of("cblas_dgemm"));
  const std::string lapack = described(detail::provider_of("dgetrf_"));
  return lapack == blas ? blas : blas + "; LAPACK: " + lapack;
}

}  // namespace sparsor
