// What every solver provides, and the differentiable solve that is built on it.
#pragma once

#include <memory>

#include <sparsor/sparse_tensor.hpp>

namespace sparsor::detail {

/// Whether an operation uses the matrix or its conjugate transpose.
enum class Form { matrix, adjoint };
constexpr Form opposite(Form form) { return form == Form::matrix ? Form::adjoint : Form::matrix; }

/// The inverse, or pseudo-inverse, of a matrix of constants. Several threads may use one at once.
class Inverse {
 public:
  Inverse() = default;
  Inverse(const Inverse&) = delete;
  Inverse& operator=(const Inverse&) = delete;
  virtual ~Inverse() = default;

  /// Applies it to each row of `vectors`, a contiguous matrix of the matrix's own dtype with at
  /// least one element. So the rows are what LAPACK and SuiteSparse call columns.
  virtual Tensor apply(const Tensor& vectors, Form form) const = 0;
};
using InversePtr = std::shared_ptr<const Inverse>;

/// The matrix as a constant in double precision, after the checks that every solver makes.
SparseTensor working_matrix(std::string_view call, const SparseTensor& a);

/// The inverse of a, or of a square a's adjoint, times b. It is recorded so that its gradient is
/// one more use of the same inverse.
Tensor apply_inverse(const InversePtr& inverse, const SparseTensor& a, const Tensor& b,
                     Form form = Form::matrix);

}  // namespace sparsor::detail
