// Two low-rank models of a real sparse tensor with three axes, by alternating least squares. CP is
// a sum of outer products, and Tucker a small dense core with an orthonormal basis for each axis.
#include "example.hpp"

using namespace sparsor;

namespace {

std::vector<Tensor> starting_factors(const Shape& shape, Index terms) {
  std::vector<Tensor> factors;
  for (const Index extent : shape) factors.push_back(scrambled_numbers(extent, terms));
  return factors;
}

/// Both models give the squared norm of the part of x that they explain.
Tensor explained_by_cp(const SparseTensor& x, Index terms, Index sweeps) {
  constexpr std::array kProducts{"ijk,jr,kr->ir", "ijk,kr,ir->jr", "ijk,ir,jr->kr"};
  std::vector<Tensor> factors = starting_factors(x.shape(), terms);
  Tensor target;
  for (int step = 0; step < 3 * sweeps; ++step) {
    const Tensor& b = factors[(step + 1) % 3];
    const Tensor& c = factors[(step + 2) % 3];
    const Tensor gram = matmul(transpose(b), b) * matmul(transpose(c), c);
    target = einsum(kProducts[step % 3], x, b, c);
    factors[step % 3] = matmul(target, inv(gram + 1e-12 * max(gram) * eye(terms)));
  }
  return dot(factors[2], target);
}

Tensor explained_by_tucker(const SparseTensor& x, Index terms, Index sweeps) {
  constexpr std::array kProducts{"ijk,jr,ks->irs", "ijk,kr,is->jrs", "ijk,ir,js->krs"};
  std::vector<Tensor> bases = starting_factors(x.shape(), terms);
  for (Tensor& basis : bases) basis = qr(basis).q;
  Tensor squares;
  for (int step = 0; step < 3 * sweeps; ++step) {
    const Tensor projected =
        einsum(kProducts[step % 3], x, bases[(step + 1) % 3], bases[(step + 2) % 3]);
    const Tensor unfolded = reshape(projected, {-1, terms * terms});
    const auto [values, vectors] = eigh(matmul(transpose(unfolded), unfolded));
    squares = slice(values, 0, {-terms});
    bases[step % 3] = matmul(unfolded, slice(vectors, 1, {-terms}) / sqrt(squares));
  }
  return sum(squares);
}

bool decompose(Arguments arguments) {
  const SparseTensor x = load_sparse(arguments[0]);
  const Index terms = argument_or(arguments, 1, 8);
  const Index sweeps = argument_or(arguments, 2, 5);
  const Tensor whole = square(norm(x));
  const Tensor shares =
      stack({explained_by_cp(x, terms, sweeps), explained_by_tucker(x, terms, sweeps)}, 0) / whole;
  report("share that CP explains", select(shares, 0, 0));
  report("share that Tucker explains", select(shares, 0, 1));
  return all((shares > 0) & (shares < 1 + 1e-9)).item<bool>();
}

}  // namespace

int main(int argc, char** argv) {
  return run_example(argc, argv, "cp_and_tucker FILE [TERMS [SWEEPS]]", 1, decompose);
}
