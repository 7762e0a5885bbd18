// exp(t A) as a polynomial in A with constant coefficients, which tapes can follow to any order.
#pragma once

#include "linalg/krylov/operator.hpp"

namespace sparsor::detail {

/// A rectangle around all of x^H (t A) x for unit vectors x.
struct FieldOfValues {
  /// From four products for each of so many Lanczos steps. More of them leave a narrower margin.
  FieldOfValues(const Operator& a, Complex t, Index lanczos_steps);

  Complex centre;
  double half_width, half_height;
};

class FaberSeries {
 public:
  /// `growth` is the logarithm of the factor by which the vector lengthens, if that is known.
  explicit FaberSeries(const FieldOfValues& field, std::optional<double> growth = {});

  double steps() const { return steps_; }
  double products() const { return steps_ * static_cast<double>(coefficients_.size() - 1); }
  /// One of those steps, recorded.
  Tensor advanced(const Operator& a, Complex t, const Tensor& y) const;

 private:
  double steps_ = 0;
  /// A step's ellipse is centre + radius (w + squeeze / w), for |w| = 1.
  Complex centre_;
  double radius_ = 0, squeeze_ = 0;
  std::vector<double> coefficients_;
};

}  // namespace sparsor::detail
