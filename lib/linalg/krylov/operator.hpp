// A user's LinearOperator as the methods use it: on constants while they iterate, and recorded once
// at the solution, from which the gradient follows.
#pragma once

#include <optional>

#include <sparsor/linear_operator.hpp>

#include "linalg/krylov/vectors.hpp"

namespace sparsor::detail {

/// A linear map of constants.
struct Linear {
  Linear flipped() const { return {adjoint, times, in_step}; }

  Map times, adjoint;
  /// As a Space's.
  Map in_step = std::identity();
};

/// The map's value at x, recorded.
Tensor applied(const Linear& map, const Tensor& x);
/// The same, for a value `y` that is known already.
Tensor applied(const Linear& map, const Tensor& x, Tensor y);
/// The map's value at each row of a matrix that has some.
Tensor on_rows(const Map& map, const Tensor& rows);

/// What a process that holds some rows of a sparse matrix needs of the others.
struct Share {
  Space space{};
  /// The product of those rows with a vector, from this process's part of it. It is recorded.
  std::function<Tensor(const SparseTensor&, const Tensor&)> product =
      [](const SparseTensor& rows, const Tensor& x) { return matmul(rows, x); };
  /// From a number for each column of those rows to this process's part of the sum of them all.
  Map returned = std::identity();
  /// Where that part starts among those columns.
  Index own_column = 0;
};

class Operator {
 public:
  /// It checks that the numbers are finite, which for a function takes one product.
  Operator(std::string_view call, const LinearOperator& given, Share share = {});

  /// With a share, this is its block on the diagonal, as `sparse_matrix` is.
  const Shape& shape() const { return shape_; }
  const Space& space() const { return share_.space; }
  DType given_dtype() const { return given_.dtype(); }
  Device device() const { return given_.device(); }
  /// float64 or complex128.
  DType dtype() const { return promote(given_dtype(), DType::float64); }
  bool is_function() const { return !sparse_ && !dense_; }
  /// True if a tape followed its numbers when it was made.
  bool was_traced() const { return was_traced_; }

  /// The products with a vector in double precision, as the tapes see them.
  Tensor times(const Tensor& x) const;
  Tensor adjoint_times(const Tensor& x) const;

  /// What follows is all of the operator times this power of two. It is 1 unless squares of the
  /// operator's numbers could leave the range.
  double unit() const { return unit_; }
  Map constant() const;
  /// With the adjoint, which may take a vjp.
  Linear constant_pair() const;
  /// The same, for a backward pass. By then what a function captured by reference is usually gone,
  /// so its ops are recorded and run in its place, unless that is impossible.
  Linear lasting(bool is_hermitian = false) const;
  /// For an operator that is no function.
  SparseTensor sparse_matrix() const;
  Tensor diagonal() const;

  /// Why a method cannot work with it, if it is a function that is far from linear.
  std::optional<std::string_view> nonlinearity() const;
  /// ValueError, which ends with `remedy`, unless two random vectors show it to be Hermitian.
  void require_hermitian(std::string_view who, std::string_view remedy) const;

 private:
  Map constant_of(Map function) const;
  Map adjoint_by_vjp() const;

  std::string_view call_;
  LinearOperator given_;
  Share share_;
  Shape shape_;
  std::optional<SparseTensor> sparse_;
  std::optional<Tensor> dense_;
  double unit_ = 1;
  bool was_traced_ = false;
};

}  // namespace sparsor::detail
