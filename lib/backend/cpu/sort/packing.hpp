// Coordinates packed into one 64-bit key that sorts in row-major order.
#pragma once

#include "backend/cpu/sort/keys.hpp"
#include "backend/cpu/streaming.hpp"

namespace sparsor::detail {

class Packing {
 public:
  static bool fits(const Shape& shape);
  explicit Packing(Shape shape);

  /// The result keeps what it reads alive.
  KeySource keys_of(const Coordinates& coordinates) const;
  /// From a user's rows of integers, which it checks as `split_rows` does.
  KeySource keys_of(const Strided& rows) const;
  /// The keys of entries [begin, end), on this thread.
  void pack(const Coordinates& coordinates, Index begin, Index end, Key* out) const;
  /// Writes entries [begin, end) of `out` from their keys.
  void unpack(const Key* keys, Index begin, Index end, const Coordinates& out,
              const StreamingWriter& writer) const;

 private:
  Shape shape_;
  Dims shifts_;
};

}  // namespace sparsor::detail
