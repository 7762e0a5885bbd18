// Fills in a low-rank tensor from a tenth of its elements, by gradient descent on its factors. The
// model is only ever evaluated at the known elements.
#include <sparsor/sparsor.hpp>

#include "example.hpp"

using namespace sparsor;

namespace {

std::vector<Tensor> random_factors(const Shape& shape, std::uint64_t seed) {
  constexpr Index kTerms = 3;
  std::vector<Tensor> factors;
  for (const Index extent : shape) factors.push_back(random_uniform({extent, kTerms}, seed++));
  return factors;
}

bool complete(Arguments /*arguments*/) {
  const Shape shape{30, 40, 50};
  const Tensor truth = einsum("ir,jr,kr->ijk", random_factors(shape, 1));
  const SparseTensor known = random_sparse(shape, 6000, 7).with_values(ones({6000}));
  const SparseTensor observed = known * truth;

  const auto loss = [&](const std::vector<Tensor>& factors) {
    return sum(square(sparse_einsum("ijk,ir,jr,kr->ijk", known, factors) - observed));
  };
  std::vector<Tensor> factors = random_factors(shape, 11);
  std::vector<Tensor> velocity(factors.size(), zeros({}));
  for (int step = 0; step <= 600; ++step) {
    const auto [value, gradients] = value_and_grad(loss)(factors);
    for (std::size_t k = 0; k < factors.size(); ++k) {
      velocity[k] = (0.9 * velocity[k]) - (0.004 * gradients[k]);
      factors[k] += velocity[k];
    }
    if (step % 100 == 0) std::cout << "step " << step << ": loss " << value.item<double>() << '\n';
  }

  const auto error = (norm(einsum("ir,jr,kr->ijk", factors) - truth) / norm(truth)).item<double>();
  std::cout << "relative error over all elements: " << error << '\n';
  return error < 1e-3;
}

}  // namespace

int main(int argc, char** argv) {
  return run_example(argc, argv, "tensor_completion", 0, complete);
}
