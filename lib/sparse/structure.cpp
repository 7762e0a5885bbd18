// The structural ops of both kinds of tensor. Their arguments mean the same for both, so they are
// checked once here and handed to each kind's own primitives.
#include <algorithm>

#include <sparsor/binary.hpp>
#include <sparsor/masks.hpp>
#include <sparsor/structure.hpp>

#include "core/fail.hpp"
#include "dense/access.hpp"
#include "dense/indexing.hpp"
#include "dense/subview.hpp"
#include "dense/views.hpp"
#include "sparse/access.hpp"
#include "sparse/joining.hpp"
#include "sparse/ranges.hpp"
#include "sparse/rearrange.hpp"
#include "sparse/slicing.hpp"

namespace sparsor {

using namespace detail;

namespace {

template <AnyTensor T>
T join(std::string_view call, std::vector<T> parts, int axis) {
  const Shape first = parts[0].shape();
  DType dtype = parts[0].dtype();
  Index extent = 0;
  for (const T& part : parts) {
    const Shape& shape = part.shape();
    if (shape.size() != first.size() ||
        spliced(shape, axis, 1, {}) != spliced(first, axis, 1, {})) {
      fail<ShapeError>(call, "shapes ", first, " and ", shape, " differ off axis ", axis);
    }
    dtype = promote(dtype, part.dtype());
    extent = std::min(extent + shape[axis], kExtentLimit);
  }
  const Shape shape = spliced(first, axis, 1, {extent});
  require_valid(call, shape);
  for (T& part : parts) part = astype(std::move(part), dtype);
  return joined(parts, axis, shape);
}

template <AnyTensor T>
T concatenate_any(const std::vector<T>& parts, int axis) {
  if (parts.empty()) fail<ShapeError>("concatenate", "needs at least one tensor");
  return join("concatenate", parts, resolve_axis("concatenate", axis, parts[0].shape()));
}

template <AnyTensor T>
T stack_any(std::vector<T> parts, int axis) {
  if (parts.empty()) fail<ShapeError>("stack", "needs at least one tensor");
  common_device("stack", parts);
  const Shape first = parts[0].shape();
  axis = resolve_axis("stack", axis, first, 1);
  for (T& part : parts) {
    if (part.shape() != first) {
      fail<ShapeError>("stack", "shapes ", first, " and ", part.shape(), " differ");
    }
    part = expand_dims(part, axis);
  }
  return join("stack", std::move(parts), axis);
}

AxisList main_diagonal(const Shape& shape) {
  const int rank = rank_of(shape);
  if (rank < 2) fail<ShapeError>("diagonal", "needs two axes or more, not shape ", shape);
  AxisList targets = axis_range(-2, rank - 2);
  targets[0] = targets[1] = rank - 2;
  return targets;
}

}  // namespace

template <AnyTensor T>
T slice(const T& x, int axis, const Slice& range) {
  axis = resolve_axis("slice", axis, x.shape());
  return sliced(x, axis, resolve_slice("slice", range, x.shape()[axis]));
}

template <AnyTensor T>
T slice(const T& x, const std::vector<Slice>& ranges) {
  return sliced(x, resolve_slices("slice", ranges, x.shape()));
}

template <AnyTensor T>
T reshape(const T& x, const Shape& shape) {
  return reshaped(x, resolve_reshape(x.shape(), shape));
}

template <AnyTensor T>
T transpose(const T& x) {
  return permuted(x, reversed_axes(x.rank()));
}

template <AnyTensor T>
T transpose(const T& x, const Axes& axes) {
  if (axes.size() != x.shape().size()) {
    fail<ShapeError>("transpose", "shape ", x.shape(), " needs ", x.rank(), " axes, not ",
                     axes.size());
  }
  return permuted(x, resolve_axes("transpose", axes, x.shape()));
}

template <AnyTensor T>
T broadcast_to(const T& x, const Shape& shape) {
  require_valid("broadcast_to", shape);
  if (broadcast_shapes("broadcast_to", x.shape(), shape) != shape) {
    fail<ShapeError>("broadcast_to", "shape ", x.shape(), " cannot shrink to ", shape);
  }
  return broadcasted(x, shape);
}

template <AnyTensor T>
T expand_dims(const T& x, int axis) {
  const Shape shape = spliced(x.shape(), resolve_axis("expand_dims", axis, x.shape(), 1), 0, {1});
  require_valid("expand_dims", shape);
  return reshaped(x, shape);
}

template <AnyTensor T>
T squeeze(const T& x, const Axes& axes) {
  const AxisList dropped = resolve_axes("squeeze", axes, x.shape());
  for (const int axis : dropped) {
    if (x.shape()[axis] != 1) {
      fail<ShapeError>("squeeze", "axis ", axis, " of shape ", x.shape(),
                       " does not have extent 1");
    }
  }
  return reshaped(x, extents_of(x.shape(), other_axes(dropped, x.rank())));
}

template <AnyTensor T>
T take(const T& x, const Tensor& positions, int axis) {
  axis = resolve_axis("take", axis, x.shape());
  const Shape shape = spliced(x.shape(), axis, 1, positions.shape());
  require_valid("take", shape);
  const Index extent = x.shape()[axis];
  return reshaped(
      taken(x, read_positions("take", "position", positions, extent, Negative::from_end), axis),
      shape);
}

Tensor take_along_axis(const Tensor& x, const Tensor& positions, int axis) {
  constexpr std::string_view kCall = "take_along_axis";
  axis = resolve_axis(kCall, axis, x.shape());
  if (positions.rank() != x.rank())
    fail<ShapeError>(kCall, "positions of shape ", positions.shape(), " lack the rank of shape ",
                     x.shape());
  const Index extent = x.shape()[axis];
  const Shape shape = broadcast_shapes(kCall, with_extent(x.shape(), axis, 1), positions.shape());
  const IndexArray checked =
      read_positions(kCall, "position", broadcasted(positions, shape), extent, Negative::from_end);
  return taken_along(broadcasted(x, with_extent(shape, axis, extent)), checked, axis, shape);
}

template <AnyTensor T, AnyTensor Mask>
T compress(const T& x, const Mask& keep, int axis) {
  axis = resolve_axis("compress", axis, x.shape());
  require_mask("compress", keep.dtype());
  if (keep.shape() != Shape{x.shape()[axis]})
    fail<ShapeError>(
        "compress", "a mask of shape ", keep.shape(), " does not fit axis ", axis, " of shape ",
        x.shape(), ", which needs a vector of ", x.shape()[axis],
        keep.rank() > 1 ? "; to pick elements, reshape both to {-1}, or use where" : "");
  if constexpr (std::same_as<Mask, Tensor>) {
    return taken(x, nonzero_positions(keep), axis);
  } else {
    return take(x, nonzero(keep), axis);
  }
}

template <AnyTensor T>
T select(const T& x, int axis, Index position) {
  axis = resolve_axis("select", axis, x.shape());
  const Index extent = x.shape()[axis];
  if (position < -extent || position >= extent) {
    fail<IndexError>("select", "position ", position, " is outside axis ", axis, " of shape ",
                     x.shape());
  }
  const Range one{position < 0 ? position + extent : position, 1, 1};
  return reshaped(sliced(x, axis, one), spliced(x.shape(), axis, 1, {}));
}

// Each axis of the result is an axis of a followed by one of b, so a broadcast product gives it.
template <AnyTensor T>
T kron(const T& a, const T& b) {
  common_device("kron", a, b);
  const int rank = std::max(a.rank(), b.rank());
  const Shape outer = padded_to_rank(a.shape(), rank);
  const Shape inner = padded_to_rank(b.shape(), rank);
  Dims left;
  Dims right;
  Dims extents(rank, 0);
  for (int axis = 0; axis < rank; ++axis) {
    if (__builtin_mul_overflow(outer[axis], inner[axis], &extents[axis]) ||
        extents[axis] >= kExtentLimit) {
      fail<LimitError>("kron", "shapes ", a.shape(), " and ", b.shape(),
                       " give an extent of 2^62 or more");
    }
    for (const auto& [from_a, from_b] :
         {std::pair<Index, Index>(outer[axis], 1), {1, inner[axis]}}) {
      if (from_a == 1 && from_b == 1) continue;
      left.push_back(from_a);
      right.push_back(from_b);
    }
  }
  if constexpr (std::same_as<T, SparseTensor>) {
    // Special case: matrices need no sort, and are four times as fast without one.
    if (rank == 2 && is_zero(a.fill()) && is_zero(b.fill()))
      return kron_of_matrices(reshaped(a, outer), reshaped(b, inner), extents);
  }
  return reshaped(reshaped(a, left) * reshaped(b, right), extents);
}

SparseTensor kron(const SparseTensor& a, const Tensor& b) { return kron(a, all_stored(b)); }
SparseTensor kron(const Tensor& a, const SparseTensor& b) { return kron(all_stored(a), b); }

Tensor diagonal(const Tensor& x) { return on_diagonal(x, main_diagonal(x.shape())); }

Tensor diagonal(const SparseTensor& x) {
  return to_dense(on_diagonal(x, main_diagonal(x.shape())));
}

Tensor concatenate(const std::vector<Tensor>& parts, int axis) {
  return concatenate_any(parts, axis);
}

SparseTensor concatenate(const std::vector<SparseTensor>& parts, int axis) {
  return concatenate_any(parts, axis);
}

Tensor stack(const std::vector<Tensor>& parts, int axis) { return stack_any(parts, axis); }

SparseTensor stack(const std::vector<SparseTensor>& parts, int axis) {
  return stack_any(parts, axis);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SPARSOR_INSTANTIATE(T)                                              \
  template SPARSOR_EXPORTED T slice(const T&, int, const Slice&);           \
  template SPARSOR_EXPORTED T slice(const T&, const std::vector<Slice>&);   \
  template SPARSOR_EXPORTED T compress(const T&, const Tensor&, int);       \
  template SPARSOR_EXPORTED T compress(const T&, const SparseTensor&, int); \
  template SPARSOR_EXPORTED T reshape(const T&, const Shape&);              \
  template SPARSOR_EXPORTED T transpose(const T&);                          \
  template SPARSOR_EXPORTED T transpose(const T&, const Axes&);             \
  template SPARSOR_EXPORTED T broadcast_to(const T&, const Shape&);         \
  template SPARSOR_EXPORTED T expand_dims(const T&, int);                   \
  template SPARSOR_EXPORTED T squeeze(const T&, const Axes&);               \
  template SPARSOR_EXPORTED T take(const T&, const Tensor&, int);           \
  template SPARSOR_EXPORTED T select(const T&, int, Index);                 \
  template SPARSOR_EXPORTED T kron(const T&, const T&);
// NOLINTEND(bugprone-macro-parentheses)

SPARSOR_INSTANTIATE(Tensor)
SPARSOR_INSTANTIATE(SparseTensor)

}  // namespace sparsor
