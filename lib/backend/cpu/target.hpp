// Which instruction sets are compiled, and which one runs. Include this before any Highway header.
#pragma once

#include <initializer_list>

// NOLINTBEGIN(cppcoreguidelines-macro-usage): Highway is configured and dispatched by macros.
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))

/// The version of `function` that was compiled for the instruction set in use.
#define SPARSOR_FOR_TARGET(function)                                                       \
  ::sparsor::detail::for_target(&HWY_STATIC_DISPATCH(function), HWY_CHOOSE_NEON(function), \
                                HWY_CHOOSE_AVX2(function), HWY_CHOOSE_AVX3(function))
// NOLINTEND(cppcoreguidelines-macro-usage)

namespace sparsor::detail {

enum class Target { baseline, neon, avx2, avx512 };

/// The best that the processor has and SPARSOR_SIMD allows. Highway's own choice is left alone,
/// since the program may use Highway too.
Target active_target();

template <class Function, class... Others>
Function* for_target(Function* baseline, Others... others) {
  const std::initializer_list<Function*> versions{baseline, others...};
  Function* chosen = versions.begin()[static_cast<int>(active_target())];
  return chosen != nullptr ? chosen : baseline;
}

}  // namespace sparsor::detail
