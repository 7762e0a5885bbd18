// One row for each unary op. The accuracy, layout and gradient suites all run from it.
#pragma once

#include "support.hpp"

namespace sparsor::test {

enum class Gives {
  same,       ///< the input's dtype
  floating,   ///< the same, but float64 for integers and bool
  real_part,  ///< the same, but real for complex
  angle,      ///< both of those
  boolean
};
enum class OnBool { kept, as_int32, refused };

struct UnaryRow {
  UnaryOp op;
  std::string_view name;
  Gives gives;
  /// The bound on a real result's error. 0.5 is correctly rounded.
  double ulps;
  long double (*on_real)(long double);
  /// Null if the op refuses complex numbers.
  Exact (*on_complex)(Exact);
  OnBool on_bool = OnBool::kept;

  bool accepts(DType dtype) const;
  DType result(DType dtype) const;
};

std::span<const UnaryRow> unary_rows();

/// Holds each element of `got` to the row's bound, against its long double reference.
Check within_bound(const UnaryRow& row, const Tensor& input, const Tensor& got);

/// Special values, and about `count` each of small, moderate, whole-range and awkward ones.
Tensor hard_inputs(DType dtype, Index count);

}  // namespace sparsor::test
