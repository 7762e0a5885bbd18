// Which results of a program take the memory of an input that nothing will read again. Such a
// result is written to lines that have just been read, so an update of a vector moves a third fewer
// bytes.
#pragma once

#include "dense/fusion/node.hpp"

namespace sparsor::detail {

/// A node that is about to run as one step of a program.
struct StepNode {
  const Node* node;
  bool is_written;
};

/// For each step, the buffer that its result may overwrite, or a null one.
std::vector<Buffer> reusable_inputs(const Program& program, std::span<const StepNode> nodes);

}  // namespace sparsor::detail
