#include "backend/cpu/target.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <hwy/targets.h>

#include <sparsor/runtime.hpp>

#include "core/fail.hpp"

namespace sparsor {
namespace detail {
namespace {

constexpr std::array<std::string_view, 4> kNames{"baseline", "neon", "avx2", "avx512"};

Target highest_allowed() {
  const char* setting = std::getenv("SPARSOR_SIMD");
  if (setting == nullptr || *setting == '\0') return Target::avx512;
  const auto* found = std::ranges::find(kNames, setting);
  if (found == kNames.end()) {
    fail<ValueError>("SPARSOR_SIMD", "'", setting, "' is none of baseline, neon, avx2 and avx512");
  }
  return static_cast<Target>(found - kNames.begin());
}

Target choose_target() {
  const Target cap = highest_allowed();
  const std::int64_t usable = hwy::SupportedTargets() & HWY_TARGETS;
  if (cap >= Target::avx512 && (usable & HWY_AVX3) != 0) return Target::avx512;
  if (cap >= Target::avx2 && (usable & HWY_AVX2) != 0) return Target::avx2;
  if (cap >= Target::neon && (usable & HWY_NEON) != 0) return Target::neon;
  return Target::baseline;
}

}  // namespace

Target active_target() {
  static const Target target = choose_target();
  return target;
}

}  // namespace detail

std::string_view simd_target() {
  return detail::kNames[static_cast<std::size_t>(detail::active_target())];
}

}  // namespace sparsor
