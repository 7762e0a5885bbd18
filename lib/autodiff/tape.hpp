// The record of one differentiated call, and the backward pass over it.
#pragma once

#include <deque>

#include "autodiff/rules/rules.hpp"
#include "core/memory/array.hpp"

namespace sparsor::detail {

class Tape {
 public:
  /// Runs f, recording every step that depends on the inputs. DTypeError for an integer input.
  Tape(std::string_view call, const LeafFunction& f, const Leaves& inputs);

  /// f's result, which only outer tapes follow.
  const Tensor& output() const { return output_; }

  /// The inputs' gradients. Several threads may call this at once.
  Leaves pull(const Tensor& cotangent) const;
  /// The same, freeing each step's saved tensors once they are used.
  Leaves pull_once(const Tensor& cotangent) &&;

  /// One value that the tape follows: an input, or an output of a step. The first output's node
  /// holds the step.
  struct Node {
    Shape shape;
    DType dtype;
    Interval outputs{};  ///< the slots of all the step's outputs
    SmallVector<Slot> sources{};
    Backward backward{};
  };

 private:
  Leaves run_backward(const Tensor& cotangent, FunctionRef<void(Slot)> release) const;

  std::deque<Node> nodes_;  // by slot, the inputs first
  Index input_count_;
  Tensor output_;
  Slot output_slot_ = kConstant;
};

}  // namespace sparsor::detail
