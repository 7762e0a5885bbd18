// The QR factorisation, and least squares on it.
#include "backend/factor.hpp"
#include "dense/views.hpp"
#include "linalg/dense/matrices.hpp"
#include "linalg/linear_system.hpp"
#include "linalg/scaling.hpp"

namespace sparsor {

using namespace detail;

namespace {

Tensor r_for(const Tensor& a) {
  const Shape& shape = a.shape();
  return allocate("qr", with_extent(shape, a.rank() - 2, std::min(shape[-2], shape[-1])),
                  a.dtype());
}

/// For a that is not wide: (dq + q H) r^-H, where H is the Hermitian matrix with the upper triangle
/// of dr r^H - q^H dq.
Leaves qr_rule(Cotangents g, const Leaves& factors, const Leaves& /*inputs*/) {
  const Tensor& q = factors[0];
  const Tensor& r = factors[1];
  const Tensor core = matmul(g[1], adjoint(r)) - matmul(adjoint(q), g[0]);
  const Tensor total = g[0] + matmul(q, hermitian_part(triu(core) + triu(core, 1)));
  return {adjoint(substituted(r, adjoint(total), Triangle::upper))};
}

Qr factored(const Tensor& a) {
  const Index k = std::min(a.shape()[-2], a.shape()[-1]);
  if (is_traced(a) && k < a.shape()[-1]) {
    const auto [q, r] = factored(slice(a, -1, {0, k}));
    return {q, concatenate({r, matmul(adjoint(q), slice(a, -1, {k}))}, -1)};
  }
  Leaves factors{allocate("qr", with_extent(a.shape(), a.rank() - 1, k), a.dtype()), r_for(a)};
  const Strided q = raw(factors[0]);
  if (a.size() > 0) backend::qr(raw(contiguous(untraced(a))), &q, raw(factors[1]));
  if (is_traced(a)) factors = with_own_rule(std::move(factors), {a}, qr_rule);
  return {std::move(factors[0]), std::move(factors[1])};
}

/// r, and q^H b. Special case: factoring b along with a halves the arithmetic, since q is never
/// formed.
std::pair<Tensor, Tensor> triangular_system(const Tensor& a, const Tensor& b) {
  const Index n = a.shape()[-1];
  if (is_traced(a) || is_traced(b) || b.shape()[-1] > n ||
      batch_axes(a.shape()) != batch_axes(b.shape())) {
    const auto [q, r] = factored(a);
    return {r, matmul(adjoint(q), b)};
  }
  const Tensor both = concatenate({a, b}, -1);
  const Tensor r = r_for(both);
  backend::qr(raw(both), nullptr, raw(r));
  const Tensor top = slice(r, -2, {0, n});
  return {slice(top, -1, {0, n}), slice(top, -1, {n})};
}

void require_full_rank(const Shape& shape, const Tensor& r) {
  const Tensor identity = broadcasted(eye(r.shape()[-1], r.dtype()), r.shape());
  const Tensor condition =
      one_norms(r) * one_norms(substituted(untraced(r), identity, Triangle::upper));
  const Tensor is_full = flattened(condition * rank_threshold(std::max(shape[-2], shape[-1])) <= 1);
  if (!all(is_full).item<bool>()) {
    fail<SingularError>("lstsq", matrix_named(shape, argmin(is_full, 0).item<Index>()),
                        " is below full rank, to working precision");
  }
}

Tensor substituted_each(const Tensor& r, const Tensor& b, Triangle triangle) {
  return substituted(broadcasted(r, with_extent(b.shape(), b.rank() - 1, r.shape()[-1])), b,
                     triangle);
}

}  // namespace

Qr qr(const Tensor& a) {
  auto [q, r] = factored(checked_matrices("qr", a, Needs::any));
  return {in_precision_of(a.dtype(), std::move(q)), in_precision_of(a.dtype(), std::move(r))};
}

// Only a tall matrix's columns may be scaled: scaling its rows would weigh the residuals anew.
Tensor lstsq(const Tensor& a, const Tensor& b) {
  const Systems systems("lstsq", a, b, Needs::any);
  require_finite("lstsq", "matrix", a);
  require_finite("lstsq", "right-hand side", b);
  if (a.size() == 0 || b.size() == 0) return systems.result(matmul(adjoint(systems.a), systems.b));
  const bool is_wide = a.shape()[-2] < a.shape()[-1];
  const Tensor tall = is_wide ? adjoint(systems.a) : systems.a;
  const Tensor scales = scale_columns(untraced(tall)).columns;
  const Tensor scaled = tall * expand_dims(scales, -2);
  if (is_wide) {
    const auto [q, r] = factored(scaled);
    require_full_rank(a.shape(), r);
    return systems.result(matmul(
        q, substituted_each(adjoint(r), systems.b * expand_dims(scales, -1), Triangle::lower)));
  }
  const auto [r, projected] = triangular_system(scaled, systems.b);
  require_full_rank(a.shape(), r);
  return systems.result(substituted_each(r, projected, Triangle::upper) * expand_dims(scales, -1));
}

}  // namespace sparsor
