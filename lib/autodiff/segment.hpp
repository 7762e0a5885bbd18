// The steps that one tape saw in one call of a checkpointed function. They hold only the tensors
// that came from outside, and get their backward functions by running again.
#pragma once

#include <map>

#include "autodiff/recompute.hpp"

namespace sparsor::detail {

class Segment {
 public:
  /// Steps come in the order of their slots.
  void add(const std::any& step, const Context& context, Slot first_output);
  /// The first output of the last step.
  Slot last_step() const { return steps_.back().first_output; }
  /// True if an outer tape follows something that it holds.
  bool is_followed() const;
  /// The backward function of each step up to the one with this first output, by that slot.
  std::map<Slot, Backward> replay(Slot last) const;

 private:
  struct Step {
    std::any what;
    SmallVector<Slot> sources;
    Slot first_output;
    /// The inputs that no step here made, and then the outputs if there is no `recompute`.
    Leaves held;
    Recompute recompute;
    Shape shape;
    DType dtype;
  };

  std::vector<Step> steps_;
  /// For each slot that is made here, the first output of the last step that reads it.
  std::map<Slot, Slot> last_reader_;
};

}  // namespace sparsor::detail
