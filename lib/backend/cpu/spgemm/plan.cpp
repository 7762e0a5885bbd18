#include "backend/cpu/spgemm/plan.hpp"

#include <numeric>

namespace sparsor::detail {
namespace {

constexpr Index kMostTasks = 256;
constexpr Index kMostPiecesOfRow = 16;
constexpr Index kLeastInPiece = 32;

Index row_length(const CompressedRows& m, Index row) { return m.starts[row + 1] - m.starts[row]; }

}  // namespace

ProductPlan::ProductPlan(const ProductPatterns& patterns)
    : patterns_(patterns),
      b_rows_(2 * patterns.a.columns.size(), patterns.b.columns.size()),
      triples_(run_count(patterns.a.starts)) {
  const Index rows = triples_.size();
  const auto measure = [this](Index first, Index last) { return measure_rows(first, last); };
  least_entries_ = chunk_offsets(rows, grain_for(16), measure).back();
  const auto work = [&](Index row) { return 1 + row_length(patterns.a, row) + triples_[row]; };
  const double triples = std::accumulate(triples_.begin(), triples_.end(), 0.0);  // may pass int64
  Meter::add_steps(static_cast<Index>(std::min(triples, 0x1p60)));
  has_few_triples_ = 64 * triples < static_cast<double>(patterns.width);
  const Index grain =
      std::max({kGrain, patterns.width / 64, static_cast<Index>(triples / kMostTasks)});

  for (Index first = 0, last = 0; first < rows; first = last) {
    Index taken = 0;
    Index most_entries = 0;
    for (; last == first || (last < rows && taken + work(last) <= grain); ++last) {
      taken += work(last);
      most_entries += std::min(triples_[last], patterns.width);
    }
    // Each piece searches every row of B that this row meets, so those must be long.
    const Index affordable = triples_[first] / kLeastInPiece / (1 + row_length(patterns.a, first));
    const Index pieces = std::min({ceil_div(taken, grain), kMostPiecesOfRow, affordable});
    add_tasks({first, last}, std::max<Index>(pieces, 1), most_entries);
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

void ProductPlan::add_tasks(Interval rows, Index pieces, Index most_entries) {
  const Index width = patterns_.width;
  for (Index p = 0; p < pieces; ++p) {
    const Interval columns{width * p / pieces, width * (p + 1) / pieces};
    tasks_.push_back(
        {rows, columns,
         pieces > 1 ? std::min(most_entries, columns.end - columns.begin) : most_entries});
  }
}

}  // namespace sparsor::detail
