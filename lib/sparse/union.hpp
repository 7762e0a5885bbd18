// Two sparse tensors on the elements that either stores, with broadcasting.
#pragma once

#include <optional>

#include <sparsor/op_names.hpp>
#include <sparsor/sparse_tensor.hpp>

#include "backend/cpu/sort/merge.hpp"

namespace sparsor::detail {

class Union {
 public:
  Union(std::string_view call, const SparseTensor& a, const SparseTensor& b);

  const PatternPtr& pattern() const { return pattern_; }
  /// Each operand's element at every entry of that pattern.
  Tensor left() const { return spelled_out(0); }
  Tensor right() const { return spelled_out(1); }
  /// `apply(op, left(), right())`, with neither written out unless a gradient needs it.
  Tensor combined(BinaryOp op) const;

 private:
  Tensor spelled_out(int side) const;

  /// Broadcast to one shape.
  std::array<SparseTensor, 2> sides_;
  /// Absent if their patterns are equal.
  std::optional<Merge> merge_;
  PatternPtr pattern_;
};

}  // namespace sparsor::detail
