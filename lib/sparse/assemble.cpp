// Values of 4 or 8 bytes that no tape follows travel with their keys, and duplicates are summed
// while each sorted stretch is in cache. Other values follow a plan from `group`, to the same bits.
#include "sparse/assemble.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "core/runs.hpp"
#include "dense/record.hpp"
#include "dense/segments.hpp"
#include "kernels/outlet.hpp"
#include "sparse/access.hpp"
#include "sparse/grouping.hpp"
#include "sparse/packing.hpp"

namespace sparsor::detail {
namespace {

bool is_sorted_and_distinct(const Packing& packing, const Coordinates& coordinates) {
  return all_chunks(coordinates.count, [&](Index begin, Index end) {
    constexpr Index kKeys = 1024;
    std::array<Key, kKeys + 1> keys;
    for (; begin < end; begin += kKeys) {
      const Index count = std::min(kKeys + 1, coordinates.count - begin);
      packing.pack(coordinates, begin, begin + count, keys.data());
      const auto* stop = keys.cbegin() + count;
      if (std::adjacent_find(keys.cbegin(), stop, std::greater_equal()) != stop) return false;
    }
    return true;
  });
}

/// Sorted entries, in stretches whose duplicates are summed, with gaps between them.
template <class Item>
class Stretches {
 public:
  Stretches(const Array<Key>& keys, const Tensor& values)
      : keys_(keys.size()),
        values_(allocate("SparseTensor", values.shape(), values.dtype())),
        sum_(fold_kernels(Fold::sum, values.dtype()).blocks) {
    std::mutex mutex;
    const auto keep = [&](Keyed<Item> stretch, Index begin) {
      const Index end = sum_duplicates(stretch, begin);
      const std::scoped_lock lock(mutex);
      kept_.push_back({begin, end});
    };
    sort_with_items<Item>({keys.data(), elements<Item>(values), keys.size()},
                          {keys_.data(), elements<Item>(values_), keys.size()}, keep);
    std::ranges::sort(kept_, {}, &Interval::begin);
  }

  SparseTensor join(const Packing& packing, const Shape& shape, const Scalar& fill) const {
    std::vector<Index> offsets{0};
    for (const Interval stretch : kept_) {
      offsets.push_back(offsets.back() + stretch.end - stretch.begin);
    }
    const Index count = offsets.back();
    const bool has_gaps = count < keys_.size();
    Coordinates coordinates = allocate_coordinates(shape, count);
    const Tensor values = has_gaps ? allocate("SparseTensor", {count}, values_.dtype()) : values_;
    const Index stretches = std::ssize(kept_);
    parallel_for(stretches, grain_for(count / stretches), [&](Index first, Index last) {
      const Outlet outlet(count * sizeof(Item));
      for (Index s = first; s < last; ++s) {
        packing.unpack(&keys_[kept_[s].begin], offsets[s], offsets[s + 1], coordinates);
        if (!has_gaps) continue;
        outlet.write(elements<Item>(values) + offsets[s], elements<Item>(values_) + kept_[s].begin,
                     (offsets[s + 1] - offsets[s]) * sizeof(Item));
      }
    });
    return make_sparse(make_pattern(std::move(coordinates)), values, fill);
  }

 private:
  /// Writes the distinct entries from `kept` on, and returns where they end.
  Index sum_duplicates(Keyed<Item> in, Index kept) const {
    Key* keys = keys_.data();
    Item* items = elements<Item>(values_);
    for (Index next = 0; next < in.count; ++kept) {
      const Index first = next++;
      const Key key = in.keys[first];
      while (next < in.count && in.keys[next] == key) ++next;
      keys[kept] = key;
      items[kept] = next - first == 1 ? in.items[first] : total(in.items + first, next - first);
    }
    return kept;
  }

  [[gnu::noinline]] Item total(const Item* items, Index count) const {
    Item sum{};
    if (count <= leaf_rows(1)) {
      sum_(&sum, items, 1, {count, 1, 1});
    } else {
      const Tensor run =
          TensorAccess::over(Buffer::borrow(items, {}), values_.dtype(), {count}, count);
      std::memcpy(&sum, bytes(fold_segments(Fold::sum, run, one_run(count))), sizeof sum);
    }
    return sum;
  }

  Array<Key> keys_;
  Tensor values_;
  decltype(FoldKernels::blocks) sum_;
  std::vector<Interval> kept_;
};

template <class Item>
SparseTensor sort_entries(const Packing& packing, Coordinates coordinates, Tensor values,
                          const Scalar& fill) {
  Array<Key> keys = packing.pack_and_free(coordinates);
  const Stretches<Item> sorted(keys, contiguous(std::move(values)));
  keys = {};
  return sorted.join(packing, coordinates.shape, fill);
}

}  // namespace

SparseTensor assemble(Coordinates coordinates, Tensor values, const Scalar& fill) {
  const Index item = item_bytes(values.dtype());
  if (Packing::fits(coordinates.shape)) {
    const Packing packing(coordinates.shape);
    if (is_sorted_and_distinct(packing, coordinates)) {
      return make_sparse(make_pattern(std::move(coordinates)), std::move(values), fill);
    }
    if ((item == 4 || item == 8) && !is_traced(values)) {
      const auto sort = item == 4 ? sort_entries<std::int32_t> : sort_entries<std::int64_t>;
      return sort(packing, std::move(coordinates), std::move(values), fill);
    }
  }
  const Grouping grouping = group(std::move(coordinates));
  return make_sparse(grouping.pattern, fold_groups(Fold::sum, values, grouping), fill);
}

}  // namespace sparsor::detail
