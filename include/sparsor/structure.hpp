// Rearranging elements. On a dense tensor these are views wherever NumPy's are.
#pragma once

#include <optional>

#include <sparsor/sparse_tensor.hpp>

#pragma GCC visibility push(default)
namespace sparsor {

/// start:stop:step, as in Python: negative positions count from the end, and the range is clipped.
struct Slice {
  std::optional<Index> start{}, stop{};
  Index step = 1;
};

/// Part of one axis.
template <AnyTensor T>
T slice(const T& x, int axis, const Slice& range);
/// Part of each of the leading axes: `slice(u, {{1, -1}, {1, -1}})`.
template <AnyTensor T>
T slice(const T& x, const std::vector<Slice>& ranges);
/// The same elements, in row-major order, in another shape. One extent may be -1.
template <AnyTensor T>
T reshape(const T& x, const Shape& shape);
/// The axes in reverse order.
template <AnyTensor T>
T transpose(const T& x);
/// Axis i of the result is axis axes[i] of x.
template <AnyTensor T>
T transpose(const T& x, const Axes& axes);
/// x repeated along new leading axes and along its axes of extent 1.
template <AnyTensor T>
T broadcast_to(const T& x, const Shape& shape);
/// Adds an axis of extent 1 at this place of the result.
template <AnyTensor T>
T expand_dims(const T& x, int axis);
/// Drops these axes, which must have extent 1.
template <AnyTensor T>
T squeeze(const T& x, const Axes& axes);
/// The slices at these integer positions, whose own axes replace `axis`. A negative one counts
/// from the end.
template <AnyTensor T>
T take(const T& x, const Tensor& positions, int axis);
template <AnyTensor T, std::integral I>
T take(const T& x, const std::vector<I>& positions, int axis) {
  return take(x, Tensor(positions), axis);
}
/// `take(x, {0, n - 1}, 0)`, whose integers differ in type. The other two keep their meaning beside
/// it.
template <AnyTensor T>
T take(const T& x, std::initializer_list<detail::AnyInteger> positions, int axis) {
  return take(x, std::vector<Index>(positions.begin(), positions.end()), axis);
}
template <AnyTensor T, Element I>
T take(const T& x, std::initializer_list<I> positions, int axis) {
  return take(x, Tensor(positions), axis);
}
template <AnyTensor T, Element I>
T take(const T& x, std::initializer_list<std::initializer_list<I>> positions, int axis) {
  return take(x, Tensor(positions), axis);
}
/// For each line along an axis, its elements at the positions in that line of `positions`, which
/// has x's rank. The other axes broadcast.
Tensor take_along_axis(const Tensor& x, const Tensor& positions, int axis);
/// The slices where a bool vector is true.
template <AnyTensor T, AnyTensor Mask = Tensor>
T compress(const T& x, const Mask& keep, int axis);
/// The slice at one position, without that axis.
template <AnyTensor T>
T select(const T& x, int axis, Index position);
/// The elements whose first two coordinates are equal; that axis comes last.
Tensor diagonal(const Tensor& x);
Tensor diagonal(const SparseTensor& x);
/// The Kronecker product.
template <AnyTensor T>
T kron(const T& a, const T& b);
/// The same with a dense operand, all of whose elements count as stored.
SparseTensor kron(const SparseTensor& a, const Tensor& b);
SparseTensor kron(const Tensor& a, const SparseTensor& b);

/// x with so many slices of `value` before and after it along an axis.
template <AnyTensor T>
T pad(const T& x, int axis, Index before, Index after, Scalar value = 0);
/// x moved along an axis. What passes the end comes round to the start.
template <AnyTensor T>
T roll(const T& x, int axis, Index shift);
/// x in reverse order along an axis.
template <AnyTensor T>
T flip(const T& x, int axis);

/// Joins tensors along an axis that they have.
Tensor concatenate(const std::vector<Tensor>& parts, int axis = 0);
SparseTensor concatenate(const std::vector<SparseTensor>& parts, int axis = 0);
/// Joins tensors of one shape along a new axis.
Tensor stack(const std::vector<Tensor>& parts, int axis = 0);
SparseTensor stack(const std::vector<SparseTensor>& parts, int axis = 0);

/// `concatenate({a, b}, 0)`, which could otherwise be read as either kind of vector.
template <AnyTensor T>
T concatenate(std::initializer_list<T> parts, int axis = 0) {
  return concatenate(std::vector<T>(parts), axis);
}
/// `stack({a, b}, 0)`, likewise.
template <AnyTensor T>
T stack(std::initializer_list<T> parts, int axis = 0) {
  return stack(std::vector<T>(parts), axis);
}

/// The square matrix with this vector on its diagonal.
SparseTensor sparse_diag(const Tensor& values);

}  // namespace sparsor
#pragma GCC visibility pop

// Programs written for release 0.1 expect this here too.
#include <sparsor/search.hpp>
