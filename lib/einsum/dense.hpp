// Einstein summation over dense tensors, in steps that the sparse one uses too.
#pragma once

#include <algorithm>
#include <tuple>

#include "dense/subview.hpp"
#include "einsum/subscripts.hpp"

namespace sparsor::detail {

/// A tensor with a distinct label on each axis, and no axis of extent 1.
template <class T>
struct Labelled {
  T tensor;
  Labels labels;
};
using DenseTerm = Labelled<Tensor>;

/// The positions i < j below `count` with the least cost(i, j), the earliest among equals.
template <class Cost>
std::pair<std::size_t, std::size_t> cheapest_of(std::size_t count, const Cost& cost) {
  if (count == 2) return {0, 1};
  std::tuple best(cost(0, 1), std::size_t{0}, std::size_t{1});
  for (std::size_t j = 2; j < count; ++j) {
    for (std::size_t i = 0; i < j; ++i) best = std::min(best, {cost(i, j), i, j});
  }
  return {std::get<1>(best), std::get<2>(best)};
}

/// The labels of every term but those at the two positions.
template <class T>
LabelSet labels_of_others(const std::vector<Labelled<T>>& terms, std::size_t i = -1,
                          std::size_t j = -1) {
  LabelSet set;
  for (std::size_t k = 0; k < terms.size(); ++k) {
    if (k != i && k != j) set |= set_of(terms[k].labels);
  }
  return set;
}

/// Sums each term over the labels that no other has and that are not needed.
template <class T>
void sum_own_labels(std::vector<Labelled<T>>& terms, const LabelSet& needed) {
  for (std::size_t k = 0; k < terms.size(); ++k) {
    terms[k] = summed(terms[k], needed | labels_of_others(terms, k));
  }
}

/// Sums over the labels that are not needed.
DenseTerm summed(const DenseTerm& term, const LabelSet& needed);
/// Multiplies two terms, summing over the labels that are not needed.
DenseTerm contract_pair(const DenseTerm& a, const DenseTerm& b, const LabelSet& needed,
                        const Subscripts& subscripts);
/// The term with its axes in the order of `labels`, and extent 1 for those that it lacks.
Tensor aligned(const DenseTerm& term, const Labels& labels, const Subscripts& subscripts);

/// The whole summation, for terms of one dtype other than float16.
Tensor contract_dense(std::vector<DenseTerm> terms, const Subscripts& subscripts);

}  // namespace sparsor::detail
