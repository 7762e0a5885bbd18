#include "sparse/pattern.hpp"

#include "dense/segments.hpp"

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

const IndexArray& Pattern::row_starts(int leading) const {
  struct RowStarts {
    IndexArray starts;
  };
  const auto build = [&] {
    const Coordinates rows = on_axes(*this, axis_range(0, leading));
    return RowStarts{
        starts_from_ids(flat_positions("rows", rows), element_count("rows", rows.shape))};
  };
  return cached<RowStarts>({leading}, build).starts;
}

// No lock is held while building, since that runs parallel loops. Two threads may both build; the
// results are equal, and the first one stays.
const void* Pattern::find_or_build(std::type_index type, const AxisList& key,
                                   FunctionRef<std::shared_ptr<const void>()> build) const {
  const std::pair name(type, key);
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = cache_.find(name); found != cache_.end()) return found->second.get();
  }
  std::shared_ptr<const void> built = build();
  const std::scoped_lock lock(mutex_);
  return cache_.try_emplace(name, std::move(built)).first->second.get();
}

bool same_entries(const Pattern& a, const Pattern& b) {
  if (&a == &b) return true;
  if (a.shape != b.shape || a.count != b.count) return false;
  return all_chunks(a.count, [&](Index begin, Index end) {
    for (int axis = 0; axis < a.rank(); ++axis) {
      for (Index i = begin; i < end; ++i) {
        if (a.axes[axis][i] != b.axes[axis][i]) return false;
      }
    }
    return true;
  });
}

}  // namespace sparsor::detail
