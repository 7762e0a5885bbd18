// The header of a .npy file: a Python dictionary, of which only NumPy's own subset is understood.
#pragma once

#include "io/numpy/npy.hpp"

namespace sparsor::detail {

struct NpyHeader {
  /// The type as written, such as "<f8", and its parts.
  std::string descr;
  char kind = 0;
  Index item_bytes = 0;
  bool needs_swap = false;

  bool fortran_order = false;
  Shape shape;
};

NpyHeader read_npy_header(const ByteSource& source);

}  // namespace sparsor::detail
