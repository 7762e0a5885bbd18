// The ground state of Heisenberg's spin chain, the slope of its energy by the anisotropy, and the
// decay of a state of alternating spins.
#include "example.hpp"

using namespace sparsor;

namespace {

/// The sum over the bonds of an operator on two neighbouring spins.
SparseTensor over_bonds(const Tensor& pair, Index sites) {
  SparseTensor total = to_sparse(pair);
  for (Index site = 2; site < sites; ++site)
    total = kron(total, sparse_eye(2)) + kron(sparse_eye(Index{1} << (site - 1)), to_sparse(pair));
  return total;
}

bool simulate(Arguments arguments) {
  const Index sites = argument_or(arguments, 0, 18);
  const Tensor raise{{0.0, 1.0}, {0.0, 0.0}};
  const Tensor spin{{0.5, 0.0}, {0.0, -0.5}};
  const Tensor hop = kron(raise, transpose(raise));
  const SparseTensor exchange = over_bonds((hop + transpose(hop)) / 2, sites);
  const SparseTensor alignment = over_bonds(kron(spin, spin), sites);

  const auto ground_energy = [&](const Tensor& anisotropy) {
    return sum(eigsh(exchange + alignment * anisotropy, 1, {.which = Which::smallest}).values);
  };
  const auto [energy, slope] = value_and_grad(ground_energy)(1.0);
  report("energy", energy);
  report("slope", slope);

  const SparseTensor hamiltonian = exchange + alignment;
  const Index states = hamiltonian.shape()[0];
  Tensor state = put(zeros(states), {states / 3}, 0, 1);  // 0101... in binary
  for (int step = 0; step < 5; ++step)
    state = expm_multiply(hamiltonian, state, std::complex(0.0, -1.0));
  report("alignment at time 5", real(vdot(state, matmul(alignment, state))));

  // By symmetry each of the three directions holds a third of the energy.
  return allclose(3 * slope, energy, 1e-8) && allclose(norm(state), scalar(1.0), 1e-12);
}

}  // namespace

int main(int argc, char** argv) {
  return run_example(argc, argv, "spin_chain [SITES]", 0, simulate);
}
