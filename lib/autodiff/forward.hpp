// Forward derivatives. A pullback is linear, so its own pullback goes forward.
#pragma once

#include <optional>

#include "autodiff/tape.hpp"

namespace sparsor::detail {

/// The tape of a whole backward pass would hold all that the checkpoints dropped. So a long tape
/// with checkpoints is turned round in stages, one at a time.
class Forward {
 public:
  /// The tape must outlive it.
  Forward(std::string_view call, const Tape& tape);

  bool has_stages() const { return stages_.size() > 1; }
  /// The outputs' changes for each set of the inputs' tangents. Sets that come together share the
  /// work of turning each stage.
  std::vector<Leaves> push(const std::vector<Leaves>& tangents);

 private:
  std::string_view call_;
  const Tape& tape_;
  std::vector<Tape::Stage> stages_;
  std::optional<Tape> turned_;
};

/// The same for one set, freeing saved tensors once they are used.
Leaves push_once(std::string_view call, Tape tape, const Leaves& tangents);

}  // namespace sparsor::detail
