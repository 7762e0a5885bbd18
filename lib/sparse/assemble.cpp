// Values of 4 or 8 bytes that no tape follows travel with their keys, and duplicates are summed
// while each sorted stretch is in cache. Other values follow a plan from `group`, to the same bits.
#include "sparse/assemble.hpp"

#include <algorithm>

#include "dense/record.hpp"
#include "dense/reduce/segments.hpp"
#include "backend/cpu/streaming.hpp"
#include "backend/cpu/sort/radix_sort.hpp"
#include "sparse/access.hpp"
#include "sparse/pattern/grouping.hpp"
#include "backend/cpu/sort/packing.hpp"

namespace sparsor::detail {
namespace {

bool travels_with_keys(const Tensor& values) {
  const Index item = item_bytes(values.dtype());
  return (item == 4 || item == 8) && !is_traced(values);
}

/// Closes up the first entry of each key, and moves the others to `room`, each with the new place
/// of that first entry for its key. Writing before testing leaves no branch to mispredict.
template <class Item>
[[gnu::noinline]] std::span<Entry<Item>> take_out_repeats(Keyed<Item> sorted, Entry<Item>* room) {
  Key previous = sorted.keys[0];
  Index repeats = 0;
#pragma GCC unroll 4
  for (Index i = 1; i < sorted.count; ++i) {
    const Entry<Item> entry = sorted[i];
    sorted.set(i - repeats, entry);
    room[repeats] = {static_cast<Key>(i - repeats - 1), entry.item};
    repeats += entry.key == std::exchange(previous, entry.key) ? 1 : 0;
  }
  return {room, room + repeats};
}

/// To the same bits as `fold_groups`.
Tensor sum_runs(const void* terms, const IndexArray& starts, DType dtype) {
  const Index count = starts[run_count(starts)];
  return fold_segments(
      Fold::sum, TensorAccess::over(Buffer::borrow(terms, {}), dtype, {count}, count), starts);
}

/// Leaves one entry for each key, and returns their number.
template <class Item>
Index sum_duplicates(Keyed<Item> sorted, Entry<Item>* spare, DType dtype) {
  const Index first = std::adjacent_find(sorted.keys, sorted.keys + sorted.count) - sorted.keys;
  if (first == sorted.count) return first;
  if (sorted.keys[0] == sorted.keys[sorted.count - 1]) {
    sorted.items[0] = *elements<Item>(sum_runs(sorted.items, one_run(sorted.count), dtype));
    return 1;
  }
  const Keyed<Item> rest = sorted.part(first, sorted.count);
  const std::span repeats = take_out_repeats(rest, spare);
  const Index count = std::ssize(repeats);

  // Each repeated key's items in a run of their own.
  const Array<Item> terms(std::min(2 * count, rest.count));
  const IndexArray starts(count + 1, rest.count);
  Index runs = 0;
  Key previous = ~Key{0};
  for (Index r = 0; r < count; ++r) {
    const Key place = repeats[r].key;
    repeats[runs].key = place;
    starts.set(runs, r + runs);
    terms[r + runs] = rest.items[place];
    runs += place != std::exchange(previous, place) ? 1 : 0;
    terms[r + runs] = repeats[r].item;
  }
  starts.set(runs, count + runs);
  const Tensor sums = sum_runs(terms.data(), starts.first(runs + 1), dtype);
  for (Index run = 0; run < runs; ++run) rest.items[repeats[run].key] = elements<Item>(sums)[run];
  return sorted.count - count;
}

/// The first `count` entries. They stay where they are unless that would waste much memory.
SparseTensor first_entries(Coordinates room, const Tensor& values, Index count,
                           const Scalar& fill) {
  const bool is_wasteful = count < room.count - (room.count / 4);
  for (int axis = 0; axis < rank_of(room.shape); ++axis) {
    IndexArray& kept = room.axes[axis];
    kept = is_wasteful
               ? IndexArray::generate(count, room.shape[axis], [&](Index i) { return kept[i]; })
               : kept.first(count);
  }
  room.count = count;
  const Tensor kept = view(values, {count}, {1});
  return make_sparse(make_pattern(std::move(room)), is_wasteful ? copy(kept) : kept, fill);
}

/// `keys` owns what it reads, so that the inputs can be freed halfway.
template <class Item>
SparseTensor sort_entries(KeySource keys, Tensor values, const Shape& shape, const Scalar& fill) {
  const Index most = keys.count;
  const DType dtype = values.dtype();
  std::optional<RadixSort<Item>> sort(std::in_place, std::exchange(keys, {}),
                                      elements<Item>(contiguous(std::exchange(values, {}))));
  const Packing packing(shape);
  Coordinates coordinates = allocate_coordinates(shape, most);
  values = allocate("SparseTensor", {most}, dtype);
  const auto write = [&](Keyed<Item> stretch, Index at) {
    const Outlet outlet(most * sizeof(Entry<Item>));
    packing.unpack(stretch.keys, at, at + stretch.count, coordinates, outlet);
    outlet.write(elements<Item>(values) + at, stretch.items, stretch.count * sizeof(Item));
  };
  const auto shorten = [&](Keyed<Item> stretch, Entry<Item>* spare) {
    return sum_duplicates(stretch, spare, dtype);
  };
  const Index count = sort->finish(shorten, write);
  sort.reset();
  return first_entries(std::move(coordinates), values, count, fill);
}

SparseTensor sort_entries(KeySource keys, Tensor values, const Shape& shape, const Scalar& fill) {
  return item_bytes(values.dtype()) == 4
             ? sort_entries<std::int32_t>(std::move(keys), std::move(values), shape, fill)
             : sort_entries<std::int64_t>(std::move(keys), std::move(values), shape, fill);
}

}  // namespace

SparseTensor assemble(Coordinates coordinates, Tensor values, const Scalar& fill) {
  if (Packing::fits(coordinates.shape)) {
    KeySource keys = Packing(coordinates.shape).keys_of(coordinates);
    if (is_ascending(keys, Ties::refused)) {
      return make_sparse(make_pattern(std::move(coordinates)), std::move(values), fill);
    }
    if (travels_with_keys(values) && !is_ascending(keys, Ties::allowed)) {
      coordinates.axes.clear();
      return sort_entries(std::move(keys), std::move(values), coordinates.shape, fill);
    }
  }
  const Grouping grouping = group(std::move(coordinates));
  return make_sparse(grouping.pattern, fold_groups(Fold::sum, values, grouping), fill);
}

SparseTensor assemble(const IndexRows& rows, const Tensor& values, const Scalar& fill) {
  if (Packing::fits(rows.shape()) && travels_with_keys(values)) {
    constexpr Index kGlance = 1024;
    const KeySource keys = Packing(rows.shape()).keys_of(rows);
    if (!is_ascending({std::min(keys.count, kGlance), keys.read}, Ties::allowed)) {
      return sort_entries(keys, values, rows.shape(), fill);
    }
  }
  return assemble(rows.split(), values, fill);
}

}  // namespace sparsor::detail
