// Reaches each library that Sparsor links: TBB, Highway, BLAS, libzip, zlib and SuiteSparse. It
// also runs Eigen's solvers itself, under its own flags.
#include <Eigen/IterativeLinearSolvers>

#include <sparsor/eigen.hpp>
#include <sparsor/sparsor.hpp>
#ifdef WITH_SOLVE
#include <sparsor/solve.hpp>
#endif

using namespace sparsor;

namespace {

using Matrix = Eigen::SparseMatrix<double, Eigen::RowMajor, Index>;

template <class Solver>
Tensor solve_with_eigen(const SparseTensor& a, const Tensor& b) {
  const Matrix matrix = as_eigen<double, Index>(a);
  return from_eigen(Solver(matrix).solve(to_eigen<Eigen::VectorXd>(b)).eval());
}

}  // namespace

int main() {
  save("consumer.npz", 4 * sparse_eye(300));
  const SparseTensor a = sqrt(load_sparse("consumer.npz"));
  const Tensor x = 1 + random_uniform({300}, 1);
  const Tensor b = matmul(to_dense(a), x);
  using Lu = Eigen::IncompleteLUT<double, Index>;
  using Cholesky = Eigen::IncompleteCholesky<double, Eigen::Lower, Eigen::AMDOrdering<Index>>;
  std::vector answers{
      solve(to_dense(a), b), solve_with_eigen<Eigen::BiCGSTAB<Matrix>>(a, b),
      solve_with_eigen<Eigen::BiCGSTAB<Matrix, Lu>>(a, b),
      solve_with_eigen<Eigen::ConjugateGradient<Matrix, Eigen::Lower, Cholesky>>(a, b),
      x * 0x1p-1050 * 0x1p525 * 0x1p525};  // through subnormals, which -ffast-math would flush
#ifdef WITH_SOLVE
  answers.push_back(solve(a, b));
#endif
  for (const Iteration method : {Iteration::cg, Iteration::bicgstab}) {
    for (const auto preconditioner : {Preconditioner::diagonal, Preconditioner::incomplete}) {
      answers.push_back(solve_iterative(a, b, {method, preconditioner}));
    }
  }
  return allclose(stack(answers, 0), x) ? 0 : 1;
}
