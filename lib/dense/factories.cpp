// Dense tensors with regular or random contents.
#include <sparsor/convert.hpp>
#include <sparsor/factories.hpp>
#include <sparsor/unary.hpp>

#include "backend/elementwise.hpp"
#include "core/fail.hpp"
#include "dense/access.hpp"
#include "ops/random_bits.hpp"

namespace sparsor {

using namespace detail;

namespace {

Tensor filled(std::string_view call, const Shape& shape, const Scalar& value, DType dtype) {
  const Tensor element = constant(call, value, dtype);
  Tensor result = allocate(call, shape, dtype);
  backend::copy(raw(broadcast_view(element, shape)), raw(result));
  return result;
}

/// A tensor whose i-th real number, counting both parts of a complex one, is op(i, parameters...).
template <Element... T>
Tensor generated(InternalOp op, const Shape& shape, DType dtype, T... parameters) {
  const Signature& types = signature(op, DType::float64);
  if (!is_inexact(dtype))
    fail<DTypeError>(types.name, "needs a float or complex dtype, not ", dtype);
  Tensor result = allocate(types.name, shape, dtype);
  const Index count = result.size() * (is_complex(dtype) ? 2 : 1);
  backend::elementwise(types,
                       std::array{positions_below(count), Strided{&parameters, dtype_of<T>, 1}...},
                       {bytes(result), real_dtype(dtype), count});
  return result;
}

Index stream_of(std::uint64_t seed, std::uint64_t stream) {
  return static_cast<Index>(RandomBits::origin(seed, stream));
}

}  // namespace

Tensor full(const Shape& shape, Scalar value, DType dtype) {
  return filled("full", shape, value, dtype);
}

Tensor zeros(const Shape& shape, DType dtype) { return filled("zeros", shape, 0, dtype); }

Tensor ones(const Shape& shape, DType dtype) { return filled("ones", shape, 1, dtype); }

Tensor arange(Index stop) {
  Tensor result = allocate("arange", {std::max<Index>(stop, 0)}, DType::int64);
  backend::copy(positions_below(result.size()), raw(result));
  return result;
}

Tensor linspace(double first, double last, Index count, DType dtype) {
  const auto intervals = static_cast<double>(count > 1 ? count - 1 : 1);
  Tensor result = generated(InternalOp::linspace, {count}, DType::float64, first, last, intervals);
  return astype(is_integer(dtype) ? floor(std::move(result)) : std::move(result), dtype);
}

Tensor eye(Index n, DType dtype) {
  Tensor result = filled("eye", {n, n}, 0, dtype);
  backend::copy(raw(ones({n}, dtype)), raw(view(result, {n}, {n + 1})));
  return result;
}

Tensor random_uniform(const Shape& shape, std::uint64_t seed, DType dtype) {
  // With no more digits than the dtype has, nothing rounds up to 1.
  const Index digits = real_dtype(dtype) == DType::float32 ? 24 : 53;
  return generated(InternalOp::uniform, shape, dtype, stream_of(seed, 0),
                   dtype == DType::float16 ? 11 : digits);
}

Tensor random_normal(const Shape& shape, std::uint64_t seed, DType dtype) {
  return generated(InternalOp::normal, shape, dtype, stream_of(seed, 1), stream_of(seed, 2),
                   is_complex(dtype) ? 0.5 : 1.0);
}

}  // namespace sparsor
