// NumPy's .npy format, as a file or as a member of an archive.
#pragma once

#include <string>

#include <sparsor/tensor.hpp>

#include "core/function_ref.hpp"

namespace sparsor::detail {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

struct ByteSource {
  std::string name;
  /// No header may claim more than this.
  double most_bytes;
  /// Reads `count` bytes, or fewer at the end, and returns how many.
  FunctionRef<Index(void* out, Index count)> read;
};

/// Narrow and unsigned integers widen. An array in Fortran order comes as a transposed view.
Tensor read_npy(const ByteSource& source);
/// A short array of bytes or Unicode characters, such as SciPy's "csr".
std::string read_npy_word(const ByteSource& source);

/// What goes before the bytes of a contiguous tensor.
std::string npy_header(const Tensor& x);
std::string npy_header(std::string_view descr, const Shape& shape);

}  // namespace sparsor::detail
