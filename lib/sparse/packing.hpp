// Coordinates packed into one 64-bit key that sorts in row-major order.
#pragma once

#include "kernels/radix_sort.hpp"
#include "sparse/coordinates.hpp"

namespace sparsor::detail {

class Packing {
 public:
  static bool fits(const Shape& shape);
  explicit Packing(Shape shape);

  /// The coordinates may be of any shape that this one contains.
  Array<Key> pack(const Coordinates& coordinates) const;
  /// The same for entries [begin, end) alone, on this thread.
  void pack(const Coordinates& coordinates, Index begin, Index end, Key* out) const;
  /// Writes entries [begin, end) of `out` from their keys.
  void unpack(const Key* keys, Index begin, Index end, const Coordinates& out) const;

 private:
  Shape shape_;
  Dims shifts_;
};

}  // namespace sparsor::detail
