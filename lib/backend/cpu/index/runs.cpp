// Between the ways to describe runs of consecutive rows. Most runs are short and of no set length,
// so these loops avoid a branch on where one ends.
#include <numeric>

#include "backend/index.hpp"

namespace sparsor::detail {
namespace {

/// Finds the starts of the runs after that of row `rows.begin - 1`, up to that of the last row.
template <class Id, class Start>
void find_starts(const Id* ids, Interval rows, Start* starts) {
  const Index first = rows.begin == 0 ? 0 : ids[rows.begin - 1] + 1;
  const Index last = ids[rows.end - 1];
  const Index begin = first_where(rows.begin, rows.end, [&](Index r) { return ids[r] >= first; });
  auto least = static_cast<Start>(rows.end);
  std::fill(starts + first, starts + last + 1, least);
  for (Index row = rows.end; row-- > begin;) starts[ids[row]] = static_cast<Start>(row);
  for (Index run = last; run >= first; --run) starts[run] = least = std::min(least, starts[run]);
}

/// The array in which run s counts from first_of(s), in steps of `Step`.
template <int Step, class First>
IndexArray fill_runs(const IndexArray& starts, Index bound, const First& first_of) {
  constexpr Index kStride = 16;  // a run writes this many at once, and the next mends the excess
  const Index runs = run_count(starts);
  IndexArray result(starts[runs], bound);
  parallel_for(result.size(), kGrain, [&](Index begin, Index end) {
    Index run = first_where(0, runs, [&](Index s) { return starts[s + 1] > begin; });
    result.visit([&]<class I>(I* __restrict out) {
      using Wrapping = std::make_unsigned_t<I>;
      for (Index row = begin; row < end; ++run) {
        const Index stop = std::min(starts[run + 1], end);
        auto number = static_cast<Wrapping>(first_of(run) + (Step * (row - starts[run])));
        for (; row < stop && row + kStride <= end; row += kStride, number += Step * kStride) {
          for (Wrapping k = 0; k < kStride; ++k) out[row + k] = static_cast<I>(number + (Step * k));
        }
        for (; row < stop; ++row, number += Step) out[row] = static_cast<I>(number);
        row = stop;
      }
    });
  });
  return result;
}

}  // namespace

IndexArray backend::starts_from_ids(const IndexArray& ids, Index runs) {
  const Index rows = ids.size();
  IndexArray starts(runs + 1, rows);
  starts.visit([&]<class Start>(Start* out) {
    parallel_for(rows, kGrain, [&](Index begin, Index end) {
      ids.visit([&](const auto* in) { find_starts(in, {begin, end}, out); });
    });
    std::fill(out + (rows == 0 ? 0 : ids[rows - 1] + 1), out + runs + 1, static_cast<Start>(rows));
  });
  return starts;
}

IndexArray backend::starts_from_lengths(const IndexArray& lengths) {
  const std::vector<Index> offsets =
      chunk_offsets(lengths.size(), kGrain, [&](Index first, Index last) {
        return lengths.visit(
            [=](const auto* in) { return std::accumulate(in + first, in + last, Index{0}); });
      });
  IndexArray starts(lengths.size() + 1, offsets.back());
  starts.set(0, 0);
  parallel_for(lengths.size(), kGrain, [&](Index first, Index last) {
    for (Index run = first, end = offsets[first / kGrain]; run < last; ++run)
      starts.set(run + 1, end += lengths[run]);
  });
  return starts;
}

IndexArray backend::ids_from_starts(const IndexArray& starts) {
  return fill_runs<0>(starts, run_count(starts), [](Index run) { return run; });
}

IndexArray backend::counting_runs(const IndexArray& firsts, const IndexArray& starts, Index bound) {
  return fill_runs<1>(starts, bound, [&](Index run) { return firsts[run]; });
}

// Row i of a meets row k of b after all of a's earlier rows have met all of b, and after it has
// met b's earlier rows itself.
std::array<IndexArray, 2> backend::pair_rows(const IndexArray& a_starts,
                                             const IndexArray& b_starts) {
  const Index a_count = a_starts[run_count(a_starts)];
  const Index b_rows = run_count(b_starts);
  const Index b_count = b_starts[b_rows];
  const Index bound = std::max(a_count, b_count);
  std::array pairs{IndexArray(a_count * b_count, bound), IndexArray(a_count * b_count, bound)};
  const Index rows = run_count(a_starts) * b_rows;
  if (rows == 0) return pairs;
  parallel_for(rows, grain_for(a_count * b_count / rows), [&](Index begin, Index end) {
    pairs[0].visit([&]<class I>(I* left) {
      I* right = pairs[1].as<I>();
      Index i = begin / b_rows;
      Index k = begin % b_rows;
      Index at = (a_starts[i] * b_count) + ((a_starts[i + 1] - a_starts[i]) * b_starts[k]);
      for (Index row = begin; row < end; ++row) {
        const Interval of_b{b_starts[k], b_starts[k + 1]};
        for (Index e = a_starts[i], stop = a_starts[i + 1]; e < stop; ++e) {
          for (Index f = of_b.begin; f < of_b.end; ++f, ++at) {
            left[at] = static_cast<I>(e);
            right[at] = static_cast<I>(f);
          }
        }
        if (++k == b_rows) std::tie(i, k) = std::pair(i + 1, 0);
      }
    });
  });
  return pairs;
}

}  // namespace sparsor::detail
