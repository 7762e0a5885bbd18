// Elements by their order, in which NaN is the greatest. Complex numbers have none.
#pragma once

#include <optional>

#include <sparsor/sparse_tensor.hpp>

#pragma GCC visibility push(default)
namespace sparsor {

/// Each line along an axis, ascending.
Tensor sort(const Tensor& x, int axis = -1);

/// The middle element, or the mean of the middle two. It is NaN if there is a NaN, or no element.
Tensor median(const Tensor& x);
/// The same for each line along an axis.
Tensor median(const Tensor& x, int axis);

/// What `top_k` gives.
struct TopK {
  Tensor values, positions;
};
/// The k greatest along an axis, greatest first. Ties go to the earlier position.
TopK top_k(const Tensor& x, Index k, int axis = -1);
/// x with only the k greatest stored entries of each line. The others take the fill.
SparseTensor stored_top_k(const SparseTensor& x, Index k, int axis = -1);

/// What `unique` gives. `take(values, inverse, 0)` is x again.
struct Unique {
  Tensor values, inverse, counts;
};
/// The distinct elements, ascending. All NaNs count as one.
Unique unique(const Tensor& x);

/// For each of `values`, how many elements of an ascending vector are less. That it ascends is not
/// checked.
Tensor searchsorted(const Tensor& sorted, const Tensor& values);
/// For each of `wanted`, its first position in a vector in any order: the row of each id. One that
/// is not there gets `absent`, or without that is an IndexError.
Tensor index_of(const Tensor& keys, const Tensor& wanted, std::optional<Index> absent = {});

}  // namespace sparsor
#pragma GCC visibility pop
