// Triangles and diagonals of the matrices in the last two axes of either kind of tensor.
#include <sparsor/binary.hpp>
#include <sparsor/detail/fusion_scope.hpp>
#include <sparsor/factories.hpp>
#include <sparsor/matrices.hpp>
#include <sparsor/reductions.hpp>

#include "core/fail.hpp"
#include "dense/access.hpp"
#include "dense/views.hpp"
#include "sparse/access.hpp"
#include "sparse/pattern/match.hpp"
#include "sparse/rearrange.hpp"
#include "sparse/slicing.hpp"

namespace sparsor {

using namespace detail;

namespace {

void require_matrices(std::string_view call, const Shape& shape) {
  if (shape.size() < 2) fail<ShapeError>(call, "needs two axes or more, not shape ", shape);
}

/// The elements whose column minus their row is from `low` to `high`, and zeros.
Tensor band(std::string_view /*call*/, const Tensor& x, Index low, Index high) {
  if (x.size() == 0) return x;
  const Index rows = x.shape()[-2];
  const Tensor offsets = arange(1 - rows, x.shape()[-1]);
  const Tensor is_inside = logical_and(offsets >= low, offsets <= high);
  return where(view(is_inside, {rows, x.shape()[-1]}, {-1, 1}, rows - 1), x, zeros({}, x.dtype()));
}

/// The same for the entries alone.
SparseTensor stored_band(const SparseTensor& x, Index low, Index high) {
  const Pattern& pattern = *pattern_of(x);
  const Tensor is_inside = fusing([&] {
    const Tensor offsets = as_tensor(pattern.axes.back()) - as_tensor(pattern.axes[x.rank() - 2]);
    return logical_and(offsets >= low, offsets <= high);
  });
  return with_entries(x, nonzero_positions(is_inside));
}

SparseTensor band(std::string_view call, const SparseTensor& x, Index low, Index high) {
  if (has_zero_fill(x)) return stored_band(make_sparse(pattern_of(x), x.values()), low, high);
  require_room_for_entries(call, static_cast<double>(element_count(call, x.shape())), x.rank());
  return all_stored(band(call, to_dense(x), low, high));
}

template <AnyTensor T>
T diagonals(std::string_view call, T x, Index offset) {
  require_matrices(call, x.shape());
  if (offset != 0) {
    if constexpr (std::same_as<T, SparseTensor>) x = stored_band(x, offset, offset);
    const int axis = x.rank() - (offset > 0 ? 1 : 2);
    const Index extent = x.shape()[axis];
    const Index skipped = std::abs(std::clamp(offset, -extent, extent));
    x = sliced(x, axis, {skipped == extent ? 0 : skipped, extent - skipped, 1});
  }
  AxisList targets = axis_range(0, x.rank());
  --targets.back();
  return on_diagonal(x, targets);
}

Tensor dense(Tensor x) { return x; }
Tensor dense(const SparseTensor& x) { return to_dense(x); }

}  // namespace

template <AnyTensor T>
T triu(const T& x, Index offset) {
  require_matrices("triu", x.shape());
  return band("triu", x, offset, x.shape()[-1]);
}

template <AnyTensor T>
T tril(const T& x, Index offset) {
  require_matrices("tril", x.shape());
  return band("tril", x, -x.shape()[-2], offset);
}

template <AnyTensor T>
T matrix_transpose(const T& x) {
  require_matrices("matrix_transpose", x.shape());
  return permuted(x, swapped_axes(x.rank(), x.rank() - 2, x.rank() - 1));
}

template <AnyTensor T>
Tensor matrix_diagonal(const T& x, Index offset) {
  return dense(diagonals("matrix_diagonal", x, offset));
}

template <AnyTensor T>
Tensor trace(const T& x) {
  return dense(sum(diagonals("trace", x, 0), -1));
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SPARSOR_INSTANTIATE(T)                                       \
  template SPARSOR_EXPORTED T triu(const T&, Index);                 \
  template SPARSOR_EXPORTED T tril(const T&, Index);                 \
  template SPARSOR_EXPORTED T matrix_transpose(const T&);            \
  template SPARSOR_EXPORTED Tensor matrix_diagonal(const T&, Index); \
  template SPARSOR_EXPORTED Tensor trace(const T&);
// NOLINTEND(bugprone-macro-parentheses)
SPARSOR_INSTANTIATE(Tensor)
SPARSOR_INSTANTIATE(SparseTensor)

}  // namespace sparsor
