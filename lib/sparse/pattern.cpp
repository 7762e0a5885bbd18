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

Index Pattern::find(const Index* coordinates) const {
  const auto compare = [&](Index entry) -> Index {
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      if (axes[axis][entry] != coordinates[axis]) return axes[axis][entry] - coordinates[axis];
    }
    return 0;
  };
  const Index entry = first_where(0, count, [&](Index e) { return compare(e) >= 0; });
  return entry < count && compare(entry) == 0 ? entry : -1;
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
