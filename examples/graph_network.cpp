// Trains a two-layer graph convolutional network with Adam, to tell which of 8 equal ranges of
// numbers each node of an undirected graph is in. The features are noise with a hint of that.
#include <cmath>

#include "example.hpp"

using namespace sparsor;

namespace {

constexpr Index kFeatures = 64;
constexpr Index kHidden = 64;
constexpr Index kClasses = 8;

struct Weights {
  auto tensors() { return std::tie(first, second); }

  Tensor first, second;
};

Tensor noise(Index rows, Index columns) {
  return astype(scrambled_numbers(rows, columns) - 0.5, DType::float32);
}

bool train(Arguments arguments) {
  SparseTensor links = astype(load_sparse(arguments[0]), DType::float32);
  const Index nodes = links.shape()[0];
  links += sparse_eye(nodes, DType::float32);
  const Tensor scales = rsqrt(to_dense(sum(links, 1)));
  const SparseTensor mixing = links * scales * expand_dims(scales, 1);
  const Tensor labels = expand_dims(floor_div(arange(nodes) * kClasses, nodes), 1);
  const Tensor features = noise(nodes, kFeatures) + equal(labels, arange(kFeatures));

  const auto loss = [&](const Weights& w) {
    const Tensor hidden = relu(matmul(mixing, matmul(features, w.first)));
    const Tensor scores = matmul(mixing, matmul(hidden, w.second));
    return -mean(take_along_axis(log_softmax(scores, 1), labels, 1));
  };
  Weights weights{noise(kFeatures, kHidden) / 4, noise(kHidden, kClasses) / 4};
  Weights speed = map_tensors(zeros_like<Tensor>, weights);
  Weights spread = speed;
  Tensor value;
  for (Index step = 1; step <= argument_or(arguments, 1, 30); ++step) {
    Weights slope;
    std::tie(value, slope) = value_and_grad(loss)(weights);
    speed = map_tensors([](const Tensor& m, const Tensor& g) { return 0.9 * m + 0.1 * g; }, speed,
                        slope);
    spread = map_tensors([](const Tensor& v, const Tensor& g) { return 0.999 * v + 0.001 * g * g; },
                         spread, slope);
    const auto descend = [&](const Tensor& w, const Tensor& m, const Tensor& v) {
      return w -
             0.01 * m / (1 - std::pow(0.9, step)) / (sqrt(v / (1 - std::pow(0.999, step))) + 1e-8);
    };
    weights = map_tensors(descend, weights, speed, spread);
  }
  report("loss", value);
  return value.item<double>() < std::log(kClasses) / 2;
}

}  // namespace

int main(int argc, char** argv) {
  return run_example(argc, argv, "graph_network FILE [STEPS]", 1, train);
}
