// A linear function, noted once and then run on many arguments together. They lie along an extra
// last axis, which leaves the axes that a step names as they are.
#pragma once

#include <sparsor/jacobian.hpp>

#include "autodiff/recompute.hpp"

namespace sparsor::detail {

class BatchedMap {
 public:
  /// Runs f once, on `example`. Its steps must not depend on the argument's numbers.
  BatchedMap(const DenseFunction& f, const Tensor& example);

  /// How many arguments are best given at once. It is 0 if an outer tape follows a step, if one
  /// cannot be run again, or if one is so large that nothing would be gained.
  Index best_count() const;
  /// f of each slice along the last axis, stacked the same way.
  Tensor operator()(const Tensor& arguments) const;

  struct Step {
    std::any what;
    SmallVector<Slot> sources;
    /// An input that has a source is left empty.
    Leaves constants;
    Shape shape;
    DType dtype;
  };

 private:
  /// Slot 0 is the argument, and step k makes slot k + 1.
  std::vector<Step> steps_;
  std::vector<Slot> last_reader_;
  Slot result_ = kConstant;
  Index largest_ = 0;
};

}  // namespace sparsor::detail
