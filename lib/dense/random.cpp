// Dense tensors with random contents.
#include <cmath>
#include <numbers>

#include <sparsor/factories.hpp>

#include "core/convert_number.hpp"
#include "core/fail.hpp"
#include "ops/random_bits.hpp"
#include "dense/access.hpp"

namespace sparsor {

using namespace detail;

namespace {

/// A tensor whose i-th real number, counting both parts of a complex one, is draw(i).
template <class Draw>
Tensor drawn(std::string_view call, const Shape& shape, DType dtype, const Draw& draw) {
  if (!is_inexact(dtype)) fail<DTypeError>(call, "needs a float or complex dtype, not ", dtype);
  Tensor result = allocate(call, shape, dtype);
  with_type(real_dtype(dtype), [&]<class T>(T) {
    parallel_for(result.size() * (is_complex(dtype) ? 2 : 1), kGrain, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) elements<T>(result)[i] = convert_number<T>(draw(i));
    });
  });
  return result;
}

int digits_of(DType dtype) {
  if (dtype == DType::float16) return 11;
  return real_dtype(dtype) == DType::float32 ? 24 : 53;
}

}  // namespace

Tensor random_uniform(const Shape& shape, std::uint64_t seed, DType dtype) {
  const RandomBits bits(seed, 0);
  // With no more digits than the dtype has, nothing rounds up to 1.
  const int digits = digits_of(dtype);
  return drawn("random_uniform", shape, dtype, [&](Index i) { return bits.fraction(i, digits); });
}

Tensor random_normal(const Shape& shape, std::uint64_t seed, DType dtype) {
  const RandomBits radius(seed, 1);
  const RandomBits phase(seed, 2);
  const double variance = is_complex(dtype) ? 0.5 : 1;
  return drawn("random_normal", shape, dtype, [&](Index i) {  // Box-Muller
    return std::sqrt(-2 * variance * std::log(1 - radius.fraction(i, 53))) *
           std::cos(2 * std::numbers::pi * phase.fraction(i, 53));
  });
}

}  // namespace sparsor
