// A plain number as an operand.
#pragma once

#include <sparsor/dtype.hpp>

#pragma GCC visibility push(default)
namespace sparsor {

/// A plain C++ number. Beside a tensor it adopts the tensor's precision.
class Scalar {
 public:
  /// Holds any element or integer exactly. An unsigned value past int64 is a ValueError.
  template <class T>
    requires Element<T> || std::integral<T>
  Scalar(T value) {
    if constexpr (std::integral<T>) {
      dtype_ = std::same_as<T, bool> ? DType::boolean : DType::int64;
      whole_ = detail::checked_index(value);
    } else if constexpr (std::convertible_to<T, double>) {
      dtype_ = DType::float64;
      inexact_ = static_cast<double>(value);
    } else {
      dtype_ = DType::complex128;
      inexact_ = value;
    }
  }

  Scalar(const Scalar&) = default;
  Scalar& operator=(const Scalar&) & = default;
  [[deprecated("this writes to a temporary; a fill is set by SparseTensor's constructor")]]
  Scalar& operator=(const Scalar&) && = default;
  ~Scalar() = default;

  /// The number as a T, converted as `astype` converts.
  template <Element T>
  T as() const {
    T value;
    store(dtype_of<T>, &value);
    return value;
  }

  /// The widest dtype of the number's kind: bool, int64, float64 or complex128.
  DType dtype() const { return dtype_; }

 private:
  void store(DType dtype, void* out) const;

  DType dtype_;
  std::int64_t whole_ = 0;
  std::complex<double> inexact_;
};

/// Writes the number with the stream's precision; a complex one as 1+2i.
std::ostream& operator<<(std::ostream& out, const Scalar& value);

}  // namespace sparsor
#pragma GCC visibility pop
