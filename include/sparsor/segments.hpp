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

}  // namespace sparsor
#pragma GCC visibility pop
