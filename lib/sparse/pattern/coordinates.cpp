#include "sparse/pattern/coordinates.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "dense/access.hpp"
#include "backend/cpu/block_reader.hpp"

namespace sparsor::detail {

Coordinates allocate_coordinates(const Shape& shape, Index count) {
  Coordinates result{shape, count, {}};
  for (const Index extent : shape) result.axes.emplace_back(count, extent);
  return result;
}

Coordinates on_axes(const Coordinates& coordinates, const AxisList& axes) {
  Coordinates result{extents_of(coordinates.shape, axes), coordinates.count, {}};
  for (const int axis : axes) result.axes.push_back(coordinates.axes[axis]);
  return result;
}

Coordinates of_entries(const Coordinates& coordinates, const IndexArray& entries) {
  Coordinates result{coordinates.shape, entries.size(), {}};
  for (int axis = 0; axis < rank_of(coordinates.shape); ++axis) {
    result.axes.push_back(pick(coordinates.axes[axis], entries, coordinates.shape[axis]));
  }
  return result;
}

Coordinates side_by_side(const Coordinates& left, const Coordinates& right) {
  Dims extents = dims_of(left.shape);
  for (const Index extent : right.shape) extents.push_back(extent);
  Coordinates both{extents, left.count, left.axes};
  both.axes.insert(both.axes.end(), right.axes.begin(), right.axes.end());
  return both;
}

Coordinates join_lists(const std::vector<Coordinates>& lists, const Shape& shape) {
  Index total = 0;
  for (const Coordinates& list : lists) total += list.count;
  Coordinates joined = allocate_coordinates(shape, total);
  Index start = 0;
  for (const Coordinates& list : lists) {
    parallel_for(list.count, kGrain, [&](Index begin, Index end) {
      for (int axis = 0; axis < rank_of(shape); ++axis) {
        for (Index i = begin; i < end; ++i) joined.axes[axis].set(start + i, list.axes[axis][i]);
      }
    });
    start += list.count;
  }
  return joined;
}

IndexArray flat_positions(std::string_view call, const Coordinates& coordinates) {
  if (coordinates.axes.size() == 1) return coordinates.axes[0];
  const Index size = element_count(call, coordinates.shape);
  const Index* extents = coordinates.shape.begin();
  return IndexArray::generate(coordinates.count, size, [&](Index entry) {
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
    result.axes.push_back(IndexArray::generate(
        positions.size(), shape[axis], [&, stride = strides[axis], extent = shape[axis]](Index i) {
          return positions[i] / stride % extent;
        }));
  }
  return result;
}

IndexRows::IndexRows(std::string_view call, const Tensor& indices, const Shape& shape)
    : call_(call), indices_(indices), shape_(shape) {
  require_valid(call, shape);
  require_integers(call, "coordinates", indices);
  const int rank = rank_of(shape);
  if (indices.rank() != 2 || indices.shape()[1] != rank) {
    fail<ShapeError>(call, "coordinates into shape ", shape, " must have shape (n, ", rank,
                     "), not ", indices.shape());
  }
}

Coordinates IndexRows::split() const {
  const int rank = rank_of(shape_);
  Coordinates result = allocate_coordinates(shape_, count());
  if (rank == 0) return result;
  parallel_for(result.count, grain_for(rank), [&](Index begin, Index end) {
    Reader reader(indices_, DType::int64);
    const Index count = end - begin;
    const auto* rows = reader.read<Index>(begin * rank, count * rank);
    std::uint64_t signs = 0;  // negative for a coordinate below 0 or past the last
    for (int axis = 0; axis < rank; ++axis) {
      result.axes[axis].visit(
          [=, &signs, last = static_cast<std::uint64_t>(shape_[axis] - 1)]<class I>(I* out) {
            std::uint64_t found = 0;
#pragma GCC unroll 4
            for (Index i = 0; i < count; ++i) {
              const auto coordinate = static_cast<std::uint64_t>(rows[(i * rank) + axis]);
              found |= coordinate | (last - coordinate);
              out[begin + i] = static_cast<I>(coordinate);
            }
            signs |= found;
          });
    }
    if (static_cast<Index>(signs) < 0) fail_on_first_outside();
  });
  return result;
}

void IndexRows::fail_on_first_outside() const {
  const int rank = rank_of(shape_);
  const auto is_inside = [](Index coordinate, Index extent) {
    return coordinate >= 0 && coordinate < extent;
  };
  Reader reader(indices_, DType::int64);
  const auto row = [&](Index entry) {
    return std::span(reader.read<Index>(entry * rank, rank), rank);
  };
  Index entry = 0;
  while (entry + 1 < count() && std::ranges::equal(row(entry), shape_, is_inside)) ++entry;
  const std::span outside = row(entry);
  fail<IndexError>(call_, "coordinate ", Shape(Dims(outside.begin(), outside.end())), " of entry ",
                   entry, " is outside shape ", shape_);
}

}  // namespace sparsor::detail
