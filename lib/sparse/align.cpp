#include "sparse/align.hpp"

#include "core/memory_limit.hpp"
#include "sparse/grouping.hpp"
#include "sparse/merge.hpp"

namespace sparsor::detail {
namespace {

/// The source of a result's entries, given where they are in an expanded operand.
Source through(const Source& expansion, const IndexArray& entries) {
  if (!expansion.entries) return {entries, Repeats::no};
  const IndexArray& original = *expansion.entries;
  return {IndexArray::generate(entries.size(), original.size(),
                               [&](Index i) { return entries[i] < 0 ? -1 : original[entries[i]]; }),
          Repeats::maybe};
}

}  // namespace

Tensor values_at(const SparseTensor& x, const Source& source) {
  return source.entries ? gather(x.values(), *source.entries, source.repeats, x.fill())
                        : x.values();
}

std::pair<PatternPtr, Source> expand(std::string_view call, const PatternPtr& pattern,
                                     const Shape& shape) {
  if (pattern->shape == shape) return {pattern, {}};
  if (pattern->count == 0 || try_element_count(shape) == 0) {
    return {empty_pattern(shape), {IndexArray(0, 0)}};
  }
  const int rank = rank_of(shape);
  const int added = rank - pattern->rank();
  AxisList grown;
  auto entries = static_cast<double>(pattern->count);
  for (int axis = 0; axis < rank; ++axis) {
    if (axis >= added && pattern->shape[axis - added] == shape[axis]) continue;
    grown.push_back(axis);
    entries *= static_cast<double>(shape[axis]);
  }
  constexpr double kPlanBytes = 32;  // for each entry: its sort key, twice, and its sources
  require_memory(call, entries * (kPlanBytes + (4.0 * rank)));

  const Shape grown_shape = extents_of(shape, grown);
  const Index copies = element_count(call, grown_shape);
  const Index count = pattern->count * copies;
  const IndexArray origins =
      IndexArray::generate(count, pattern->count, [copies](Index i) { return i / copies; });
  const Coordinates offsets = unflatten(
      IndexArray::generate(count, copies, [copies](Index i) { return i % copies; }), grown_shape);
  Coordinates repeated{shape, count, std::vector<IndexArray>(rank)};
  for (std::size_t k = 0; k < grown.size(); ++k) repeated.axes[grown[k]] = offsets.axes[k];
  for (const int axis : other_axes(grown, rank)) {
    repeated.axes[axis] = pick(pattern->axes[axis - added], origins, shape[axis]);
  }
  const Grouping sorted = group(std::move(repeated));
  return {sorted.pattern,
          {sorted.order ? pick(origins, *sorted.order, pattern->count) : origins, Repeats::maybe}};
}

Alignment align_union(std::string_view call, const PatternPtr& a, const PatternPtr& b) {
  const Shape shape = broadcast_shapes(call, a->shape, b->shape);
  const auto [left, left_source] = expand(call, a, shape);
  const auto [right, right_source] = expand(call, b, shape);
  if (same_entries(*left, *right)) return {left == a ? left : right, left_source, right_source};
  Merged merged = merge(*left, *right);
  return {make_pattern(std::move(merged.coordinates)), through(left_source, merged.left),
          through(right_source, merged.right)};
}

}  // namespace sparsor::detail
