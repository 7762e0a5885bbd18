// Reductions of the rows that share an id.
#pragma once

#include <sparsor/tensor.hpp>

#pragma GCC visibility push(default)
namespace sparsor {

/// Row s is the sum of the rows i with ids[i] == s. The ids may come in any order.
Tensor segment_sum(const Tensor& x, const Tensor& ids, Index segments);
/// As `segment_sum`, for products; an empty segment holds 1.
Tensor segment_prod(const Tensor& x, const Tensor& ids, Index segments);
/// As `segment_sum`, for minima; an empty segment holds infinity or the greatest integer.
Tensor segment_min(const Tensor& x, const Tensor& ids, Index segments);
/// As `segment_sum`, for maxima; an empty segment holds -infinity or the least integer.
Tensor segment_max(const Tensor& x, const Tensor& ids, Index segments);

// Each also takes its ids as a std::vector.
#define SPARSOR_SEGMENTS(op)                                              \
  template <std::integral I>                                              \
  Tensor op(const Tensor& x, const std::vector<I>& ids, Index segments) { \
    return op(x, Tensor(ids), segments);                                  \
  }
SPARSOR_SEGMENTS(segment_sum)
SPARSOR_SEGMENTS(segment_prod)
SPARSOR_SEGMENTS(segment_min)
SPARSOR_SEGMENTS(segment_max)
#undef SPARSOR_SEGMENTS

}  // namespace sparsor
#pragma GCC visibility pop
