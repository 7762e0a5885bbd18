// Plans that bring the entries of two patterns together, with broadcasting.
#pragma once

#include <optional>

#include <sparsor/sparse_tensor.hpp>

#include "dense/indexing.hpp"
#include "sparse/pattern/pattern.hpp"

namespace sparsor::detail {

/// Where each entry of a result finds its operand.
struct Source {
  /// The operand's entry, or -1 for its fill; absent if entry i is simply entry i.
  std::optional<IndexArray> entries;
  Repeats repeats = Repeats::no;
};

struct Alignment {
  PatternPtr pattern;
  Source left, right;
};

/// x's value at each entry of the result.
Tensor values_at(const SparseTensor& x, const Source& source);

/// x broadcast to a shape, with each entry repeated along the axes that grow.
SparseTensor expanded(std::string_view call, const SparseTensor& x, const Shape& shape);

/// The elements that a stores.
Alignment align_left(std::string_view call, const PatternPtr& a, const PatternPtr& b);
/// The elements that both store. Neither is expanded on the way.
Alignment align_intersection(std::string_view call, const PatternPtr& a, const PatternPtr& b);

/// Two tensors on the elements that either stores.
struct Union {
  PatternPtr pattern;
  Tensor left, right;
};
Union unite(std::string_view call, const SparseTensor& a, const SparseTensor& b);

inline Alignment swapped(const Alignment& plan) { return {plan.pattern, plan.right, plan.left}; }

}  // namespace sparsor::detail
