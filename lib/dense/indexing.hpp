// Moving the rows of a tensor (its slices along axis 0) by a plan. These are the value passes of
// most sparse ops. Positions are in range, which `read_positions` sees to.
#pragma once

#include <sparsor/tensor.hpp>

#include "backend/index.hpp"
#include "core/plan_cache.hpp"

namespace sparsor::detail {

/// Whether a plan names any row twice; if not, its gradient needs no sum.
enum class Repeats { no, maybe };

/// True if so many rows are better visited one by one than by a pass over all.
constexpr bool are_few(Index rows, Index all) { return rows < all / 4; }

/// The index array that `build` makes from another and some numbers. For a device it is kept with
/// that other, since making and sending it would take far longer than the op.
template <class Tag, class Build>
IndexArray planned_for(Device device, const IndexArray& source, std::initializer_list<Index> facts,
                       const Build& build) {
  if (device == Device::cpu) return build();
  return cached_with<ArrayPlan<Tag>>(source, facts, [&] { return ArrayPlan<Tag>{build()}; }).array;
}

/// Row i is row positions[i] of x, or `fill` where that is -1.
Tensor gather(const Tensor& x, const IndexArray& positions, Repeats repeats,
              const Scalar& fill = 0);

/// Run s of the result is the elements of a contiguous vector from firsts[s] on.
Tensor gather_runs(const Tensor& x, const IndexArray& firsts, const IndexArray& starts,
                   Repeats repeats);

/// Run s of the result repeats row s.
Tensor repeat_rows(const Tensor& by_run, const IndexArray& starts);

/// `rows` rows of `fill`, with row i of x at positions[i] unless that is -1. None may repeat.
Tensor scatter(const Tensor& x, const IndexArray& positions, Index rows, const Scalar& fill = 0);

/// The slices at these positions along any axis.
SPARSOR_EXPORTED Tensor taken(const Tensor& x, const IndexArray& positions, int axis);

/// For each element of a result that is shaped like x off this axis, the element of x at its own
/// position along it.
Tensor taken_along(const Tensor& x, const IndexArray& positions, int axis, const Shape& shape);

/// The integers, flattened and checked against an extent. `role` names one of them in an error.
/// Those on a device are copied back the first time.
IndexArray read_positions(std::string_view call, std::string_view role, const Tensor& integers,
                          Index extent, Negative negative);

/// The row-major positions of the elements that are not zero.
IndexArray nonzero_positions(const Tensor& x);

}  // namespace sparsor::detail
