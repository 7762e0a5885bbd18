#include "backend/cpu/program/pass.hpp"

#include <algorithm>
#include <bit>

namespace sparsor::detail {

inline Index Pass::ready_reads(Stretch rest) {
  Index count = rest.count;
  for (auto& [reader, cursor, left] : reads_) {
    if (left == 0) {
      const Index first = cursor.is_in_tile ? rest.in_tile : rest.first;
      const bool stays = cursor.item == 0;
      left = std::min(rest.count, stays ? reader.rest_of_row(first) : reader.best_count(first));
      const void* elements = stays ? reader.address_of(first) : reader.read(first, left);
      slots_[cursor.slot] = static_cast<std::byte*>(const_cast<void*>(elements));
    }
    count = std::min(count, left);
  }
  return count;
}

inline void Pass::run_block(Index first, Index count, const StreamingWriter& writer) {
  std::byte** const slots = slots_.data();
  // At other lengths an accumulator goes over some elements twice, and would read its own results.
  const bool is_direct = std::has_single_bit(static_cast<std::size_t>(count));
  for (const auto& [slot, to, spare] : overwrites_)
    slots[slot] = is_direct ? to->at(first) : spare.data();
  for (const auto& [loop, out, in, accumulator, terms, fetches, copies] : instructions_) {
    for (const Cursor& cursor : fetches) fetch_ahead(slots[cursor.slot], count * cursor.item);
    if (loop != nullptr) {
      const std::array<const void*, kMostOperands> operands{slots[in[0]], slots[in[1]],
                                                            slots[in[2]], slots[in[3]]};
      loop(slots[out], operands.data(), count);
    } else {
      accumulator(terms, slots, count);
    }
    for (const auto& [slot, to] : copies)
      writer.write(to->at(first), slots[slot], count * item_bytes(to->dtype));
  }
  for (const auto& [slot, to, spare] : overwrites_) {
    if (!is_direct) std::memcpy(to->at(first), spare.data(), count * item_bytes(to->dtype));
  }
  for (auto& [reader, cursor, left] : reads_) {
    slots[cursor.slot] += count * cursor.item;
    left -= count;
  }
  for (const auto& [start, cursor] : writes_) slots[cursor.slot] += count * cursor.item;
}

void Pass::run(Stretch stretch, const StreamingWriter& writer) {
  for (Read& read : reads_) {
    if (read.cursor.is_in_tile) read.reader.restart(stretch.in_tile + stretch.count);
  }
  for (const auto& [start, cursor] : writes_) {
    const Index first = cursor.is_in_tile ? stretch.in_tile : stretch.first;
    slots_[cursor.slot] = start + (first * cursor.item);
  }
  while (stretch.count > 0) {
    // Only whole cache lines can be written past the cache.
    const Index past_line = streams_ ? stretch.first % std::min(block_length_, kCacheLine) : 0;
    const Index count = std::min(ready_reads(stretch), block_length_ - past_line);
    run_block(stretch.first, count, writer);
    stretch = {stretch.first + count, stretch.count - count, stretch.in_tile + count};
  }
}

}  // namespace sparsor::detail
