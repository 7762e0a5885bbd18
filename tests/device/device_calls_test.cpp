// Each call on a device either gives what it gives on the host, with the same gradient, or is
// refused by its own name.
#include "support/reduction_table.hpp"

namespace sparsor::test {
namespace {

struct Operands {
  /// Square, and a vector as long as their side.
  Tensor x, y, v;
  /// Matrices on two patterns, one with a fill, and three axes.
  SparseTensor s, t, filled, cube;
  auto tensors() { return std::tie(x, y, v, s, t, filled, cube); }

  Tensor ids;
  Index n;
};

Operands operands_on(Device device, Index n, DType dtype) {
  Rng rng(n);
  const auto dense = [&](const Shape& shape) {
    return to_device(random_values(rng, shape, dtype), device);
  };
  // The first row and column are full, so that some runs are far longer than others.
  const auto sparse = [&](const Shape& shape, int seed) {
    const SparseTensor some = random_sparse(shape, 4 * n, seed);
    const SparseTensor all = put(put(some, {0}, 0, 1), {0}, 1, 1);
    return all.with_values(dense({all.nnz()}));
  };
  return {dense({n, n}),
          dense({n, n}),
          dense({n}),
          sparse({n, n}, 1),
          sparse({n, n}, 2),
          sparse({n, n}, 3) + true,
          sparse({n, 5, n}, 4),
          to_device(random_integers({n}, 0, n / 2, 5), device),
          n};
}

Tensor dense(const Tensor& x) { return x; }
Tensor dense(const SparseTensor& x) { return to_dense(x); }

struct Call {
  std::string name;
  std::function<Tensor(const Operands&)> run;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an expression
#define CALL(...)                                                                 \
  Call {                                                                          \
    #__VA_ARGS__, [=](const Operands& given) {                                    \
      [[maybe_unused]] const auto& [x, y, v, s, t, filled, cube, ids, n] = given; \
      return dense(__VA_ARGS__);                                                  \
    }                                                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)

std::vector<Call> calls_for_any_dtype() {
  return {
      CALL(zeros_like(x) + ones_like(y) * v),
      CALL(take(x, ids, 0) + take(transpose(y), ids, 1)),
      CALL(take(flip(x, 0), {1, 1, -1}, 0)),
      CALL(take_along_axis(x, broadcast_to(ids, {2, n}), 0)),
      CALL(compress(x, ids > 2, 1)),
      CALL(put(x, ids, 1, y)),
      CALL(put(v, {0, 2}, 0, true)),
      CALL(with_slice(x, {{1, 3}, {.step = -1}}, v)),
      CALL(scatter_add(x, ids, 0, y)),
      CALL(scatter_add(x, {1}, 1, true)),
      CALL(segment_sum(x, ids, n)),
      CALL(segment_sum(v, 0 * ids, 2)),
      CALL(pad(roll(x, 1, 2), 0, 1, 2, true)),
      CALL(triu(x, 1) + tril(y) + matrix_diagonal(y)),
      CALL(stack({x, transpose(y)}, 1)),
      CALL(kron(slice(x, {{0, 2}, {0, 3}}), y)),
      CALL(einsum("ij,jk,k->i", x, y, v) + dot(x, y) + vdot(v, v)),
      CALL(einsum("ij,ij->", broadcast_to(v, {n, n}), broadcast_to(v, {n, n}))),
      CALL(matmul(slice(x, 1, {0, 0}), slice(y, 0, {0, 0}))),
      CALL(nonzero(ids)),
      CALL(SparseTensor(stack({ids, flip(ids, 0) > 1}, 1), v, {n, 2})),
      CALL(from_csr(to_csr(s), s.shape())),
      CALL(sparse_diag(v) + sparse_diags({v, scalar(1, v.dtype())}, {1, -1}, {n, n})),
      CALL(sparse_block({{s, std::nullopt}, {t, filled}})),
      CALL(sparse_block_diag(expand_dims(x, 1))),
      CALL(sparse_block_diag({s, t})),
      CALL(to_sparse(x * (ids > 1))),
      CALL(prune(s * (ids > 1))),
      CALL(zeros_like(s) + t),
      CALL(s + t + filled),
      CALL(s * t + s * filled + s * v),
      CALL(s + x),
      CALL([](Tensor total, const SparseTensor& part) { return total += part; }(copy(x), s)),
      CALL(s + select(t, 0, 0)),
      CALL(where(not_equal(s, false), t, filled)),
      CALL(where(not_equal(s, false), true, false)),
      CALL(where(not_equal(x, false), t, false)),
      CALL(transpose(cube, {2, 0, 1})),
      CALL(take(s, ids, 0) + take(t, ids, 1)),
      CALL(slice(s, {{1, 4}, {.step = -2}})),
      CALL(concatenate({s, filled}, 1)),
      CALL(pad(roll(s, 0, 3), 1, 1, 2, true)),
      CALL(put(s, {1, 2}, 0, v) + with_slice(t, {{0, 2}}, true) + put(s, {0}, 1, false)),
      CALL(triu(s) + tril(filled)),
      CALL(diagonal(s) + trace(t)),
      CALL(kron(s, slice(t, {{0, 2}, {0, 2}}))),
      CALL(locate(s, stack({ids, ids}, 1))),
      CALL(matmul(s, v) + matmul(v, t)),
      CALL(matmul(s, x) + matmul(y, t) + matmul(t, transpose(y))),
      CALL(dot(s, x) + dot(s, t)),
      CALL(einsum("ij,ij->i", s, t)),
      CALL(einsum("ij,jk,kl->il", s, t, concatenate({x, y}, 1))),
      CALL(matmul(select(s, 0, 0), t)),
      CALL(sparse_einsum("ij,ik,jk->ij", s, x, y)),
      CALL(einsum("ijk,jr,kr->ir", cube, slice(x, 0, {0, 5}), y)),
      CALL(einsum("ijk,ir,jr->kr", cube, x, slice(y, 0, {0, 5}))),
      CALL(einsum("ijk,kr->ir", cube, x)),
      CALL(einsum("ijk->j", cube)),
      CALL(sparse_einsum("ijk,kr->ijr", cube, slice(x, 1, {0, 2}))),
  };
}

std::vector<Call> calls_for_floats(bool is_real) {
  std::vector<Call> calls{
      CALL(tanh(s) / (abs(v) + 1) + exp(t / 2)),
      CALL(cross(slice(x, 1, {0, 3}), slice(v, 0, {0, 3}))),
      CALL(logcumsumexp(real(x), 1, {.exclusive = true})),
      CALL(matmul(real(s), make_complex(real(x), real(y)))),
      CALL(segment_prod(x / 2, ids, n)),
      CALL(cumprod(1 + (x / 8), 0, {.reverse = true})),
      CALL(cumprod(sign(real(reshape(x, {-1}))), 0)),
      CALL(checkpoint([](const Tensor& a) { return sin(roll(a * a, 0, 1)); })(x)),
      CALL(jvp([](const Tensor& a) { return tanh(sum(a, 0) / 64); }, x, y).second),
      CALL(jacobian([](const Tensor& a) { return cumsum(a * a, 0); }, real(v))),
  };
  for (const ReductionRow& row : reduction_rows()) {
    if (!is_real && !row.takes_complex) continue;
    for (const int axis : {0, 1}) {
      calls.push_back(CALL(row.sparse(tanh(s / 2), axis, KeepDims::no) +
                           row.sparse(filled / 3, axis, KeepDims::no)));
      calls.back().name = printed(row.name) + " of sparse axis " + printed(axis);
    }
  }
  if (!is_real) return calls;
  for (const Call& call :
       {CALL(stored_softmax(s, 0) + stored_softmax(t, 1)), CALL(softmax(x, 0) + log_softmax(y, 1)),
        CALL(segment_max(x, ids, n / 2) > 0), CALL(argmax(x, 0) + argmin(y, 1)),
        CALL(argmax(x) + argmin(s)), CALL(clip(s, 0, 1)),
        CALL(argmax(s, 0) + argmin(abs(t), 1) + argmax(-abs(filled), 1))}) {
    calls.push_back(call);
  }
  return calls;
}

void check_against_host(const Call& call, const Operands& host, const Operands& device) {
  const DType dtype = host.x.dtype();
  BOOST_TEST_INFO_SCOPE(call.name << " in " << dtype << " at " << host.n);
  const auto agrees = [&](const Tensor& got, const Tensor& want) {
    if (got.device() != Device::cuda) return failure("the result is on the host");
    // The two add in different orders, so rounding grows as the root of the terms.
    return near(got, want, 4 * std::sqrt(host.n + 16) * epsilon_of(want.dtype()), largest(want));
  };
  Tensor got;
  BOOST_CHECK_NO_THROW(got = call.run(device));
  const Tensor want = call.run(host);
  BOOST_TEST(agrees(got, want));
  if (is_whole(want.dtype()) || format_of(dtype).digits < 53 || is_whole(dtype) ||
      got.device() != Device::cuda)
    return;
  const auto slopes = [&](const Operands& at) {
    const Tensor weights = to_device(random_normal(want.shape(), 1, want.dtype()), at.x.device());
    std::vector<Tensor> all;
    Operands found = grad([&](const Operands& a) { return real(sum(call.run(a) * weights)); })(at);
    for (const Tensor& part : {found.x, found.y, found.v, found.s.values(), found.t.values(),
                               found.filled.values(), found.cube.values()})
      all.push_back(reshape(part, {-1}));
    return concatenate(all, 0);
  };
  BOOST_TEST(agrees(slopes(device), slopes(host)));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(device_calls_suite, *device_only())

BOOST_AUTO_TEST_CASE(calls_agree_with_the_host) {
  for (const DType dtype : kAllDTypes) {
    for (const Index n : {6, 43}) {
      const Operands host = operands_on(Device::cpu, n, dtype);
      const Operands device = operands_on(Device::cuda, n, dtype);
      for (const Call& call : calls_for_any_dtype()) check_against_host(call, host, device);
      if (is_whole(dtype)) continue;
      for (const Call& call : calls_for_floats(!is_complex(dtype)))
        check_against_host(call, host, device);
    }
  }
}

BOOST_AUTO_TEST_CASE(the_rest_are_refused_by_name) {
  const Operands device = operands_on(Device::cuda, 6, DType::float64);
  const auto same_vector = [](const Tensor& a) { return a; };
  for (const Call& call :
       {CALL(sort(x)),
        CALL(argsort(x)),
        CALL(median(x)),
        CALL(top_k(x, 1).values),
        CALL(stored_top_k(s, 1)),
        CALL(unique(x).values),
        CALL(searchsorted(v, x)),
        CALL(index_of(v, x, -1)),
        CALL(map(x, [](double a) { return a; })),
        CALL(matmul(s, t)),
        CALL(einsum("ij,jk->ik", s, t)),
        CALL(einsum("ij,jk,ki->", s, s, s)),
        CALL(sparse_jacobian(same_vector, v, s)),
        CALL(solve(x, v)),
        CALL(lstsq(x, v)),
        CALL(inv(x)),
        CALL(det(x)),
        CALL(slogdet(x).sign),
        CALL(cholesky(x)),
        CALL(qr(x).q),
        CALL(svd(x).s),
        CALL(eigh(x).values),
        CALL(expm(x)),
        CALL(solve_triangular(x, v, Triangle::lower)),
        CALL(solve_triangular(s, v, Triangle::lower)),
        CALL(eigsh(s, 1).values),
        CALL(svds(s, 1).s),
        CALL(expm_multiply(s, v, 1.0)),
        CALL(solve_iterative(s, v, {.preconditioner = Preconditioner::incomplete}))}) {
    const std::string name = call.name.substr(0, call.name.find('(')) + ": ";
    BOOST_TEST(throws<DeviceError>([&] { call.run(device); }, {name, "cuda", "to_device"}),
               call.name);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
