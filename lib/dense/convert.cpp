// Copies and dtype conversions of dense tensors, and their comparison.
#include <sparsor/convert.hpp>

#include "core/fail.hpp"
#include "dense/closeness.hpp"
#include "dense/elementwise.hpp"
#include "backend/cpu/block_reader.hpp"
#include "dense/record.hpp"
#include "dense/steps.hpp"

namespace sparsor {

using namespace detail;

namespace {

Tensor recorded_copy(std::string_view call, const Tensor& x, DType dtype) {
  Tensor result = converted_copy(call, x, dtype);
  return is_traced(x) ? record(step::Convert{}, {x}, std::move(result)) : result;
}

}  // namespace

Tensor copy(const Tensor& x) { return recorded_copy("copy", x, x.dtype()); }

Tensor contiguous(Tensor x) {
  return x.is_contiguous() ? std::move(x) : recorded_copy("contiguous", x, x.dtype());
}

Tensor astype(Tensor x, DType dtype) {
  require_convertible("astype", x.dtype(), dtype);
  return x.dtype() == dtype ? std::move(x) : recorded_copy("astype", x, dtype);
}

bool allclose(const Tensor& a, const Tensor& b, double rtol, double atol) {
  const Closeness is_close("allclose", rtol, atol);
  const Shape shape = broadcast_shapes("allclose", a.shape(), b.shape());
  const auto compare_as = [&]<class T>(T) {
    return all_chunks(element_count("allclose", shape), [&](Index begin, Index end) {
      Reader left(a, shape, dtype_of<T>);
      Reader right(b, shape, dtype_of<T>);
      const T* x = left.read<T>(begin, end - begin);
      return std::equal(x, x + (end - begin), right.read<T>(begin, end - begin), is_close);
    });
  };
  return with_widest_type(promote(a.dtype(), b.dtype()), compare_as);
}

}  // namespace sparsor
