#include "kernels/product_plan.hpp"

#include "core/shapes.hpp"

namespace sparsor::detail {
namespace {

constexpr Index kMostTasks = 256;
constexpr Index kMostPiecesOfRow = 16;

Index row_length(const CompressedRows& m, Index row) { return m.starts[row + 1] - m.starts[row]; }

}  // namespace

ProductPlan::ProductPlan(const ProductPatterns& patterns, SplitBy split)
    : patterns_(patterns), triples_(patterns.a.starts.size() - 1) {
  const Index rows = triples_.size();
  const auto measure = [this](Index first, Index last) { return measure_rows(first, last); };
  least_entries_ = chunk_offsets(rows, grain_for(16), measure).back();
  const auto work = [&](Index row) { return 1 + row_length(patterns.a, row) + triples_[row]; };
  Index share = 0;  // summed in fractions, so that it cannot overflow
  for (Index row = 0; row < rows; ++row) share += triples_[row] / kMostTasks;
  const Index grain = std::max({kGrain, patterns.width / 64, share});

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
  const auto& [a, b, width] = patterns_;
  Index least = 0;
  for (Index row = first; row < last; ++row) {
    Index longest = 0;
    Index triples = 0;
    for (Index e = a.starts[row]; e < a.starts[row + 1]; ++e) {
      const Index coming = a.columns[std::min(e + 16, a.columns.size() - 1)];
      b.starts.visit([coming](const auto* starts) { __builtin_prefetch(starts + coming); });
      const Index length = row_length(b, a.columns[e]);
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
