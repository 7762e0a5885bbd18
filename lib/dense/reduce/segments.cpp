#include "dense/reduce/segments.hpp"

#include <sparsor/convert.hpp>

#include "backend/cpu/index/runs.hpp"
#include "dense/indexing.hpp"
#include "dense/record.hpp"
#include "dense/steps.hpp"
#include "backend/cpu/sort/radix_sort.hpp"

namespace sparsor::detail {
namespace {

/// Runs cut into leaves of a bounded length, and where each run's leaves start.
struct Leaves {
  IndexArray row_starts, leaf_starts;
};

Leaves cut_into_leaves(const IndexArray& starts, Index leaf) {
  const Index runs = run_count(starts);
  const std::vector<Index> offsets = chunk_offsets(runs, kGrain, [&](Index first, Index last) {
    Index count = 0;
    for (Index s = first; s < last; ++s) count += ceil_div(starts[s + 1] - starts[s], leaf);
    return count;
  });
  const Index total = offsets.back();
  const Leaves leaves{{total + 1, starts[runs]}, {runs + 1, total}};
  parallel_for(runs, kGrain, [&](Index first, Index last) {
    for (Index s = first, next = offsets[first / kGrain]; s < last; ++s) {
      leaves.leaf_starts.set(s, next);
      for (Index row = starts[s]; row < starts[s + 1]; row += leaf) {
        leaves.row_starts.set(next++, row);
      }
    }
  });
  leaves.row_starts.set(total, starts[runs]);
  leaves.leaf_starts.set(runs, total);
  return leaves;
}

Tensor fold_runs(Fold fold, const Tensor& x, const IndexArray& starts) {
  const Index width = row_width(x.shape());
  if (width == 0) {
    return allocate("segments", with_extent(x.shape(), 0, run_count(starts)), x.dtype());
  }
  const Index leaf = leaf_rows(width);
  const bool all_short = all_chunks(run_count(starts), [&](Index first, Index last) {
    return starts.visit([=]<class I>(const I* at) {
      I longest = 0;
      for (Index s = first; s < last; ++s) longest = std::max<I>(longest, at[s + 1] - at[s]);
      return longest <= leaf;
    });
  });
  if (!all_short) {
    const Leaves leaves = cut_into_leaves(starts, leaf);
    return fold_runs(fold, fold_runs(fold, x, leaves.row_starts), leaves.leaf_starts);
  }
  Tensor result = allocate("segments", with_extent(x.shape(), 0, run_count(starts)), x.dtype());
  const auto kernel = fold_kernels(fold, x.dtype()).segments;
  parallel_for_runs(starts, grain_for(width), [&](Index first, Index last) {
    kernel(bytes(result), bytes(x), starts, first, last, width);
  });
  return result;
}

}  // namespace

Tensor fold_segments(Fold fold, const Tensor& x, const IndexArray& starts) {
  const Tensor rows = contiguous(astype(untraced(x), compute_dtype(x.dtype())));
  Tensor result = astype(fold_runs(fold, rows, starts), x.dtype());
  return is_traced(x) ? record(step::FoldSegments{fold, starts}, {x}, std::move(result)) : result;
}

Tensor fold_by_ids(Fold fold, const Tensor& x, const IndexArray& ids, Index runs) {
  Array<Key> keys(ids.size());
  parallel_for(ids.size(), kGrain, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) keys[i] = ids[i] < 0 ? runs : ids[i];
  });
  const SortedKeys sorted = sort_keys(std::move(keys));
  const auto id_at = [key = sorted.keys.data()](Index i) { return static_cast<Index>(key[i]); };
  const Index kept = first_where(0, ids.size(), [&](Index i) { return id_at(i) == runs; });
  Tensor rows = sorted.order ? gather(x, *sorted.order, Repeats::no) : x;
  if (kept < ids.size()) rows = sliced(rows, 0, {0, kept, 1});
  return fold_segments(fold, rows, starts_from_ids(IndexArray::generate(kept, runs, id_at), runs));
}

}  // namespace sparsor::detail
