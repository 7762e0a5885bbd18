// Which nodes run together in one program, and in what order the programs run.
#pragma once

#include "dense/fusion/node.hpp"

namespace sparsor::detail {

struct Batch {
  /// Places in the list of nodes, ascending.
  std::vector<Index> members;
  Tiling tiling;
};

/// The most equal lines into which a node and the source of this operand can both be cut, so that
/// each line of one reads only that line of the other; 0 if they cannot share a program.
Index lines_in_common(const Node& reader, const Node::Operand& operand);

/// The nodes come in order of birth, know their `place`, and include every pending one they read.
std::vector<Batch> schedule(std::span<const NodePtr> nodes);

}  // namespace sparsor::detail
