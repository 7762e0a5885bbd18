#include "backend/cpu/gemm/blas_width.hpp"

#include <array>
#include <cstdint>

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

}  // namespace

void require_narrow_blas(std::string_view call) {
  static const bool is_wide = takes_wide_integers();
  if (is_wide) {
    fail<Error>(call,
                "this program is linked to a BLAS and LAPACK with 64-bit integers, but "
                "Sparsor needs ones with 32-bit integers");
  }
}

}  // namespace sparsor::detail
