#include "core/scalar.hpp"

#include <bit>
#include <cstring>
#include <ostream>

#include "core/convert_number.hpp"
#include "core/fail.hpp"
#include "core/float_mode.hpp"

namespace sparsor {

using namespace detail;

void Scalar::store(DType dtype, void* out) const {
  require_convertible("Scalar::as", dtype_, dtype);
  const FloatModeScope default_mode;
  with_type(dtype, [&]<class T>(T) {
    *static_cast<T*>(out) =
        is_inexact(dtype_) ? convert_number<T>(inexact_) : convert_number<T>(whole_);
  });
}

std::ostream& operator<<(std::ostream& out, const Scalar& value) {
  const FloatModeScope default_mode;
  // A NaN's sign means nothing and differs between machines.
  const auto shown = [](double x) { return std::isnan(x) ? std::abs(x) : x; };
  switch (kind(value.dtype())) {
    case Kind::boolean: return out << (value.as<bool>() ? "true" : "false");
    case Kind::integer: return out << value.as<std::int64_t>();
    case Kind::real: return out << shown(value.as<double>());
    case Kind::complex: break;
  }
  const auto z = value.as<std::complex<double>>();
  std::ostringstream whole;  // so that a field width applies to both parts together
  whole.copyfmt(out);
  whole.width(0);
  whole << shown(z.real()) << std::showpos << shown(z.imag()) << 'i';
  return out << whole.str();
}

namespace detail {

Scalar load_scalar(const void* source, DType dtype) {
  const FloatModeScope default_mode;
  return with_type(dtype, [&]<class T>(T value) {
    std::memcpy(&value, source, sizeof value);
    return Scalar(value);
  });
}

Item to_item(std::string_view call, const Scalar& number, DType dtype) {
  require_convertible(call, number.dtype(), dtype);
  if (dtype == DType::int32 && is_integer(number.dtype()) &&
      number.as<std::int32_t>() != number.as<std::int64_t>()) {
    fail<ValueError>(call, number, " does not fit in int32");
  }
  Item item;
  with_type(dtype, [&]<class T>(T) {
    const T value = number.as<T>();
    std::memcpy(item.bytes.data(), &value, sizeof value);
  });
  return item;
}

// By its bits, since a thread that flushes subnormals compares them as equal to zero.
bool is_zero(const Scalar& number) {
  const auto parts = std::bit_cast<std::array<std::uint64_t, 2>>(number.as<std::complex<double>>());
  return (parts[0] | parts[1]) << 1 == 0;
}

}  // namespace detail
}  // namespace sparsor
