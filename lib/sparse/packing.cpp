#include "sparse/packing.hpp"

#include <algorithm>
#include <bit>

namespace sparsor::detail {
namespace {

int bits_for(Index extent) {
  return static_cast<int>(std::bit_width(static_cast<Key>(std::max<Index>(extent - 1, 0))));
}

}  // namespace

bool Packing::fits(const Shape& shape) {
  int bits = 0;
  for (const Index extent : shape) bits += bits_for(extent);
  return bits <= kMostBits;
}

Packing::Packing(Shape shape) : shape_(std::move(shape)), shifts_(shape_.size(), 0) {
  for (int axis = rank_of(shape_) - 1; axis > 0; --axis) {
    shifts_[axis - 1] = shifts_[axis] + bits_for(shape_[axis]);
  }
}

void Packing::pack(const Coordinates& coordinates, Index begin, Index end, Key* out) const {
  std::fill(out, out + (end - begin), 0);
  for (int axis = 0; axis < rank_of(shape_); ++axis) {
    coordinates.axes[axis].visit([=, shift = shifts_[axis]]<class I>(const I* in) {
      for (Index i = begin; i < end; ++i) {
        out[i - begin] |= Key{static_cast<std::make_unsigned_t<I>>(in[i])} << shift;
      }
    });
  }
}

void Packing::unpack(const Key* keys, Index begin, Index end, const Coordinates& out) const {
  for (int axis = 0; axis < rank_of(shape_); ++axis) {
    const Key mask = (Key{1} << bits_for(shape_[axis])) - 1;
    out.axes[axis].visit([=, shift = shifts_[axis]]<class I>(I* items) {
      for (Index i = begin; i < end; ++i)
        items[i] = static_cast<I>((keys[i - begin] >> shift) & mask);
    });
  }
}

Array<Key> Packing::pack(const Coordinates& coordinates) const {
  Array<Key> keys(coordinates.count);
  parallel_for(keys.size(), kGrain,
               [&](Index begin, Index end) { pack(coordinates, begin, end, &keys[begin]); });
  return keys;
}

}  // namespace sparsor::detail
