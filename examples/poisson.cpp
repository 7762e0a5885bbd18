// Assembles Poisson's equation on a cube from a list of links, and solves it by multigrid.
#include "example.hpp"

using namespace sparsor;

namespace {

SparseTensor laplacian(Index side) {
  const Index count = side * side * side;
  const Tensor nodes = reshape(arange(count), {side, side, side});
  std::vector<Tensor> links;
  for (int axis = 0; axis < 3; ++axis) {
    const Tensor ends = stack({slice(nodes, axis, {0, -1}), slice(nodes, axis, {1})}, -1);
    links.push_back(reshape(ends, {-1, 2}));
  }
  const Tensor pairs = concatenate(links, 0);
  const SparseTensor upper(pairs, ones(pairs.shape()[0]), {count, count});
  return 6 * sparse_eye(count) - upper - transpose(upper);
}

bool solve_cube(Arguments arguments) {
  const Index side = argument_or(arguments, 0, 100);
  const double spacing = 1.0 / static_cast<double>(side + 1);
  // Differences are exact for this product of parabolas.
  const Tensor t = arange(1, side + 1) * spacing;
  const Tensor z = t * (1 - t);
  const Tensor y = expand_dims(z, 1);
  const Tensor x = expand_dims(y, 2);
  const Tensor source = reshape(2 * spacing * spacing * (x * y + y * z + z * x), {-1});

  const Tensor u =
      solve_iterative(laplacian(side), source, {Iteration::cg, Preconditioner::multigrid, 1e-8});
  report("peak", max(u));
  return allclose(u, reshape(x * y * z, {-1}), 0, 1e-8);
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, "poisson [SIDE]", 0, solve_cube); }
