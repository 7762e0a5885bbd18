// How large the terms of a summation get. The figures for sparse terms are upper bounds that follow
// from the operands' degrees, since an average would hide the one hub that makes a product huge.
#pragma once

#include <array>

#include "einsum/terms.hpp"

namespace sparsor::detail {

/// A coordinate's degree is the number of entries that have it. These describe one axis.
struct Degrees {
  static constexpr Index kBuckets = 31;

  double coordinates;  ///< how many occur
  double greatest;
  double norm;  ///< the 2-norm of them all
  /// The share of that norm in each class of coordinates, which tells hubs at different places
  /// apart.
  std::array<float, kBuckets> profile;
};

/// The most entries that agree on all of several labels, which their own degrees cannot show.
struct JointDegree {
  LabelSet labels;
  double greatest;
};

struct Estimate {
  LabelSet labels;
  double entries = 1;
  bool is_sparse = false;
  /// For each label of a sparse term, in ascending order of labels.
  std::vector<Degrees> degrees{};
  std::vector<JointDegree> joint_degrees{};
};

Estimate dense_estimate(const LabelSet& labels, const Subscripts& subscripts);
/// From the pattern's degrees, which are cached on it; or as if its entries were spread evenly.
enum class Survey { degrees, count_alone };
/// It may meet another term on all the labels of a `neighbours` set at once.
Estimate sparse_estimate(const SparseTerm& term, Survey survey,
                         const std::vector<LabelSet>& neighbours = {});
/// A sparse term that stores every element.
Estimate full_estimate(const LabelSet& labels, const Subscripts& subscripts);

/// The product of two sparse terms, with nothing summed: one entry wherever two of theirs meet.
Estimate joined(const Estimate& a, const Estimate& b);
/// A sparse term summed over the labels that are not needed, with at most so many entries.
Estimate projected(const Estimate& term, const LabelSet& needed, double most_entries);

}  // namespace sparsor::detail
