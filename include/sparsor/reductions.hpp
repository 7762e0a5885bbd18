// Reductions, scans and segment reductions. Unstored elements count, as the fill. Every result has
// the same bits on any number of threads.
#pragma once

#include <sparsor/convert.hpp>

namespace sparsor {
namespace detail {

enum class Reduction { sum, prod, mean, min, max, any, all, norm, variance, logsumexp };

Tensor reduce(Reduction op, const Tensor& x);
Tensor reduce(Reduction op, const SparseTensor& x);
Tensor reduce(Reduction op, const Tensor& x, const Axes& axes, KeepDims keep);
SparseTensor reduce(Reduction op, const SparseTensor& x, const Axes& axes, KeepDims keep);

}  // namespace detail

// Without axes, a reduction takes in every element and gives a dense tensor of rank 0.
#define SPARSOR_REDUCTION(op)                                        \
  template <AnyTensor T>                                             \
  Tensor op(const T& x) {                                            \
    return detail::reduce(detail::Reduction::op, x);                 \
  }                                                                  \
  template <AnyTensor T>                                             \
  T op(const T& x, const Axes& axes, KeepDims keep = KeepDims::no) { \
    return detail::reduce(detail::Reduction::op, x, axes, keep);     \
  }

/// The sum; int64 for integers and bool.
SPARSOR_REDUCTION(sum)
/// The product; int64 for integers and bool.
SPARSOR_REDUCTION(prod)
/// The mean; float64 for integers and bool.
SPARSOR_REDUCTION(mean)
/// The least element, or NaN if there is one. ShapeError if there is no element.
SPARSOR_REDUCTION(min)
/// The greatest element, or NaN if there is one. ShapeError if there is no element.
SPARSOR_REDUCTION(max)
/// True if any element is not zero.
SPARSOR_REDUCTION(any)
/// True if no element is zero.
SPARSOR_REDUCTION(all)
/// The 2-norm, free of spurious overflow and underflow.
SPARSOR_REDUCTION(norm)
/// The mean squared distance from the mean; it divides by n.
SPARSOR_REDUCTION(variance)
/// log(sum(exp(x))), free of overflow.
SPARSOR_REDUCTION(logsumexp)

#undef SPARSOR_REDUCTION

/// The first position of the least element along an axis, or of a NaN, as int64.
Tensor argmin(const Tensor& x, int axis);
SparseTensor argmin(const SparseTensor& x, int axis);
/// The first position of the greatest element along an axis, or of a NaN, as int64.
Tensor argmax(const Tensor& x, int axis);
SparseTensor argmax(const SparseTensor& x, int axis);
/// The positions that sort each line. Equal elements keep their order, and NaN comes last.
Tensor argsort(const Tensor& x, int axis = -1);
/// The positions in a vector of the elements that are not zero.
Tensor nonzero(const Tensor& mask);

/// How a running total runs.
struct ScanOptions {
  /// Each total leaves out its own element.
  bool exclusive = false;
  /// Totals run from the end of the axis.
  bool reverse = false;
};
/// Running sums along an axis.
Tensor cumsum(const Tensor& x, int axis, ScanOptions options = {});
/// Running products along an axis.
Tensor cumprod(const Tensor& x, int axis, ScanOptions options = {});

/// exp(x) / sum(exp(x)) along an axis, free of overflow.
Tensor softmax(const Tensor& x, int axis);
/// The softmax of the stored entries alone, on x's pattern, with a fill of 0.
SparseTensor stored_softmax(const SparseTensor& x, int axis);

/// Row s is the sum of the rows i with ids[i] == s. The ids may come in any order.
Tensor segment_sum(const Tensor& x, const Tensor& ids, Index segments);
/// As `segment_sum`, for products; an empty segment holds 1.
Tensor segment_prod(const Tensor& x, const Tensor& ids, Index segments);
/// As `segment_sum`, for minima; an empty segment holds infinity or the greatest integer.
Tensor segment_min(const Tensor& x, const Tensor& ids, Index segments);
/// As `segment_sum`, for maxima; an empty segment holds -infinity or the least integer.
Tensor segment_max(const Tensor& x, const Tensor& ids, Index segments);

}  // namespace sparsor
