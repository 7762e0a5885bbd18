#include "linalg/scaling.hpp"

#include <algorithm>
#include <cmath>

#include <sparsor/binary.hpp>
#include <sparsor/contractions.hpp>
#include <sparsor/factories.hpp>
#include <sparsor/reductions.hpp>
#include <sparsor/structure.hpp>
#include <sparsor/unary.hpp>

namespace sparsor::detail {
namespace {

Tensor scales_for(const Tensor& magnitudes) { return map<double>(magnitudes, scale_for); }
Tensor scales_for(const SparseTensor& magnitudes) { return scales_for(to_dense(magnitudes)); }

/// The r and c that minimise the sum over entries of (logs + r[row] + c[column])^2, joined, by
/// conjugate gradients. This is Curtis and Reid's scaling.
Tensor centre_logarithms(const SparseTensor& logs) {
  constexpr int kMostSteps = 2000;
  const Index n = logs.shape()[0];
  const SparseTensor present = logs.with_values(ones({logs.nnz()}));
  const auto by_line = [](const SparseTensor& x) {
    return concatenate({to_dense(sum(x, 1)), to_dense(sum(x, 0))}, 0);
  };
  const Tensor counts = maximum(by_line(present), 1);
  Tensor shifts = zeros({2 * n});
  Tensor residual = -by_line(logs);
  Tensor direction = zeros({2 * n});
  double previous = 1;
  for (int step = 0; step < kMostSteps; ++step) {
    const auto size = sum(square(residual) / counts).item<double>();
    if (size < 1e-6) break;
    direction = (residual / counts) + (direction * (size / std::exchange(previous, size)));
    const Tensor across = concatenate(
        {matmul(present, slice(direction, 0, {n})), matmul(slice(direction, 0, {0, n}), present)},
        0);
    const Tensor change = (counts * direction) + across;
    const Tensor length = size / sum(direction * change);
    shifts += length * direction;
    residual -= length * change;
  }
  return shifts;
}

}  // namespace

double scale_for(double magnitude) {
  return magnitude > 0 ? std::ldexp(1.0, std::min(-std::ilogb(magnitude), 1023)) : 1;
}

template <AnyTensor T>
T scaled(const T& a, const Scaling& scaling) {
  return a * expand_dims(scaling.rows, -1) * expand_dims(scaling.columns, -2);
}

Scaling scale_columns(const SparseTensor& a) { return {ones({1}), scales_for(max(abs(a), 0))}; }
Scaling scale_columns(const Tensor& a) { return {ones({1}), scales_for(max(abs(a), -2))}; }

template <AnyTensor T>
Scaling scale_by_largest(const T& a) {
  T magnitudes = abs(a);
  const Tensor rows = scales_for(max(magnitudes, -1));
  return {rows, scales_for(max(std::move(magnitudes) * expand_dims(rows, -1), -2))};
}

Scaling scale_by_logarithms(const SparseTensor& a) {
  const SparseTensor nonzeros = prune(abs(a));
  const Tensor shifts = centre_logarithms(nonzeros.with_values(log(nonzeros.values())));
  const Tensor scales = scales_for(exp(clip(-shifts, -700, 700)));
  const Index n = a.shape()[0];
  const Scaling centred{slice(scales, 0, {0, n}), slice(scales, 0, {n})};
  const Scaling rest = scale_by_largest(scaled(a, centred));
  return {centred.rows * rest.rows, centred.columns * rest.columns};
}

Scaling scale_by_diagonal(const SparseTensor& a) {
  const Tensor scales = scales_for(sqrt(abs(diagonal(a))));
  return {scales, scales};
}

template Tensor scaled(const Tensor&, const Scaling&);
template SparseTensor scaled(const SparseTensor&, const Scaling&);
template Scaling scale_by_largest(const Tensor&);
template Scaling scale_by_largest(const SparseTensor&);

}  // namespace sparsor::detail
