// Direct solves: the choice of method and scaling, and the verdict on singularity. SuiteSparse's
// own checks pass some singular matrices and fail some badly scaled ones, so they decide nothing
// here.
#include <sparsor/binary.hpp>
#include <sparsor/masks.hpp>
#include <sparsor/reductions.hpp>
#include <sparsor/solve.hpp>
#include <sparsor/structure.hpp>
#include <sparsor/unary.hpp>

#include "core/fail.hpp"
#include "linalg/linear_system.hpp"
#include "solve/backends.hpp"
#include "solve/conditioning.hpp"
#include "sparse/access.hpp"

namespace sparsor {
namespace detail {

constexpr const char* kFactorsTooLarge =
    "solve: the factors do not fit in memory; solve_iterative needs none";

namespace {

/// Names a row or a column of zeros, which is how a node that nothing links to shows. In a matrix
/// that is not square, only a line along the longer side lowers the rank.
void refuse_zero_lines(std::string_view call, const SparseTensor& a) {
  for (const int along : {1, 0}) {
    if (a.shape()[along] < a.shape()[1 - along]) continue;
    const Tensor empty = nonzero(!to_dense(any(a, along)));
    if (empty.size() == 0) continue;
    fail<SingularError>(call, "the matrix of shape ", a.shape(),
                        " is singular: ", along == 1 ? "row " : "column ", empty.at<Index>({0}),
                        " is all zeros",
                        empty.size() > 1 ? text(", and so are ", empty.size() - 1, " more") : "");
  }
}

}  // namespace

class FactoredMatrix {
 public:
  FactoredMatrix(std::string_view call, const SparseTensor& given, Method asked, Analyses known)
      : analyses(std::move(known)), call_(call) {
    const FloatModeScope default_mode;
    require_square(call, given.shape());
    const SparseTensor a = working_matrix(call, given);
    method = asked == Method::automatic ? Method::cholesky : asked;
    if (a.shape()[0] == 0) return;
    if (method == Method::cholesky) {
      try_cholesky(a, given.dtype(), asked == Method::cholesky);
      if (asked == Method::automatic && !is_regular()) method = Method::lu;
    }
    for (const auto scale : {scale_by_largest, scale_by_logarithms}) {
      if (method == Method::cholesky || is_regular()) break;
      const Scaling scaling = scale(a);
      const SparseTensor matrix = scaled(a, scaling);
      judge(factor(matrix), matrix, scaling);
    }
    if (!is_regular()) refuse_zero_lines(call, a);
    require_regular(call, a.shape(), reciprocal_condition_);
  }

  Analyses analyses;
  Method method;
  InversePtr inverse;

 private:
  bool is_regular() const { return detail::is_regular(reciprocal_condition_); }

  InversePtr factor(const SparseTensor& matrix) {
    return making_room(kFactorsTooLarge, [&]() -> InversePtr {
      if (method == Method::cholesky) return factor_cholesky(matrix, analyses);
      return method == Method::lu ? factor_lu(matrix, analyses) : factor_qr(matrix, analyses);
    });
  }

  void try_cholesky(const SparseTensor& a, DType original, bool is_demanded) {
    const auto refuse = [&](const auto&... why) {
      fail<ValueError>(
          call_, "Cholesky needs a Hermitian positive definite matrix, but this one of shape ",
          a.shape(), why...);
    };
    if (!all(real(diagonal(a)) > 0).item<bool>()) {
      if (is_demanded) refuse(" has a diagonal that is not positive; use Method::automatic");
      return;
    }
    const Scaling scaling = scale_by_diagonal(a);
    const SparseTensor matrix = scaled(a, scaling);
    if (is_hermitian(matrix, original)) {
      if (!judge(factor(matrix), matrix, scaling) && is_demanded)
        refuse(" is indefinite or singular; use Method::automatic");
    } else if (is_demanded) {
      refuse(" differs from its adjoint by ",
             max(abs(matrix - conj(transpose(matrix)))).item<double>(),
             " of its diagonal; use Method::automatic, or pass (a + conj(transpose(a))) / 2 if "
             "that is rounding");
    }
  }

  /// Takes on the factors of a scaled matrix, if there are any, and estimates its condition.
  bool judge(const InversePtr& factors, const SparseTensor& matrix, const Scaling& scaling) {
    if (factors == nullptr) return false;
    const auto solver = [&](const Tensor& vectors, Form form) {
      return factors->apply(vectors, form);
    };
    const auto norm = max(sum(abs(matrix), method == Method::cholesky ? 1 : 0)).item<double>();
    reciprocal_condition_ =
        reciprocal_condition(solver, matrix.shape()[0], matrix.dtype(), norm, kEpsilon);
    inverse = unscaled(factors, scaling);
    return true;
  }

  std::string_view call_;
  double reciprocal_condition_ = 0;
};

namespace {

/// The pseudo-inverse of a matrix, from that of its adjoint.
class Reversed final : public Inverse {
 public:
  explicit Reversed(InversePtr inverse) : inverse_(std::move(inverse)) {}
  Tensor apply(const Tensor& vectors, Form form) const override {
    return inverse_->apply(vectors, opposite(form));
  }

 private:
  InversePtr inverse_;
};

/// Only a tall matrix's columns may be scaled: scaling its rows would weigh the residuals anew.
InversePtr pseudo_inverse(const SparseTensor& a, const SparseTensor& given) {
  if (a.shape()[0] < a.shape()[1]) {
    return std::make_shared<Reversed>(pseudo_inverse(conj(transpose(a)), given));
  }
  if (a.shape()[1] == 0) return nullptr;
  const FloatModeScope default_mode;
  const Scaling scaling = scale_columns(a);
  const SparseTensor matrix = scaled(a, scaling);
  Analyses analyses;
  const auto qr = making_room(kFactorsTooLarge, [&] { return factor_qr(matrix, analyses); });
  const double threshold = rank_threshold(a.shape()[0]);
  const auto solver = [&](const Tensor& vectors, Form form) {
    return qr->apply_triangle(vectors, form);
  };
  const auto size = max(norm(matrix, 0)).item<double>();
  if (qr == nullptr ||
      !(reciprocal_condition(solver, a.shape()[1], a.dtype(), size, threshold) >= threshold)) {
    refuse_zero_lines("lstsq", given);
    fail<SingularError>("lstsq", "the matrix of shape ", given.shape(),
                        " is below full rank, to working precision");
  }
  return unscaled(qr, scaling);
}

}  // namespace
}  // namespace detail

using namespace detail;

Factorization::Factorization(const SparseTensor& a, Method method)
    : matrix_(a),
      asked_(method),
      factored_(std::make_shared<FactoredMatrix>("Factorization", a, method, Analyses{})) {}

Tensor Factorization::solve(const Tensor& b) const {
  require_host("solve", b.device());
  require_right_side("solve", matrix_.shape(), b);
  return apply_inverse(factored_->inverse, matrix_, b);
}

Tensor Factorization::solve_adjoint(const Tensor& b) const {
  require_host("solve_adjoint", b.device());
  require_right_side("solve_adjoint", matrix_.shape(), b);
  return apply_inverse(factored_->inverse, matrix_, b, Form::adjoint);
}

void Factorization::refactor(const SparseTensor& a) {
  if (a.shape() != matrix_.shape()) {
    fail<ShapeError>("refactor", "needs shape ", matrix_.shape(), ", not ", a.shape());
  }
  if (!same_entries(*pattern_of(a), *pattern_of(matrix_))) {
    fail<ValueError>(
        "refactor", "the pattern differs from the one that was analysed; make a new Factorization");
  }
  SparseTensor matrix = make_sparse(pattern_of(matrix_), a.values(), a.fill());  // with its caches
  factored_ = std::make_shared<FactoredMatrix>("refactor", matrix, asked_, factored_->analyses);
  matrix_ = std::move(matrix);
}

Method Factorization::method() const { return factored_->method; }

Tensor solve(const SparseTensor& a, const Tensor& b, Method method) {
  require_square("solve", a.shape());
  require_host("solve", b.device());
  require_right_side("solve", a.shape(), b);  // before the costly part
  return apply_inverse(FactoredMatrix("solve", a, method, {}).inverse, a, b);
}

Tensor lstsq(const SparseTensor& a, const Tensor& b) {
  require_host("lstsq", b.device());
  require_right_side("lstsq", a.shape(), b);
  const SparseTensor matrix = working_matrix("lstsq", a);
  return apply_inverse(pseudo_inverse(matrix, matrix), a, b);
}

}  // namespace sparsor
