// The record of one differentiated call, and the backward pass over it.
#pragma once

#include <deque>
#include <map>

#include "autodiff/joint.hpp"
#include "autodiff/segment.hpp"
#include "core/memory/array.hpp"

namespace sparsor::detail {

class Tape {
 public:
  /// Runs f, recording every step that depends on the inputs. DTypeError for an integer input.
  Tape(std::string_view call, const LeafFunction& f, const Leaves& inputs);

  /// f's results, which only outer tapes follow.
  const Leaves& outputs() const { return outputs_; }

  /// True if a step brought its own rule, which may read the cotangent's numbers.
  bool has_own_rules() const { return has_own_rules_; }

  bool has_joints() const { return !joints_.empty(); }

  /// The inputs' gradients. Several threads may call this at once.
  Leaves pull(const Leaves& cotangents) const;
  /// The same, freeing each step's saved tensors once they are used.
  Leaves pull_once(const Leaves& cotangents) &&;

  /// The steps from a slot on, as a function from some earlier values to some results.
  struct Stage {
    Slot start;
    std::vector<Slot> sources, results;
  };
  const Stage& whole() const { return whole_; }
  /// The sources' gradients, from the results' cotangents.
  Leaves pull(const Stage& stage, const Leaves& cotangents) const;

  /// One value that the tape follows: an input, or an output of a step. The first output's node
  /// holds the step.
  struct Node {
    Shape shape;
    DType dtype;
    Device device;
    Interval outputs{};  ///< the slots of all the step's outputs
    SmallVector<Slot> sources{};
    Backward backward{};
    /// If the step is in a checkpoint, this stands in for `backward`.
    std::shared_ptr<const Segment> segment{};
  };

  const std::deque<Node>& nodes() const { return nodes_; }

  /// The joint steps, by the slot of their output.
  using Joints = std::map<Slot, std::shared_ptr<Partners>>;

 private:
  void require_suited(const Leaves& cotangents) const;
  Leaves run_pass(std::string_view call, FunctionRef<Leaves()> backward) const;
  Leaves run_backward(const Stage& stage, const Leaves& cotangents,
                      FunctionRef<void(Slot)> release) const;

  std::deque<Node> nodes_;  // by slot, the inputs first
  Joints joints_;
  Stage whole_;
  Leaves outputs_;
  bool has_own_rules_ = false;
};

}  // namespace sparsor::detail
