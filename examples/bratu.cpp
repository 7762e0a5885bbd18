// Newton's method on Bratu's equation, -laplacian(u) = 6 exp(u) on the unit square. Only the
// residual is written down: its sparse Jacobian is found by differentiation.
#include "example.hpp"

using namespace sparsor;

namespace {

bool find_root(Arguments arguments) {
  const Index side = argument_or(arguments, 0, 500);
  const double heat = 6.0 / static_cast<double>((side + 1) * (side + 1));
  const SparseTensor line = sparse_diags(Tensor{-1.0, 2.0, -1.0}, {-1, 0, 1}, {side, side});
  const SparseTensor laplacian = kron(line, sparse_eye(side)) + kron(sparse_eye(side), line);
  const auto residual = [&](const Tensor& u) { return matmul(laplacian, u) - heat * exp(u); };

  Tensor u = zeros(side * side);
  for (int step = 0; step < 20; ++step) {
    const SparseTensor slopes = sparse_jacobian(residual, u, laplacian);
    const Tensor change =
        solve_iterative(slopes, residual(u), {Iteration::cg, Preconditioner::multigrid, 1e-6});
    u -= change;
    if (max(abs(change)) < 1e-6) {
      report("peak", max(u));
      return true;
    }
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, "bratu [SIDE]", 0, find_root); }
