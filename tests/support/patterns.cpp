#include "patterns.hpp"

#include "core/meter.hpp"

namespace sparsor::test {
namespace {

SparseTensor symmetric(Rng& rng, const Tensor& edges, Index n) {
  const SparseTensor half(edges, ones({edges.shape()[0]}), {n, n});
  const SparseTensor both = half + transpose(half);
  // Built again, so that it has no plans yet.
  return {both.indices(), small_numbers(rng, {both.nnz()}), both.shape()};
}

Tensor edges_from(Index vertex, const Tensor& others) {
  return stack({full(others.shape(), vertex, DType::int64), others}, 1);
}

}  // namespace

Tensor small_numbers(Rng& rng, const Shape& shape) {
  return 1 + floor(3 * random_uniform(shape, rng()));
}

SparseTensor scattered_numbers(Rng& rng, const Shape& shape, Index entries) {
  double size = 1;
  for (const Index extent : shape) size *= static_cast<double>(extent);
  const auto count = static_cast<Index>(std::min(size, static_cast<double>(entries)));
  return random_sparse(shape, count, rng()).with_values(small_numbers(rng, {count}));
}

SparseTensor arrow(Rng& rng, Index n) {
  return symmetric(rng,
                   concatenate({edges_from(0, arange(n)), stack({arange(n), arange(n)}, 1)}, 0), n);
}

SparseTensor with_hub(Rng& rng, Index n) {
  const Tensor light = random_sparse({n, n}, 2 * n, rng()).indices();
  return symmetric(rng, concatenate({light, edges_from(n / 3, 2 * arange(n / 2))}, 0), n);
}

SparseTensor poisson(const Shape& grid) {
  SparseTensor all = sparse_zeros({1, 1});
  for (const Index side : grid) {
    const SparseTensor line = sparse_diags(Tensor{-1.0, 2.0, -1.0}, {-1, 0, 1}, {side, side});
    all = kron(all, sparse_eye(side)) + kron(sparse_eye(all.shape()[0]), line);
  }
  return all;
}

SparseTensor spread_out(const SparseTensor& x) {
  return {x.indices() * 1000003, x.values(), std::vector<Index>(x.rank(), kHuge)};
}

Cost cost_of(const std::function<void()>& f) {
  const detail::Meter meter;
  f();
  return {meter.bytes(), meter.steps()};
}

Check costs_at_most(double multiple, Cost model, Cost got) {
  const auto fits = [=](Index bound, Index x) { return double(x) <= multiple * double(bound); };
  if (fits(model.bytes, got.bytes) && fits(model.steps, got.steps)) return true;
  return failure(got.bytes, " bytes and ", got.steps, " steps, against ", model.bytes, " and ",
                 model.steps);
}

}  // namespace sparsor::test
