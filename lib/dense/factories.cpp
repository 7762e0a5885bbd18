// Dense tensors with regular contents.
#include <cmath>
#include <cstring>
#include <numeric>

#include <sparsor/convert.hpp>
#include <sparsor/factories.hpp>

#include "core/fail.hpp"
#include "core/scalar.hpp"
#include "dense/access.hpp"
#include "dense/constants.hpp"
#include "dense/elementwise.hpp"

namespace sparsor {

using namespace detail;

namespace {

Tensor filled(std::string_view call, const Shape& shape, const Scalar& value, DType dtype) {
  const Tensor element = constant(call, value, dtype);
  Tensor result = allocate(call, shape, dtype);
  copy_elements(broadcast_view(element, shape), dtype, bytes(result));
  return result;
}

}  // namespace

Tensor detail::constant(std::string_view call, const Scalar& number, DType dtype) {
  const Item item = to_item(call, number, dtype);
  Tensor result = allocate(call, {}, dtype);
  std::memcpy(bytes(result), item.bytes.data(), item_bytes(dtype));
  return result;
}

Scalar detail::first_element(const Tensor& x) { return load_scalar(bytes(x), x.dtype()); }

Tensor full(const Shape& shape, Scalar value, DType dtype) {
  return filled("full", shape, value, dtype);
}

Tensor zeros(const Shape& shape, DType dtype) { return filled("zeros", shape, 0, dtype); }

Tensor ones(const Shape& shape, DType dtype) { return filled("ones", shape, 1, dtype); }

Tensor arange(Index stop) {
  Tensor result = allocate("arange", {std::max<Index>(stop, 0)}, DType::int64);
  parallel_for(result.size(), kGrain, [out = elements<Index>(result)](Index begin, Index end) {
    std::iota(out + begin, out + end, begin);
  });
  return result;
}

Tensor linspace(double first, double last, Index count, DType dtype) {
  const FloatModeScope default_mode;
  Tensor result = allocate("linspace", {count}, DType::float64);
  const auto intervals = static_cast<double>(std::max<Index>(count - 1, 1));
  const double step = (last - first) / intervals;
  parallel_for(count, kGrain, [&, out = elements<double>(result)](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const auto steps = static_cast<double>(i);
      const bool interpolates = steps == intervals || !std::isnormal(step);
      out[i] = interpolates ? std::lerp(first, last, steps / intervals) : first + (steps * step);
      if (is_integer(dtype)) out[i] = std::floor(out[i]);
    }
  });
  return astype(std::move(result), dtype);
}

Tensor eye(Index n, DType dtype) {
  Tensor result = filled("eye", {n, n}, 0, dtype);
  const Item one = to_item("eye", 1, dtype);
  for (Index i = 0; i < n; ++i) {
    std::memcpy(bytes(result) + (i * (n + 1) * item_bytes(dtype)), &one, item_bytes(dtype));
  }
  return result;
}

}  // namespace sparsor
