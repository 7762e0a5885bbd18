// Moving either kind of tensor along an axis: pad, roll and flip.
#include "core/fail.hpp"
#include "dense/access.hpp"
#include "dense/views.hpp"
#include "sparse/access.hpp"
#include "sparse/joining.hpp"
#include "sparse/ranges.hpp"
#include "sparse/slicing.hpp"

namespace sparsor {

using namespace detail;

namespace {

Tensor padded(const Tensor& x, int axis, std::array<Index, 2> widths, const Scalar& value,
              const Shape& shape) {
  const Tensor element = constant("pad", value, x.dtype());
  const auto margin = [&](Index width) {
    return broadcasted(element, with_extent(shape, axis, width));
  };
  return joined(std::vector{margin(widths[0]), x, margin(widths[1])}, axis, shape);
}

SparseTensor padded(const SparseTensor& x, int axis, std::array<Index, 2> widths,
                    const Scalar& value, const Shape& shape) {
  const auto margin = [&](Index width) {
    return all_fill(with_extent(shape, axis, width), value, x.dtype());
  };
  if (!same_fill(x, margin(0)))
    return joined(std::vector{margin(widths[0]), x, margin(widths[1])}, axis, shape);
  Coordinates moved{shape, x.nnz(), pattern_of(x)->axes};
  moved.axes[axis] =
      mapped(moved.axes[axis], shape[axis], [by = widths[0]](Index at) { return at + by; });
  return make_sparse(make_pattern(std::move(moved)), x.values(), x.fill());
}

}  // namespace

template <AnyTensor T>
T pad(const T& x, int axis, Index before, Index after, Scalar value) {
  axis = resolve_axis("pad", axis, x.shape());
  if (before < 0 || after < 0)
    fail<ValueError>("pad", "cannot add ", std::min(before, after),
                     " slices; use slice to drop some");
  const auto longer = [](Index extent, Index by) {
    return extent + std::min(by, kExtentLimit - extent);
  };
  const Shape shape = with_extent(x.shape(), axis, longer(longer(x.shape()[axis], before), after));
  require_valid("pad", shape);
  return padded(x, axis, {before, after}, fitted("pad", value, x.dtype()), shape);
}

template <AnyTensor T>
T roll(const T& x, int axis, Index shift) {
  axis = resolve_axis("roll", axis, x.shape());
  const Index extent = x.shape()[axis];
  const Index wrapped = extent == 0 ? 0 : ((shift % extent) + extent) % extent;
  if (wrapped == 0) return x;
  const Index rest = extent - wrapped;
  return joined(std::vector{sliced(x, axis, {rest, wrapped, 1}), sliced(x, axis, {0, rest, 1})},
                axis, x.shape());
}

template <AnyTensor T>
T flip(const T& x, int axis) {
  axis = resolve_axis("flip", axis, x.shape());
  return sliced(x, axis, resolve_slice("flip", {.step = -1}, x.shape()[axis]));
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SPARSOR_INSTANTIATE(T)                                          \
  template SPARSOR_EXPORTED T pad(const T&, int, Index, Index, Scalar); \
  template SPARSOR_EXPORTED T roll(const T&, int, Index);               \
  template SPARSOR_EXPORTED T flip(const T&, int);
// NOLINTEND(bugprone-macro-parentheses)
SPARSOR_INSTANTIATE(Tensor)
SPARSOR_INSTANTIATE(SparseTensor)

}  // namespace sparsor
