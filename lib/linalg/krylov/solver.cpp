// The iterative solves that users call, and their gradients.
//
// x + A0^-1 (b - A x), with A0 the operator's present numbers as a constant, has the value of the
// solution x, and one more of its derivatives right than x had. So recording that step once for
// each open tape gives every derivative that can be asked for, with no record of the iterations.
#include <sparsor/iterative.hpp>

#include "autodiff/rules/rules.hpp"
#include "core/fail.hpp"
#include "dense/views.hpp"
#include "linalg/krylov/methods.hpp"
#include "linalg/krylov/preconditioners.hpp"
#include "linalg/krylov/shared_system.hpp"
#include "linalg/linear_system.hpp"

namespace sparsor {
namespace detail {
namespace {

constexpr std::string_view kSolveCall = "solve_iterative";

void require_options(std::string_view call, const IterativeOptions& options) {
  require_positive(call, "tolerance", options.tolerance);
  require_positive(call, "restart", options.restart);
  if (options.max_iterations.value_or(0) < 0) fail<ValueError>(call, "max_iterations is negative");
}

Operator checked(std::string_view call, const LinearOperator& a, const IterativeOptions& options) {
  require_square(call, a.shape());
  require_options(call, options);
  return {call, a};
}

}  // namespace

class KrylovSolver {
 public:
  KrylovSolver(std::string_view call, Operator a, const LinearOperator* inverse,
               const IterativeOptions& options)
      : call_(call), a_(std::move(a)), options_(options) {
    if (needs_hermitian(options.method)) {
      a_.require_hermitian(options.method == Iteration::cg ? "cg " : "minres ",
                           "use Iteration::bicgstab or Iteration::gmres");
    } else if (inverse == nullptr && options.preconditioner == Preconditioner::multigrid) {
      a_.require_hermitian("multigrid ", "use Preconditioner::incomplete");
    }
    if (inverse == nullptr) {
      built_ = preconditioner_for(call, a_, options);
    } else if (inverse->shape() != a_.shape()) {
      fail<ShapeError>(call, "a matrix of shape ", a_.shape(),
                       " cannot take a preconditioner of shape ", inverse->shape());
    } else if (is_complex(inverse->dtype()) && !is_complex(a_.dtype())) {
      fail<DTypeError>(call, "a matrix of ", a_.given_dtype(), " cannot take a preconditioner of ",
                       inverse->dtype());
    } else {
      require_device(inverse->device(), "preconditioner");
      given_.emplace("IterativeSolver's preconditioner", *inverse);
    }
  }

  IterativeResult solve(const Tensor& b, const std::optional<Tensor>& guess) const {
    require_right_side(call_, a_.shape(), b);
    const DType dtype = inexact_dtype(promote(a_.given_dtype(), b.dtype()));
    require_device(b.device(), "right-hand side");
    if (guess) require_guess(*guess, b.shape(), dtype);
    const auto column = [&](const Tensor& x, Index k) {
      return contiguous(astype(select(as_columns(x), 1, k), promote(dtype, DType::float64)));
    };
    const Preconditioned system{a_.constant(), given_ ? given_->constant() : built_.times,
                                a_.space(), scales_elements()};
    const Index columns = a_.space().whole_length(b) == 0 ? 0 : as_columns(b).shape()[1];
    IterativeResult all{columns == 0 ? astype(zeros_like(b), dtype) : Tensor(), 0, 0, true};
    std::optional<Linear> inverse;
    Leaves solutions;
    for (Index k = 0; k < columns; ++k) {
      const Tensor side = column(b, k);
      const auto start =
          guess ? std::optional(column(untraced(*guess), k) / a_.unit()) : std::nullopt;
      const IterativeResult one = iterate(system, untraced(side), start, options_);
      all = {all.x, std::max(all.iterations, one.iterations), std::max(all.residual, one.residual),
             all.converged && one.converged};
      solutions.push_back(recorded(one, side, inverse));
    }
    if (!solutions.empty())
      all.x = astype(b.rank() == 1 ? solutions[0] : stack(solutions, 1), dtype);
    return all;
  }

  /// The solution, or a ConvergenceError.
  Tensor converged_solution(const Tensor& b) const {
    IterativeResult result = solve(b, {});
    if (!result.converged) {
      fail<ConvergenceError>(
          call_, shortfall(result, options_.tolerance), "; ",
          a_.nonlinearity().value_or(advice(result, a_.space().whole_length(b), options_)));
    }
    return std::move(result.x);
  }

 private:
  bool scales_elements() const {
    return !given_ && options_.preconditioner == Preconditioner::diagonal && !a_.is_function();
  }

  void require_device(Device device, std::string_view role) const {
    if (device != a_.device()) {
      fail<DeviceError>(call_, "the matrix is on ", a_.device(), " and the ", role, " on ", device,
                        a_.is_function() ? "; give LinearOperator the device of its vectors"
                                         : "; move one with to_device");
    }
  }

  void require_guess(const Tensor& guess, const Shape& shape, DType dtype) const {
    if (guess.shape() != shape)
      fail<ShapeError>(call_, "the guess must have the right-hand side's shape ", shape, ", not ",
                       guess.shape());
    require_device(guess.device(), "guess");
    require_convertible(call_, guess.dtype(), dtype);
    require_finite(call_, "guess", guess);
  }

  /// The operator's inverse as a backward pass uses it.
  Linear lasting_inverse() const {
    const auto solver = [&](const Map& a, const Map& near) -> Map {
      return [call = call_, system = Preconditioned{a, near, a_.space(), scales_elements()},
              options = options_, unit = a_.unit()](const Tensor& b) {
        const IterativeResult result = iterate(system, b, {}, options);
        if (!result.converged)
          fail<ConvergenceError>(call, "in the solve for a gradient, ",
                                 shortfall(result, options.tolerance),
                                 "; if the matrix is singular, add a small multiple of the "
                                 "identity, or use stop_gradient on a solution that minimises the "
                                 "loss, and otherwise raise the tolerance or max_iterations");
        return result.x * unit;
      };
    };
    const bool is_hermitian = needs_hermitian(options_.method);
    const Linear a = a_.lasting(is_hermitian);
    const Linear near = given_ ? given_->lasting(is_hermitian) : built_;
    return {solver(a.times, near.times), solver(a.adjoint, near.adjoint), a_.space().in_step};
  }

  /// `inverse` is made when it is first needed.
  Tensor recorded(const IterativeResult& found, const Tensor& b,
                  std::optional<Linear>& inverse) const {
    Tensor x = a_.unit() == 1 ? found.x : found.x * a_.unit();
    if (!is_traced(b) && !a_.was_traced() && !a_.is_function()) return x;
    const Map& in_step = a_.space().in_step;
    Tensor rest = in_step(b - a_.times(x));
    if (!is_traced(rest)) return x;
    if (!found.converged) {
      const auto refuse = [call = call_, why = shortfall(found, options_.tolerance)](
                              const Tensor&, const Tensor&, const Leaves&) -> Leaves {
        fail<ConvergenceError>(call, "a solve that has not converged has no gradient: ", why);
      };
      return with_own_rule(x, {rest}, refuse);
    }
    if (!inverse) inverse = lasting_inverse();
    const auto rule = [back = inverse->flipped()](const Tensor& g, const Tensor&, const Leaves&) {
      return Leaves{g, applied(back, g)};
    };
    for (int tapes = tape_count(rest); tapes > 0; --tapes) {
      x = in_step(with_own_rule(untraced(x), {x, rest}, rule));
      if (tapes > 1) rest = in_step(b - a_.times(x));
    }
    return x;
  }

  std::string_view call_;
  Operator a_;
  IterativeOptions options_;
  /// The preconditioner is one of these two.
  Linear built_;
  std::optional<Operator> given_;
};

Tensor solve_shared(const SparseTensor& rows, const Share& share, const Tensor& b,
                    const IterativeOptions& options) {
  require_options(kSolveCall, options);
  return KrylovSolver(kSolveCall, {kSolveCall, rows, share}, nullptr, options)
      .converged_solution(b);
}

}  // namespace detail

using namespace detail;

// NOLINTBEGIN(performance-unnecessary-value-param): they are cheap handles
IterativeSolver::IterativeSolver(LinearOperator a, const IterativeOptions& options)
    : solver_(std::make_shared<KrylovSolver>(
          "IterativeSolver", checked("IterativeSolver", a, options), nullptr, options)) {}

IterativeSolver::IterativeSolver(LinearOperator a, LinearOperator preconditioner,
                                 const IterativeOptions& options)
    : solver_(std::make_shared<KrylovSolver>(
          "IterativeSolver", checked("IterativeSolver", a, options), &preconditioner, options)) {}
// NOLINTEND(performance-unnecessary-value-param)

IterativeResult IterativeSolver::solve(const Tensor& b, const std::optional<Tensor>& guess) const {
  return solver_->solve(b, guess);
}

Tensor solve_iterative(const LinearOperator& a, const Tensor& b, const IterativeOptions& options) {
  require_square(kSolveCall, a.shape());
  require_right_side(kSolveCall, a.shape(), b);  // before the costly part
  return KrylovSolver(kSolveCall, checked(kSolveCall, a, options), nullptr, options)
      .converged_solution(b);
}

Tensor solve_iterative(const SparseTensor& a, const Tensor& b, const IterativeOptions& options) {
  require_square(kSolveCall, a.shape());
  require_right_side(kSolveCall, a.shape(), b);
  try {
    return solve_iterative(LinearOperator(a), b, options);
  } catch (const Error&) {
    require_entries_for_rank(kSolveCall, a);  // the likelier cause
    throw;
  }
}

}  // namespace sparsor
