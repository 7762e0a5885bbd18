// The CP decomposition of a real sparse tensor of any rank, by alternating least squares: x is
// approximated by a sum of outer products, with one factor matrix for each axis.
#include <cmath>

#include <sparsor/sparsor.hpp>

#include "example.hpp"

using namespace sparsor;

namespace {

/// "abc,bZ,cZ->aZ" for mode 0 of three.
std::string mttkrp_subscripts(int rank, int mode) {
  const std::string axes = std::string("abcdefghijklmnopqrstuvwxyzABCDEF").substr(0, rank);
  std::string subscripts = axes;
  for (int axis = 0; axis < rank; ++axis) {
    if (axis != mode) subscripts += {',', axes[axis], 'Z'};
  }
  return subscripts + "->" + axes[mode] + 'Z';
}

/// Solves for one factor with the others fixed, and returns the squared error that is left.
double update_factor(const SparseTensor& x, std::vector<Tensor>& factors, int mode) {
  const Index terms = factors[0].shape()[1];
  std::vector<Tensor> others = factors;
  others.erase(others.begin() + mode);
  Tensor gram = ones({terms, terms});
  for (const Tensor& factor : others) gram *= matmul(transpose(factor), factor);
  const Tensor target = einsum(mttkrp_subscripts(x.rank(), mode), x, others);
  const Tensor ridge = 1e-12 * max(gram) * eye(terms);
  const Tensor factor = transpose(solve(gram + ridge, transpose(target)));
  factors[mode] = factor;
  const Tensor model_squared = sum(gram * matmul(transpose(factor), factor));
  return (square(norm(x)) - 2 * sum(factor * target) + model_squared).item<double>();
}

bool decompose(std::span<char* const> arguments) {
  const SparseTensor x = load_sparse(arguments[0]);
  const Index terms = arguments.size() > 1 ? std::stoll(arguments[1]) : 8;
  std::vector<Tensor> factors;
  for (const Index extent : x.shape()) {
    factors.push_back(random_uniform({extent, terms}, factors.size()));
  }

  double fit = 0;
  for (int sweep = 1; sweep <= 20; ++sweep) {
    double squared_error = 0;
    for (int mode = 0; mode < x.rank(); ++mode) squared_error = update_factor(x, factors, mode);
    fit = 1 - (std::sqrt(std::max(squared_error, 0.0)) / norm(x).item<double>());
    std::cout << "sweep " << sweep << ": fit " << fit << '\n';
  }
  return fit > 0;
}

}  // namespace

int main(int argc, char** argv) {
  return run_example(argc, argv, "cp_decomposition FILE [TERMS]", 1, decompose);
}
