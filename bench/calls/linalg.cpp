// The table's rows of linear algebra. Each family has a peer and a target of its own.
#include "rows.hpp"

namespace bench {
namespace {

/// Set-up included.
Tensor by_multigrid(const SparseTensor& s, const Tensor& b) {
  return solve_iterative(s, b, {Iteration::cg, Preconditioner::multigrid, 1e-8});
}
Tensor lowest(const SparseTensor& s, Index k) { return eigsh(s, k, {Which::smallest}).values; }
Tensor evolved(const SparseTensor& s, const Tensor& state, double time) {
  return expm_multiply(s, state, std::complex(0.0, -time));
}
Tensor by_lower(const AnyTensor auto& a, const Tensor& b) {
  return solve_triangular(a, b, Triangle::lower);
}

void add_factorisations(const std::string& order, const std::string& batch) {
  const std::string shape = "(" + batch + order + ", " + order + ")";
  CALL("x = definite" + shape, cholesky(x));
  CALL("x = definite" + shape, eigh(x).values);
  CALL("x = real" + shape, qr(x).q);
  CALL("x = real" + shape, svd(x).s);
  CALL("x = regular" + shape, inv(x));
  CALL("x = regular" + shape + " / (3 * " + order + ")", det(x));
  CALL("x = real" + shape, slogdet(x).log_abs);
  CALL("x = unit" + shape, expm(x));
  CALL("x = regular" + shape + "; y = real" + shape, by_lower(x, y));
}

}  // namespace

void add_linear_algebra() {
  family = "factorisations";
  add_factorisations("S // 2", "");
  add_factorisations("S // 16", "");
  CALL("x = complex(S // 4, S // 4); x = x + x.conj().T", eigh(x).values);
  CALL("x = complex(S // 4, S // 4)", svd(x).s);
  CALL("x = real(L // 300, 100)", qr(x).q);
  CALL("x = real(L // 300, 100)", svd(x).s);
  CALL("x = real(L // 300, 100); y = real(L // 300)", lstsq(x, y));
  CALL("s = lower_part(stencil(L)); x = real(s.shape[0])", by_lower(s, x));

  family = "small batches";
  add_factorisations("3", "L // 30, ");
  CALL("x = regular(L // 30, 3, 3); y = real(L // 30, 3, 1)", lstsq(x, y));

  family = "multigrid";
  CALL("s = poisson(1000, 1000); x = s @ real(10**6)", by_multigrid(s, x));
  CALL("s = poisson(100, 100, 100); x = s @ real(10**6)", by_multigrid(s, x));

  family = "spectra";
  CALL("s = spins(18)", lowest(s, 1));
  CALL("s = spins(16)", lowest(s, 6));
  CALL("s = poisson(S // 8, S // 7)", eigsh(s, 6).values);
  CALL("s = undirected(graph(L // 3))", eigsh(s, 10).values);
  CALL("s = power_law(L // 3)", svds(s, 20).s);
  CALL("s = scattered(L // 3)[:20000]", svds(s, 6).s);
  CALL("s = spins(18); x = complex(2**18)", evolved(s, x, 2));
  CALL("s = poisson(S // 3, S // 3); x = real(s.shape[0])", expm_multiply(s, x, -30));
  CALL("s = stencil(L // 2); x = real(s.shape[0])", expm_multiply(s, x, 2));
}

}  // namespace bench
