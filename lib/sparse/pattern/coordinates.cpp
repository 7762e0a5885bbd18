#include "sparse/pattern/coordinates.hpp"

#include "backend/elementwise.hpp"
#include "core/fail.hpp"
#include "dense/access.hpp"
#include "dense/device.hpp"

namespace sparsor::detail {

Coordinates side_by_side(const Coordinates& left, const Coordinates& right) {
  Dims extents = dims_of(left.shape);
  for (const Index extent : right.shape) extents.push_back(extent);
  Coordinates both{extents, left.count, left.axes};
  both.axes.insert(both.axes.end(), right.axes.begin(), right.axes.end());
  return both;
}

Coordinates join_lists(const std::vector<Coordinates>& lists, int along, const Shape& shape) {
  Index total = 0;
  for (const Coordinates& list : lists) total += list.count;
  Coordinates joined = allocate_coordinates(shape, total);
  Index start = 0;
  Index shift = 0;
  for (const Coordinates& list : lists) {
    for (int axis = 0; axis < rank_of(shape) && list.count > 0; ++axis) {
      const Strided to = raw(joined.axes[axis]).part(start, list.count);
      if (axis != along) {
        backend::copy(raw(list.axes[axis]), to);
      } else {
        const Tensor by = constant("concatenate", shift, to.dtype);
        backend::elementwise(signature(BinaryOp::add, to.dtype),
                             std::array{raw(list.axes[axis]), raw(by)}, to);
      }
    }
    start += list.count;
    shift += list.shape[along];
  }
  return joined;
}

IndexArray flat_positions(std::string_view call, const Coordinates& coordinates) {
  if (coordinates.axes.size() == 1) return coordinates.axes[0];
  const Index size = element_count(call, coordinates.shape);
  const Index* extents = coordinates.shape.begin();
  return backend::tabulate(coordinates.count, size, [&](Index entry) {
    Index position = 0;
    for (std::size_t axis = 0; axis < coordinates.axes.size(); ++axis) {
      position = (position * extents[axis]) + coordinates.axes[axis][entry];
    }
    return position;
  });
}

Coordinates unflatten(const IndexArray& positions, const Shape& shape) {
  if (shape.size() == 1) return {shape, positions.size(), {positions}};
  Coordinates result{shape, positions.size(), {}};
  const Dims strides = row_major_strides(shape);
  for (int axis = 0; axis < rank_of(shape); ++axis) {
    result.axes.push_back(backend::tabulate(
        positions.size(), shape[axis], [&, stride = strides[axis], extent = shape[axis]](Index i) {
          return positions[i] / stride % extent;
        }));
  }
  return result;
}

void require_index_rows(std::string_view call, const Tensor& indices, const Shape& shape) {
  require_valid(call, shape);
  require_integers(call, "coordinates", indices);
  const int rank = rank_of(shape);
  if (indices.rank() != 2 || indices.shape()[1] != rank) {
    fail<ShapeError>(call, "coordinates into shape ", shape, " must have shape (n, ", rank,
                     "), not ", indices.shape(),
                     indices.rank() == 2 && indices.shape()[0] == rank ? "; transpose them" : "");
  }
}

void fail_outside(std::string_view call, const Tensor& indices, const Shape& shape,
                  OutsideShape outside) {
  const Tensor row =
      view(indices, {shape.size()}, {indices.strides()[1]}, outside.entry * indices.strides()[0]);
  fail<IndexError>(call, "coordinate ", Shape(row.to_vector<Index>()), " of entry ", outside.entry,
                   " is outside shape ", shape);
}

Coordinates read_coordinates(std::string_view call, const Tensor& indices, const Shape& shape) {
  require_index_rows(call, indices, shape);
  try {
    return backend::split_rows(raw(on_host(call, indices)), indices.shape()[0], shape,
                               Negative::refused);
  } catch (const OutsideShape& outside) {
    fail_outside(call, indices, shape, outside);
  }
}

}  // namespace sparsor::detail
