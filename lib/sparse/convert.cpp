// Between sparse and dense and between devices, and dropping or comparing entries by value.
#include <sparsor/unary.hpp>

#include "core/float_mode.hpp"
#include "core/memory/limit.hpp"
#include "dense/access.hpp"
#include "dense/elementwise.hpp"
#include "dense/views.hpp"
#include "sparse/access.hpp"
#include "sparse/align.hpp"
#include "sparse/slicing.hpp"

namespace sparsor {

using namespace detail;

Tensor to_dense(const SparseTensor& x) {
  const Index size = element_count("to_dense", x.shape());
  require_room("to_dense", x.shape(), size, x.dtype());
  if (pattern_of(x)->is_full()) return reshaped(x.values(), x.shape());
  const IndexArray positions = flat_positions("to_dense", *pattern_of(x));
  return reshaped(scatter(x.values(), positions, size, x.fill()), x.shape());
}

SparseTensor to_sparse(const Tensor& x) {
  const IndexArray positions = nonzero_positions(x);
  return make_sparse(make_pattern(unflatten(positions, x.shape())),
                     gather(flattened(x), positions, Repeats::no));
}

template <>
SPARSOR_EXPORTED SparseTensor to_device(const SparseTensor& x, Device device) {
  return x.with_values(to_device(x.values(), device));
}

SparseTensor prune(const SparseTensor& x, double tolerance) {
  const FloatModeScope default_mode;  // a subnormal tolerance is not 0
  const Tensor fill = fill_of(x);
  Tensor dropped =
      tolerance == 0 ? equal(x.values(), fill) : is_close("prune", x.values(), fill, 0, tolerance);
  if (isnan(fill).item<bool>()) dropped = isnan(x.values());  // NaN matches NaN here
  return with_entries(x, nonzero_positions(logical_not(std::move(dropped))));
}

bool allclose(const SparseTensor& a, const SparseTensor& b, double rtol, double atol) {
  const Union both = unite("allclose", a, b);
  return allclose(both.left, both.right, rtol, atol) &&
         (both.pattern->is_full() || allclose(fill_of(a), fill_of(b), rtol, atol));
}

}  // namespace sparsor
