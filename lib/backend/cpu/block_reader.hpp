// The one iterator over strided memory. It hands out any run of its elements, in row-major
// order, as a contiguous array of the dtype that a loop wants: in place where they already are
// like that, and otherwise through a small block. So loops know no strides, broadcasts or casts.
#pragma once

#include <cstring>

#include "backend/cpu/elementwise/loops.hpp"
#include "backend/cpu/tuning.hpp"
#include "backend/strided.hpp"
#include "core/shapes.hpp"

namespace sparsor::detail {

/// Writes `count` copies of the item, and perhaps more of them within `room`.
template <class Item>
[[gnu::always_inline]] inline void fill_items(Item* out, Item item, Index count, Index room) {
  constexpr Index kStep = kCacheLine / sizeof(Item);
  std::array<Item, kLargestItemBytes / sizeof(Item)> vector;
  vector.fill(item);
  Index done = 0;
  for (; done < count && done + kStep <= room; done += kStep) {
    for (Index at = 0; at < kStep; at += std::ssize(vector))
      std::memcpy(out + done + at, &vector, sizeof vector);
  }
  for (; done < count; ++done) out[done] = item;
}

/// Each thread needs a BlockReader of its own.
class BlockReader {
 public:
  /// Reads x as if it were broadcast to the shape of `model` and converted to `dtype`.
  BlockReader(const Strided& x, const Strided& model, DType dtype);
  BlockReader(const Strided& x, DType dtype) : BlockReader(x, x, dtype) {}

  /// Elements [begin, begin + count), valid until the next call.
  const void* read(Index begin, Index count);
  template <Element T>
  const T* read(Index begin, Index count) {
    return static_cast<const T*>(read(begin, count));
  }
  /// Writes the same elements to `out`.
  void copy(Index begin, Index count, void* out);
  /// Writes all of them in tiles, on any threads, if neighbours in memory lie far apart in
  /// row-major order. Runs in that order would then fetch each cache line many times.
  bool try_copy_transposed(void* out) const;
  /// The reverse of `copy`, with no conversion.
  void write(Index begin, Index count, const void* in) const;

  /// For memory that has been written again, and now holds this many of the elements.
  void restart(Index size) {
    size_ = size;
    block_count_ = 0;
  }

  /// How many elements from `begin` on are best read in one call.
  Index best_count(Index begin) const;
  Index rest_of_row(Index position) const;
  /// True if its rows are long, and have no gaps.
  bool has_long_rows() const;
  /// True if its rows are long, and each repeats one element that needs no conversion.
  bool has_constant_rows() const;
  const std::byte* address_of(Index position) const;
  /// The address of these elements if they lie side by side, and otherwise null.
  const std::byte* in_place(Index begin, Index count) const;

 private:
  Index offset_of(Index position) const;
  template <class F>
  void for_each_tile(Index begin, Index count, const F& f) const;
  void gather(Index begin, Index count, std::byte* out) const;

  std::byte* data_;
  DType stored_;
  DType wanted_;
  Loop cast_;     // null if the dtypes are the same
  Dims extents_;  // innermost first, with neighbouring axes merged where their strides allow
  Dims strides_;
  Index size_ = 1;
  Index period_ = 1;  // broadcasting repeats the elements after this many

  Array<std::byte> gathered_;
  Array<std::byte> block_;
  Index block_begin_ = 0;
  Index block_count_ = 0;
};

}  // namespace sparsor::detail
