// The cross product of batches of 3-vectors.
#include <sparsor/binary.hpp>
#include <sparsor/contractions.hpp>

#include "backend/products.hpp"
#include "core/fail.hpp"
#include "dense/device.hpp"
#include "dense/fusion/defer.hpp"
#include "dense/record.hpp"
#include "dense/subview.hpp"

namespace sparsor {

using namespace detail;

Tensor cross(const Tensor& a, const Tensor& b) {
  if (a.rank() == 0 || b.rank() == 0 || a.shape()[-1] != 3 || b.shape()[-1] != 3)
    fail<ShapeError>("cross", "needs a last axis of extent 3, not shapes ", a.shape(), " and ",
                     b.shape());
  const Shape shape = broadcast_shapes("cross", a.shape(), b.shape());
  common_device("cross", a, b);
  const DType dtype = promote(a.dtype(), b.dtype());
  if (dtype == DType::boolean) fail<DTypeError>("cross", "not defined for ", dtype);
  const auto is_ready = [&](const Tensor& x) {
    return x.shape() == shape && x.dtype() == dtype && x.is_contiguous() && is_host_constant(x);
  };
  const bool has_loop = dtype == DType::float32 || dtype == DType::float64;
  if (has_loop && is_ready(a) && is_ready(b)) {
    Tensor result = allocate("cross", shape, dtype);
    backend::cross(raw(a), raw(b), raw(result));
    return result;
  }
  const auto components = [&](const Tensor& x) {
    const Tensor whole = astype(x, compute_dtype(dtype));
    const auto at = [&](Index i) { return sliced(whole, x.rank() - 1, {i, 1, 1}); };
    return std::array{at(0), at(1), at(2)};
  };
  const auto left = components(a);
  const auto right = components(b);
  const auto term = [&](Index i, Index j) { return left[i] * right[j]; };
  const std::vector<Tensor> parts = fusing([&] {
    return std::vector{term(1, 2) - term(2, 1), term(2, 0) - term(0, 2), term(0, 1) - term(1, 0)};
  });
  return astype(joined(parts, rank_of(shape) - 1, shape), dtype);
}

}  // namespace sparsor
