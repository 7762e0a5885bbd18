// eigh and svd. A vector turns towards another by the inverse of the gap between their values. At a
// repeat that term is left out, which is right for any loss that reads the values alone.
#include "backend/factor.hpp"
#include "linalg/dense/matrices.hpp"
#include "linalg/linear_system.hpp"

namespace sparsor {

using namespace detail;

namespace {

void require_converged(std::string_view call, const Shape& shape, Index failed) {
  if (failed >= 0)
    fail<ConvergenceError>(call, "the iteration for ", matrix_named(shape, failed),
                           " did not converge");
}

/// For each matrix, the size below which rounding hides a value or a gap.
Tensor noise_in(const Tensor& values) {
  return for_each_matrix(max(abs(untraced(values)), -1) *
                         (8 * kEpsilon * std::sqrt(values.shape()[-1])));
}

Tensor skew(const Tensor& x) { return x - adjoint(x); }

Leaves eigh_rule(Cotangents g, const Leaves& pairs, const Leaves& /*inputs*/) {
  const Tensor& v = pairs[1];
  const Tensor across = expand_dims(pairs[0], -2);
  if (is_absent(g[1])) return {matmul(v * expand_dims(g[0], -2), adjoint(v))};
  const Tensor inverse_gaps = inverse_above(across - expand_dims(pairs[0], -1), noise_in(pairs[0]));
  const Tensor core =
      diagonal_matrices(g[0]) + (skew(matmul(adjoint(v), g[1])) * 0.5 * inverse_gaps);
  return {matmul(matmul(v, core), adjoint(v))};
}

Leaves svd_rule(Cotangents g, const Leaves& triples, const Leaves& /*inputs*/) {
  const Tensor& u = triples[0];
  const Tensor& vh = triples[2];
  if (is_absent(g[0]) && is_absent(g[2])) return {matmul(u * expand_dims(g[1], -2), vh)};
  const Tensor across = expand_dims(triples[1], -2);
  const Tensor down = expand_dims(triples[1], -1);
  const Tensor noise = noise_in(triples[1]);
  const Tensor within_u = matmul(adjoint(u), g[0]);
  const Tensor within_v = matmul(g[2], adjoint(vh));
  const Tensor left = skew(within_u);
  const Tensor right = -skew(within_v);
  const Tensor core = diagonal_matrices(g[1]) +
                      ((left + right) * 0.5 * inverse_above(across - down, noise)) +
                      ((left - right) * 0.5 * inverse_above(across + down, noise));
  Tensor front = matmul(u, core);
  if (u.shape()[-2] > u.shape()[-1])
    front += (g[0] - matmul(u, within_u)) * inverse_above(across, noise);
  Tensor gradient = matmul(front, vh);
  if (vh.shape()[-1] > vh.shape()[-2])
    gradient += matmul(u * inverse_above(across, noise), g[2] - matmul(within_v, vh));
  return {gradient};
}

}  // namespace

Eigenpairs eigh(const Tensor& a) {
  const Tensor working = checked_matrices("eigh", a, Needs::hermitian);
  Leaves pairs{allocate("eigh", Dims(a.shape().begin(), a.shape().end() - 1), DType::float64),
               allocate("eigh", a.shape(), working.dtype())};
  if (a.size() > 0) {
    require_converged("eigh", a.shape(), backend::eigh(raw(working), raw(pairs[0]), raw(pairs[1])));
    if (is_traced(a)) pairs = with_own_rule(std::move(pairs), {working}, eigh_rule);
  }
  return {in_precision_of(a.dtype(), std::move(pairs[0])),
          in_precision_of(a.dtype(), std::move(pairs[1]))};
}

Svd detail::singular_triples(std::string_view call, const Tensor& a) {
  const Shape batch = batch_axes(a.shape());
  const Index k = std::min(a.shape()[-2], a.shape()[-1]);
  Dims lengths = dims_of(batch);
  lengths.push_back(k);
  Leaves triples{allocate(call, batch_of(batch, a.shape()[-2], k), a.dtype()),
                 allocate(call, lengths, DType::float64),
                 allocate(call, batch_of(batch, k, a.shape()[-1]), a.dtype())};
  if (a.size() > 0) {
    require_converged(call, a.shape(),
                      backend::svd(raw(contiguous(untraced(a))), raw(triples[0]), raw(triples[1]),
                                   raw(triples[2])));
    if (is_traced(a)) triples = with_own_rule(std::move(triples), {a}, svd_rule);
  }
  return {std::move(triples[0]), std::move(triples[1]), std::move(triples[2])};
}

Svd svd(const Tensor& a) {
  auto [u, s, vh] = singular_triples("svd", checked_matrices("svd", a, Needs::any));
  return {in_precision_of(a.dtype(), std::move(u)), in_precision_of(a.dtype(), std::move(s)),
          in_precision_of(a.dtype(), std::move(vh))};
}

}  // namespace sparsor
