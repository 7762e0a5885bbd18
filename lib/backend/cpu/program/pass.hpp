// Elementwise steps of one size, run together on one short block after another. Results that only
// they need live in a few blocks, used like registers, that stay in the first-level cache.
#pragma once

#include "backend/cpu/block_reader.hpp"
#include "backend/cpu/program/accumulator.hpp"
#include "backend/cpu/streaming.hpp"
#include "backend/program.hpp"

namespace sparsor::detail {

/// For each step of a program, a tile's worth of its result if a later stage reads that.
using TileBuffers = std::vector<Array<std::byte>>;

/// Elements from number `first` on, which the tile's buffers hold from place `in_tile` on.
struct Stretch {
  Index first, count, in_tile;
};

/// Each thread needs a Pass of its own.
class Pass {
 public:
  /// `streams` says whether results will be written past the cache.
  Pass(const Program& program, std::span<const Index> steps, const TileBuffers& tiles,
       bool streams);

  void run(Stretch stretch, const StreamingWriter& writer);

 private:
  /// The number of a pointer to the present block of some value.
  using Slot = std::uint32_t;

  /// A slot that moves through an array, block by block.
  struct Cursor {
    Slot slot;
    Index item;
    bool is_in_tile = false;
  };
  struct Read {
    BlockReader reader;
    /// Its item is 0 if it stays on the one number of each row.
    Cursor cursor;
    /// For how many more elements the slot is right.
    Index left = 0;
  };
  struct Write {
    std::byte* start;
    Cursor cursor;
  };
  /// A result that is not made in its place.
  struct Copy {
    Slot slot;
    const Strided* to;
  };
  /// A result that replaces an operand. Its lines were just read, so it is never streamed.
  struct Overwrite {
    Slot slot;
    const Strided* to;
    Array<std::byte> spare;
  };
  /// One op's loop, or terms for an accumulator.
  struct Instruction {
    Loop loop = nullptr;
    Slot out = 0;
    std::array<Slot, kMostOperands> in{};
    Accumulator accumulator = nullptr;
    std::vector<AccumulatorTerm> terms{};
    /// Memory that is fetched ahead meanwhile.
    std::vector<Cursor> fetches{};
    std::vector<Copy> copies{};
  };
  class Builder;

  /// Points the slots of the reads at the start of a stretch. Gives how far they all hold.
  Index ready_reads(Stretch rest);
  void run_block(Index first, Index count, const StreamingWriter& writer);

  Index block_length_ = 0;
  bool streams_;
  std::vector<std::byte*> slots_;
  std::vector<Read> reads_;
  std::vector<Write> writes_;
  std::vector<Overwrite> overwrites_;
  std::vector<Instruction> instructions_;
  Array<std::byte> registers_;
};

}  // namespace sparsor::detail
