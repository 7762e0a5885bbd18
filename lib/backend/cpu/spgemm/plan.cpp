#include "backend/cpu/spgemm/plan.hpp"

#include <numeric>

namespace sparsor::detail {
namespace {

constexpr Index kMostTasks = 256;
constexpr Index kMostPiecesOfRow = 16;

Index row_length(const CompressedRows& m, Index row) { return m.starts[row + 1] - m.starts[row]; }

}  // namespace

ProductPlan::ProductPlan(const ProductPatterns& patterns, SplitBy split)
    : patterns_(patterns),
      b_rows_(2 * patterns.a.columns.size(), patterns.b.columns.size()),
      triples_(run_count(patterns.a.starts)) {
  const Index rows = triples_.size();
  const auto measure = [this](Index first, Index last) { return measure_rows(first, last); };
  least_entries_ = chunk_offsets(rows, grain_for(16), measure).back();
  const auto work = [&](Index row) { return 1 + row_length(patterns.a, row) + triples_[row]; };
  const double triples = std::accumulate(triples_.begin(), triples_.end(), 0.0);  // may pass int64
  const Index grain =
      std::max({kGrain, patterns.width / 64, static_cast<Index>(triples / kMostTasks)});

  for (Index first = 0, last = 0; first < rows; first = last) {
    Index taken = 0;
    Index most_entries = 0;
    for (; last == first || (last < rows && taken + work(last) <= grain); ++last) {
      taken += work(last);
      most_entries += std::min(triples_[last], patterns.width);
    }
    add_tasks({first, last}, std::min(ceil_div(taken, grain), kMostPiecesOfRow), most_entries,
              split);
  }
}

Index ProductPlan::measure_rows(Index first, Index last) const {
  const CompressedRows& a = patterns_.a;
  const Index end = a.starts[last];
  patterns_.b.starts.visit([&](const auto* starts) {
    for (Index e = a.starts[first]; e < end; ++e) {
      __builtin_prefetch(starts + a.columns[std::min(e + kGatherAhead, end - 1)]);
      b_rows_.set(2 * e, starts[a.columns[e]]);
      b_rows_.set((2 * e) + 1, starts[a.columns[e] + 1]);
    }
  });
  Index least = 0;
  for (Index row = first; row < last; ++row) {
    Index longest = 0;
    Index triples = 0;
    for (Index e = a.starts[row]; e < a.starts[row + 1]; ++e) {
      const Index length = b_rows_[(2 * e) + 1] - b_rows_[2 * e];
      longest = std::max(longest, length);
      triples += length;
    }
    triples_[row] = triples;
    least += longest;
  }
  return least;
}

void ProductPlan::add_tasks(Interval rows, Index pieces, Index most_entries, SplitBy split) {
  const auto& [a, b, width] = patterns_;
  for (Index p = 0; p < pieces; ++p) {
    const auto piece_of = [&](Index begin, Index length) {
      return Interval{begin + (length * p / pieces), begin + (length * (p + 1) / pieces)};
    };
    Task task{rows, {0, a.columns.size()}, {0, width}, most_entries};
    if (pieces > 1 && split == SplitBy::columns) {
      task.columns = piece_of(0, width);
      task.most_entries = std::min(most_entries, task.columns.end - task.columns.begin);
    } else if (pieces > 1) {
      task.a_entries = piece_of(a.starts[rows.begin], row_length(a, rows.begin));
    }
    tasks_.push_back(task);
  }
}

}  // namespace sparsor::detail
