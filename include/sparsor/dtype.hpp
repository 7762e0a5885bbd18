// The eight element types, as run-time values and as C++ types.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <string_view>

#pragma GCC visibility push(default)
namespace sparsor {

/// Extents, coordinates and counts.
using Index = std::int64_t;

/// The type of a tensor's elements.
enum class DType { boolean, int32, int64, float16, float32, float64, complex64, complex128 };

/// "bool", "int32" and so on, as NumPy spells them.
std::string_view name(DType dtype);
/// Writes the dtype's name.
std::ostream& operator<<(std::ostream& out, DType dtype);

/// An IEEE 754 half-precision number. Arithmetic on it goes through float.
struct float16 {
  float16() = default;
  /// Rounds to nearest, ties to even.
  explicit float16(float value);
  /// Widens exactly.
  operator float() const;
  std::uint16_t bits;
};

/// A C++ type that a tensor can hold.
template <class T>
concept Element =
    std::same_as<T, bool> || std::same_as<T, std::int32_t> || std::same_as<T, std::int64_t> ||
    std::same_as<T, float16> || std::same_as<T, float> || std::same_as<T, double> ||
    std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

/// The dtype whose elements are of type T.
template <Element T>
inline constexpr DType dtype_of = std::same_as<T, bool>                  ? DType::boolean
                                  : std::same_as<T, std::int32_t>        ? DType::int32
                                  : std::same_as<T, std::int64_t>        ? DType::int64
                                  : std::same_as<T, float16>             ? DType::float16
                                  : std::same_as<T, float>               ? DType::float32
                                  : std::same_as<T, double>              ? DType::float64
                                  : std::same_as<T, std::complex<float>> ? DType::complex64
                                                                         : DType::complex128;

namespace detail {

[[noreturn]] void throw_past_int64(unsigned long long value);

template <std::integral I>
constexpr Index checked_index(I value) {
  if constexpr (std::unsigned_integral<I> && sizeof(I) >= sizeof(Index)) {
    if (value > static_cast<I>(INT64_MAX)) throw_past_int64(value);
  }
  return static_cast<Index>(value);
}

}  // namespace detail
}  // namespace sparsor
#pragma GCC visibility pop
