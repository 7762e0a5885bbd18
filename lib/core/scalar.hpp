// Moving plain numbers in and out of raw elements.
#pragma once

#include "core/dtypes.hpp"

namespace sparsor::detail {

/// Room for one element of any dtype.
struct alignas(kLargestItemBytes) Item {
  std::array<std::byte, kLargestItemBytes> bytes{};
};

/// The element at `source`, exactly.
Scalar load_scalar(const void* source, DType dtype);
/// The number as an element. An integer that the dtype cannot hold is a ValueError.
Item to_item(std::string_view call, const Scalar& number, DType dtype);
/// True for 0, -0 and false.
bool is_zero(const Scalar& number);

}  // namespace sparsor::detail
