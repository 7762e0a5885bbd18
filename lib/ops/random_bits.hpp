// Counter-based random bits: draw i depends on the seed and i alone, so any thread can make it.
#pragma once

#include <cstdint>

namespace sparsor::detail {

/// Values use the streams below this one, and positions those from it on.
inline constexpr std::uint64_t kFirstPositionStream = 16;

class RandomBits {
 public:
  /// Each `stream` of one seed is an independent sequence, which starts here.
  static std::uint64_t origin(std::uint64_t seed, std::uint64_t stream) {
    return mix(mix(seed) + stream);
  }

  explicit RandomBits(std::uint64_t origin) : origin_(origin) {}

  std::uint64_t operator()(std::uint64_t i) const { return mix(origin_ + (i * kGoldenGamma)); }

  /// Uniform in [0, 1), on a grid of `digits` binary digits, up to 53.
  double fraction(std::uint64_t i, std::int64_t digits) const {
    const std::uint64_t leading = (*this)(i) >> (64 - digits) << (53 - digits);
    return static_cast<double>(static_cast<std::int64_t>(leading)) * 0x1p-53;
  }

  /// Uniform in [0, bound). Draws that would favour low numbers are mixed again.
  std::uint64_t below(std::uint64_t i, std::uint64_t bound) const {
    std::uint64_t bits = (*this)(i);
    while (bits < -bound % bound) bits = mix(bits);
    return bits % bound;
  }

 private:
  static constexpr std::uint64_t kGoldenGamma = 0x9e3779b97f4a7c15;

  /// SplitMix64's output function.
  static std::uint64_t mix(std::uint64_t z) {
    z += kGoldenGamma;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  std::uint64_t origin_;
};

}  // namespace sparsor::detail
