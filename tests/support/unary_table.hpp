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

struct Derivative {
  long double (*on_real)(long double x);
  /// The gradient for a cotangent g, which is real if the op's result is.
  Exact (*on_complex)(Exact g, Exact x);
};

struct UnaryRow {
  UnaryOp op;
  std::string_view name;
  Gives gives;
  /// The bound on a real result's error. 0.5 is correctly rounded.
  double ulps;
  long double (*on_real)(long double);
  /// Null if the op refuses complex numbers.
  Exact (*on_complex)(Exact);
  /// Null for an op that gives bool.
  Derivative derivative{};
  OnBool on_bool = OnBool::kept;

  bool accepts(DType dtype) const;
  DType result(DType dtype) const;
};

std::span<const UnaryRow> unary_rows();

/// Holds each element of `got` to the row's bound, against its long double reference.
Check within_bound(const UnaryRow& row, const Tensor& input, const Tensor& got);

/// Holds the gradient for this cotangent to 16 ULP, wherever it is a normal number that is not
/// within a factor `margin` of the ends of the range.
Check gradient_within_bound(const UnaryRow& row, const Tensor& input, const Tensor& cotangent,
                            const Tensor& got, double margin);

/// Special values, and about `count` each of small, moderate, whole-range and awkward ones.
Tensor hard_inputs(DType dtype, Index count);

}  // namespace sparsor::test
