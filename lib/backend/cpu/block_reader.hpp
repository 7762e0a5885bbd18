// The one iterator over strided memory. It hands out any run of a tensor's elements, in row-major
// order, as a contiguous array of the dtype that a loop wants: in place where the tensor already is
// like that, and otherwise through a small block. So loops know no strides, broadcasts or casts.
#pragma once

#include <sparsor/tensor.hpp>

#include "core/memory/array.hpp"
#include "backend/cpu/elementwise/loops.hpp"

namespace sparsor::detail {

/// Elements in a block that stays in the first-level cache beside a few others.
inline constexpr Index kBlock = 512;

/// Each thread needs a Reader of its own.
class Reader {
 public:
  /// Reads x as if it were broadcast to `shape` and converted to `dtype`. x must outlive this.
  Reader(const Tensor& x, const Shape& shape, DType dtype);
  Reader(const Tensor& x, DType dtype) : Reader(x, x.shape(), dtype) {}

  /// Elements [begin, begin + count), valid until the next call.
  const void* read(Index begin, Index count);
  template <Element T>
  const T* read(Index begin, Index count) {
    return static_cast<const T*>(read(begin, count));
  }
  /// Writes the same elements to `out`.
  void copy(Index begin, Index count, void* out);
  /// The reverse, with no conversion, for a view of a tensor that was just allocated.
  void write(Index begin, Index count, const void* in) const;

  /// How many elements from `begin` on are best read in one call.
  Index best_count(Index begin) const;

 private:
  Index offset_of(Index position) const;
  const std::byte* in_place(Index begin, Index count) const;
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
