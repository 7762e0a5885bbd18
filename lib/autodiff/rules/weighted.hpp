// A cotangent times a derivative in one step, which neither cancels nor leaves the range.
#pragma once

#include <sparsor/tensor.hpp>

#include "ops/signature.hpp"

namespace sparsor::detail {

namespace step {
struct WeightedOp {
  Weighted f;
};
}  // namespace step

/// w conj(f(x)), recorded. The operands broadcast.
Tensor weighted(Weighted f, const Tensor& w, const Tensor& x);
Tensor weighted(Weighted f, const Tensor& w, const Tensor& a, const Tensor& b);

}  // namespace sparsor::detail
