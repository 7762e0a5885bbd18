// The operands and intermediate results of an Einstein summation. Fills are zero throughout.
#pragma once

#include <variant>

#include <sparsor/sparse_tensor.hpp>

#include "einsum/subscripts.hpp"

namespace sparsor::detail {

/// A tensor with a distinct label on each axis, and no axis of extent 1.
template <class T>
struct Labelled {
  T tensor;
  Labels labels;
};
using DenseTerm = Labelled<Tensor>;
using SparseTerm = Labelled<SparseTensor>;
using Term = std::variant<DenseTerm, SparseTerm>;

/// What all steps of one summation share.
struct Summation {
  std::string_view call;
  const Subscripts& subscripts;
  /// What every step gives; never float16. An operand is converted only as far as it is read.
  DType dtype;
};

}  // namespace sparsor::detail
