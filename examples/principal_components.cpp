// The principal components of a matrix of counts with a cell to a row and a gene to a column. The
// centred matrix would be dense, so it exists only as an operator.
#include "example.hpp"

using namespace sparsor;

namespace {

/// Drops rare genes, brings each cell to one total, and takes logarithms.
SparseTensor normalised(SparseTensor counts) {
  counts = compress(counts, count_nonzero(counts, 0) >= 3, 1);
  return log1p(1e4 * counts / sum(counts, 1, KeepDims::yes));
}

bool analyse(Arguments arguments) {
  const SparseTensor x = normalised(load_sparse(arguments[0]));
  const Tensor means = to_dense(mean(x, 0));
  const LinearOperator centred(
      x.shape(), x.dtype(), [&](const Tensor& v) { return matmul(x, v) - dot(means, v); },
      [&](const Tensor& u) { return matmul(u, x) - means * sum(u); });

  const auto [scores, sizes, loadings] = svds(centred, argument_or(arguments, 1, 50));
  const Tensor shares = square(sizes) / (x.shape()[0] * sum(variance(x, 0)));
  report("share of the variance in the first", max(shares));
  report("share in all", sum(shares));
  return allclose(mean(scores, 0), scalar(0.0), 0, 1e-10);
}

}  // namespace

int main(int argc, char** argv) {
  return run_example(argc, argv, "principal_components FILE [COMPONENTS]", 1, analyse);
}
