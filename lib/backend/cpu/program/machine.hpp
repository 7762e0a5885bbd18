// Runs a program on one tile of lines at a time, in stages: a pass of elementwise steps, or one
// other step. What one stage hands to a later one stays in a buffer of the tile's size.
#pragma once

#include "backend/cpu/program/pass.hpp"

namespace sparsor::detail {

/// A step's own primitive, on contiguous parts of its operand and its result. Not for elementwise
/// steps. `first` is the place of `out` in the whole result.
void run_on_part(const Work& work, const Strided& x, const Strided& out, Index first);

/// Each thread needs a Machine of its own.
class Machine {
 public:
  struct Plan {
    Plan(const Program& whole, Index lines);

    /// False for a closing fold, which is left to the machine's caller.
    bool runs(Index step) const;

    const Program* program;
    Index tile_lines;
    std::vector<std::vector<Index>> stages;
    std::vector<bool> is_handed_on;  ///< by step
    Index written_bytes = 0;
  };

  explicit Machine(const Plan& plan);

  /// The stretch counts lines.
  void run(Stretch lines, const StreamingWriter& writer);
  /// Where the present tile of a step's result is, if it is handed on.
  std::byte* tile_of(Index step) const { return tiles_[step].data(); }

 private:
  Stretch elements_in(Stretch lines, Index size) const;
  void run_step(Index number, Stretch lines, const StreamingWriter& writer) const;

  const Plan& plan_;
  TileBuffers tiles_;
  std::vector<std::optional<Pass>> passes_;  // by stage
};

}  // namespace sparsor::detail
