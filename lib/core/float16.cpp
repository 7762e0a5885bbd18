// Conversions between half and single precision that give the same bits as the hardware's.
#include <bit>
#include <cmath>

#include <sparsor/dtype.hpp>

namespace sparsor {
namespace {

constexpr int kDroppedBits = 13;
constexpr std::uint32_t kLeadingBit = 1U << 23;
constexpr std::uint32_t kBiasDifference = (127 - 15) << 23;
constexpr std::uint32_t kHalfInfinity = 0x7c00;
constexpr std::uint32_t kHalfQuietBit = 0x200;
constexpr std::uint32_t kHalfFraction = 0x3ff;
constexpr float kRoundsToInfinity = 65520;

/// To nearest, ties to even, in integers so that the thread's rounding mode has no say.
std::uint32_t rounded_shift(std::uint32_t bits, std::uint32_t dropped) {
  return (bits + (1U << (dropped - 1)) - 1 + ((bits >> dropped) & 1)) >> dropped;
}

std::uint32_t half_magnitude(float magnitude) {
  const auto bits = std::bit_cast<std::uint32_t>(magnitude);
  if (bits > std::bit_cast<std::uint32_t>(INFINITY)) {
    return kHalfInfinity | kHalfQuietBit | ((bits >> kDroppedBits) & kHalfFraction);
  }
  if (magnitude >= kRoundsToInfinity) return kHalfInfinity;
  if (magnitude >= 0x1p-14F) return rounded_shift(bits - kBiasDifference, kDroppedBits);
  if (magnitude < 0x1p-25F) return 0;
  const std::uint32_t significand = (bits % kLeadingBit) + kLeadingBit;
  return rounded_shift(significand, 126 - (bits / kLeadingBit));
}

float float_magnitude(std::uint32_t half) {
  if (half <= kHalfFraction) return static_cast<float>(half) * 0x1p-24F;
  if (half < kHalfInfinity) return std::bit_cast<float>((half << kDroppedBits) + kBiasDifference);
  if (half > kHalfInfinity) half |= kHalfQuietBit;
  return std::bit_cast<float>((half << kDroppedBits) + (2 * kBiasDifference));
}

}  // namespace

float16::float16(float value)
    : bits(static_cast<std::uint16_t>(half_magnitude(std::abs(value)) |
                                      (std::signbit(value) ? 0x8000 : 0))) {}

float16::operator float() const {
  return std::copysign(float_magnitude(bits & 0x7fffU), (bits & 0x8000U) != 0 ? -1.0F : 1.0F);
}

}  // namespace sparsor
