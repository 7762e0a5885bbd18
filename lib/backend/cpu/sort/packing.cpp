#include "backend/cpu/sort/packing.hpp"

#include <algorithm>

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
                     const StreamingWriter& writer) const {
  for (int axis = 0; axis < rank_of(shape_); ++axis) {
    unpack_bits(keys, static_cast<int>(shifts_[axis]), bits_for(shape_[axis]), out.axes[axis],
                begin, end, writer);
  }
}

KeySource Packing::keys_of(const Coordinates& coordinates) const {
  return {coordinates.count, [packing = *this, coordinates](Index begin, Index end, Key* out) {
            packing.pack(coordinates, begin, end, out);
          }};
}

KeySource Packing::keys_of(const Strided& rows) const {
  const auto read = [packing = *this, rows](Index begin, Index end, Key* out) {
    const Index rank = rank_of(packing.shape_);
    BlockReader reader(rows, DType::int64);
    const auto* listed =
        rank > 0 ? reader.read<Index>(begin * rank, (end - begin) * rank) : nullptr;
    if (pack_rows(listed, end - begin, packing.shape_, packing.shifts_, out)) return;
    backend::split_rows(rows, rows.shape[0], packing.shape_,
                        Negative::refused);  // throws at the first
  };
  return {rows.shape[0], read, rows.data, rows.strides[0] * item_bytes(rows.dtype)};
}

}  // namespace sparsor::detail
