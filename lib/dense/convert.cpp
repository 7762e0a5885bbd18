// Copies and dtype conversions of dense tensors, and their comparison.
#include <sparsor/reductions.hpp>

#include "dense/elementwise.hpp"
#include "dense/record.hpp"
#include "dense/steps.hpp"

namespace sparsor {

using namespace detail;

namespace {

Tensor recorded_copy(std::string_view call, const Tensor& x, DType dtype) {
  // A plain copy is asked for in order to have the memory.
  Tensor result = dtype != x.dtype() && should_defer(x.size(), x)
                      ? defer(work::Convert{}, x, x.shape(), dtype)
                      : converted_copy(call, x, dtype);
  return is_traced(x) ? record(step::Convert{}, {x}, std::move(result)) : result;
}

}  // namespace

Tensor copy(const Tensor& x) { return recorded_copy("copy", x, x.dtype()); }

Tensor contiguous(Tensor x) {
  return x.is_contiguous() ? std::move(x) : recorded_copy("contiguous", x, x.dtype());
}

Tensor astype(Tensor x, DType dtype) {
  require_convertible("astype", x.dtype(), dtype);
  if (x.dtype() == dtype) return x;
  Tensor result = recorded_copy("astype", x, dtype);
  let_go(&x);
  return result;
}

bool allclose(const Tensor& a, const Tensor& b, double rtol, double atol) {
  return all(is_close("allclose", a, b, rtol, atol)).item<bool>();
}

}  // namespace sparsor
