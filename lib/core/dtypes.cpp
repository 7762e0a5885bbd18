#include "core/dtypes.hpp"

#include <algorithm>
#include <ostream>

#include "core/fail.hpp"

namespace sparsor {

std::string_view name(DType dtype) {
  constexpr std::array<std::string_view, detail::kDTypeCount> kNames{
      "bool", "int32", "int64", "float16", "float32", "float64", "complex64", "complex128"};
  const auto position = static_cast<std::size_t>(dtype);
  if (position >= kNames.size()) detail::fail<ValueError>("name", "no dtype is number ", position);
  return kNames[position];
}

std::ostream& operator<<(std::ostream& out, DType dtype) { return out << name(dtype); }

namespace detail {

DType promote(DType a, DType b) {
  const DType low = std::min(a, b);
  const DType high = std::max(a, b);
  // Only doubles hold every int32, so an integer beside a narrower float widens both.
  const bool needs_double = is_integer(low) || low == DType::float64;
  if (!needs_double || !is_inexact(high)) return high;
  return is_complex(high) ? DType::complex128 : DType::float64;
}

DType promote(DType tensor, const Scalar& number) {
  if (kind(number.dtype()) <= kind(tensor)) return tensor;
  return is_inexact(tensor) ? promote(tensor, DType::complex64) : number.dtype();
}

void require_convertible(std::string_view call, DType from, DType to) {
  if (is_complex(from) && !is_complex(to)) {
    fail<DTypeError>(call, "converting ", from, " to ", to,
                     " would discard the imaginary part; take real, imag or abs first");
  }
}

void throw_past_int64(unsigned long long value) {
  fail<ValueError>("integer conversion", value, " does not fit in int64");
}

}  // namespace detail
}  // namespace sparsor
