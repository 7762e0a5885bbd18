#include "linalg/linear_system.hpp"

#include <sparsor/reductions.hpp>
#include <sparsor/structure.hpp>
#include <sparsor/unary.hpp>

#include "core/fail.hpp"
#include "core/function_ref.hpp"
#include "core/shapes.hpp"

namespace sparsor::detail {
namespace {

void require_finite(std::string_view call, std::string_view role, const Tensor& values,
                    FunctionRef<Shape(Index)> place) {
  const Tensor finite = isfinite(values);
  if (!all(finite).item<bool>()) {
    fail<ValueError>(call, "the ", role, " has a NaN or an infinity, at ",
                     place(argmin(reshape(finite, {-1}), 0).item<Index>()));
  }
}

}  // namespace

void require_finite(std::string_view call, std::string_view role, const Tensor& x) {
  require_finite(call, role, x, [&](Index position) { return place_of(position, x.shape()); });
}

void require_finite(std::string_view call, std::string_view role, const SparseTensor& x) {
  require_finite(call, role, x.values(), [&](Index entry) -> Shape {
    return select(x.indices(), 0, entry).to_vector<Index>();
  });
}

void require_regular(const Shape& shape, double reciprocal_condition, const Shape& place) {
  if (is_regular(reciprocal_condition)) return;
  fail<SingularError>("solve", "the matrix of shape ", shape,
                      place.size() > 0 ? text(" at index ", place, " of the batch") : "",
                      " is singular to working precision: after scaling, its reciprocal condition "
                      "number is ",
                      reciprocal_condition);
}

Shape place_of(Index position, const Shape& shape) {
  Dims place = dims_of(shape);
  for (int axis = rank_of(shape) - 1; axis >= 0; position /= shape[axis--]) {
    place[axis] = position % shape[axis];
  }
  return place;
}

}  // namespace sparsor::detail
