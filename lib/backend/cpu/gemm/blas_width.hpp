// The BLAS and LAPACK that a program runs with need not be those that Sparsor was built with, and
// the ones with 64-bit integers can have the same symbols.
#pragma once

#include <string_view>

namespace sparsor::detail {

/// Error if they take 64-bit integers, since any call would then crash.
void require_narrow_blas(std::string_view call);

}  // namespace sparsor::detail
