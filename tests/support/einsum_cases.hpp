// Subscripts that cover each path of einsum, and its definition as a plain loop.
#pragma once

#include "support.hpp"

namespace sparsor::test {

struct EinsumCase {
  std::string subscripts;
  std::vector<Shape> shapes;
};

/// Each pattern of subscripts once, with random extents from 1 to `most_extent`.
std::vector<EinsumCase> einsum_cases(Rng& rng, Index most_extent);

/// For subscripts with an explicit output and no ellipsis.
Tensor einsum_serially(const std::string& subscripts, const std::vector<Tensor>& operands,
                       DType result);

/// `got` is that to within rounding.
Check is_contraction(const Tensor& got, const std::string& subscripts,
                     const std::vector<Tensor>& operands);

}  // namespace sparsor::test
