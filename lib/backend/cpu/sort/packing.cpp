#include "backend/cpu/sort/packing.hpp"

#include <algorithm>

#include "dense/access.hpp"
#include "backend/cpu/block_reader.hpp"
#include "backend/cpu/sort/key_loops.hpp"

namespace sparsor::detail {
namespace {

/// This leaves a key above all others, for a merge to end on.
constexpr int kMostBits = 63;

int bits_for(Index extent) { return bits_in(std::max<Index>(extent - 1, 0)); }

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
  if (shape_.size() == 0) std::fill(out, out + (end - begin), 0);
  for (int axis = 0; axis < rank_of(shape_); ++axis) {
    pack_bits(coordinates.axes[axis], begin, end, static_cast<int>(shifts_[axis]), axis == 0, out);
  }
}

void Packing::unpack(const Key* keys, Index begin, Index end, const Coordinates& out,
                     const Outlet& outlet) const {
  for (int axis = 0; axis < rank_of(shape_); ++axis) {
    unpack_bits(keys, static_cast<int>(shifts_[axis]), bits_for(shape_[axis]), out.axes[axis],
                begin, end, outlet);
  }
}

KeySource Packing::keys_of(const Coordinates& coordinates) const {
  return {coordinates.count, [packing = *this, coordinates](Index begin, Index end, Key* out) {
            packing.pack(coordinates, begin, end, out);
          }};
}

KeySource Packing::keys_of(const IndexRows& rows) const {
  const auto read = [shifts = shifts_, rows](Index begin, Index end, Key* out) {
    const Index rank = rank_of(rows.shape());
    Reader reader(rows.indices(), DType::int64);
    const auto* listed =
        rank > 0 ? reader.read<Index>(begin * rank, (end - begin) * rank) : nullptr;
    if (!pack_rows(listed, end - begin, rows.shape(), shifts, out)) rows.fail_on_first_outside();
  };
  const Tensor& indices = rows.indices();
  return {rows.count(), read, bytes(indices), indices.strides()[0] * item_bytes(indices.dtype())};
}

Array<Key> Packing::pack_and_free(Coordinates& coordinates) const {
  Array<Key> keys(coordinates.count);
  parallel_for(keys.size(), kGrain,
               [&](Index begin, Index end) { pack(coordinates, begin, end, &keys[begin]); });
  coordinates.axes.clear();
  return keys;
}

}  // namespace sparsor::detail
