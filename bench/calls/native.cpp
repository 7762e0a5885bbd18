// Eigen's side of the tiny calls, with sizes known at run time; and a loop that only moves bytes.
#include <numeric>

#include <Eigen/Dense>

#include <sparsor/eigen.hpp>

#include "operands.hpp"

namespace bench {
namespace {

using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;

struct EigenOperands {
  explicit EigenOperands(const Operands& in)
      : a(matrix(in.x)), b(matrix(in.y)), x(a.reshaped()), y(b.reshaped()) {
    if (in.s.nnz() > 0) s = sparsor::to_eigen<Eigen::SparseMatrix<double, Eigen::RowMajor>>(in.s);
  }
  static Matrix matrix(const sparsor::Tensor& x) {
    return x.size() == 0 ? Matrix() : sparsor::to_eigen<Matrix>(reshape(x, {x.shape()[0], -1}));
  }

  Matrix a, b;
  Vector x, y;
  Eigen::SparseMatrix<double, Eigen::RowMajor> s;
};

sparsor::Tensor as_tensor(double number) { return sparsor::full({}, number); }
sparsor::Tensor as_tensor(const auto& matrix) { return sparsor::from_eigen(matrix); }

template <class Call>
void add(const std::string& expression, const Call& call) {
  add_row(expression, "Eigen", [call] {
    const auto run = [call, in = EigenOperands(Operands())] { return call(in); };
    return Timed{
        .call =
            [run] {
              const auto result = run();
              keep(&result);
            },
        .agrees =
            [run] { return allclose(as_tensor(run()), Operands::dense("result"), 1e-10, 1e-10); }};
  });
}

/// Reads as many bytes as the dense operands have, and writes as many as the result has.
Timed move_bytes() {
  const auto words = [](const char* name) {
    return exists(data_path(name)) ? file_size(data_path(name)) / sizeof(std::uint64_t) : 0;
  };
  using Words = std::vector<std::uint64_t>;
  return {[in = Words(words("x.npy") + words("y.npy") + words("z.npy") + words("w.npy"), 1),
           out = Words(words("result.npy"))]() mutable {
    const std::size_t pieces = 1 + (std::max(in.size(), out.size()) / 512);
#pragma omp parallel for
    for (std::size_t k = 0; k < pieces; ++k) {
      const auto at = [&](Words& all, std::size_t piece) {
        return all.data() + (all.size() * piece / pieces);
      };
      const std::uint64_t total = std::accumulate(at(in, k), at(in, k + 1), std::uint64_t{0});
      keep(&total);
      std::fill(at(out, k), at(out, k + 1), total);
    }
  }};
}

}  // namespace

void add_rows() {
  using In = const EigenOperands&;
  add_eigen_chains();
  add_graphblas_rows();
  add_row("bytes", "copy", move_bytes);
  add("x + y", [](In in) -> Vector { return in.x + in.y; });
  add("x * 2.5", [](In in) -> Vector { return in.x * 2.5; });
  add("exp(x)", [](In in) -> Vector { return in.x.array().exp(); });
  add("sum(x)", [](In in) { return in.x.sum(); });
  add("norm(x)", [](In in) { return in.x.norm(); });
  add("matmul(x, y)", [](In in) { return in.x.dot(in.y); });
  add("matmul(x, y) of matrices", [](In in) -> Matrix { return in.a * in.b; });
  add("einsum(\"ij,jk->ik\", x, y) of matrices", [](In in) -> Matrix { return in.a * in.b; });
  add("solve(x, y) of matrices", [](In in) -> Matrix { return in.a.partialPivLu().solve(in.b); });
  add("matmul(s, x)", [](In in) -> Vector { return in.s * in.x; });
}

}  // namespace bench
