// Sorting coordinates and gathering equal ones: the plan behind construction and most sparse ops.
#pragma once

#include <optional>

#include <sparsor/sparse_tensor.hpp>

#include "backend/reduce.hpp"
#include "sparse/pattern/pattern.hpp"

namespace sparsor::detail {

struct Grouping {
  /// The distinct coordinates, one for each group.
  PatternPtr pattern;
  /// The entries in sorted order, equal ones as they came; absent if that is the order they had.
  std::optional<IndexArray> order;
  /// Where each group starts in that order; absent if every group has one entry.
  std::optional<IndexArray> starts;

  std::vector<IndexArray> arrays() const;
};

Grouping group(Coordinates coordinates);

/// The entries grouped by their coordinates on these axes, in this order. Cached on the pattern.
Grouping group_by(const Pattern& pattern, const AxisList& axes);

/// The pattern with its axes in this order, and how its entries move. The same pattern if they
/// stay.
Grouping transposition(const PatternPtr& pattern, const AxisList& axes);

/// `starts`, spelled out even where every group has one entry.
IndexArray group_starts(const Grouping& grouping);
/// The group of each entry, in the entries' own order.
IndexArray group_ids(const Grouping& grouping);
/// The entries' rows in sorted order.
Tensor reorder(const Tensor& rows, const Grouping& grouping);
/// One row for each group: the fold of its entries' rows.
Tensor fold_groups(Fold fold, const Tensor& rows, const Grouping& grouping);

}  // namespace sparsor::detail
