#include "sparse/union.hpp"

#include <cstring>

#include <sparsor/binary.hpp>

#include "dense/elementwise.hpp"
#include "dense/indexing.hpp"
#include "dense/record.hpp"
#include "backend/cpu/streaming.hpp"
#include "sparse/access.hpp"
#include "sparse/pattern/align.hpp"

namespace sparsor::detail {
namespace {

using PieceBytes = std::array<std::byte, Merge::kMostInPiece * kLargestItemBytes>;

/// One operand in the dtype that a loop reads, to be spelled out a piece at a time.
struct Side {
  Side(std::string_view call, const SparseTensor& x, DType dtype)
      : values(x.dtype() == dtype ? x.values() : converted_copy(call, x.values(), dtype)),
        fills(converted_copy(call, broadcast_view(fill_of(x), {Merge::kMostInPiece}), dtype)) {}

  void spell_out(const Merge& merge, int side, Index piece, PieceBytes& block) const {
    with_item(values.dtype(), [&]<class Item>(Item) {
      std::memcpy(block.data(), bytes(fills), merge.length(piece) * sizeof(Item));
      merge.put(side, piece, elements<Item>(values), reinterpret_cast<Item*>(block.data()));
    });
  }

  Tensor values, fills;
};

}  // namespace

Union::Union(std::string_view call, const SparseTensor& a, const SparseTensor& b) {
  const Shape shape = broadcast_shapes(call, a.shape(), b.shape());
  sides_ = {expanded(call, a, shape), expanded(call, b, shape)};
  const PatternPtr& left = pattern_of(sides_[0]);
  const PatternPtr& right = pattern_of(sides_[1]);
  if (same_entries(*left, *right)) {
    pattern_ = left == pattern_of(a) ? left : right;
  } else {
    pattern_ = merge_.emplace(*left, *right).pattern();
  }
}

Tensor Union::spelled_out(int side) const {
  const SparseTensor& x = sides_[side];
  return merge_ ? scatter(x.values(), merge_->places(side), pattern_->count, x.fill()) : x.values();
}

Tensor Union::combined(BinaryOp op) const {
  const auto& [a, b] = sides_;
  if (!merge_ || is_traced(a.values()) || is_traced(b.values())) return apply(op, left(), right());
  const Kernel& kernel = find_kernel(op, promote(a.dtype(), b.dtype()));
  const std::array sides{Side(name(op), a, kernel.input), Side(name(op), b, kernel.input)};
  Tensor result = allocate(name(op), {pattern_->count}, kernel.output);
  const Index item = item_bytes(kernel.output);
  merge_->for_pieces([&](Index begin, Index end) {
    const Outlet outlet(result.size() * item);
    alignas(kCacheLine) std::array<PieceBytes, 3> blocks;
    const std::array<const void*, 2> in{&blocks[0], &blocks[1]};
    for (Index piece = begin; piece < end; ++piece) {
      for (const int side : {0, 1}) sides[side].spell_out(*merge_, side, piece, blocks[side]);
      kernel.loop(&blocks[2], in.data(), merge_->length(piece));
      outlet.write(bytes(result) + (merge_->offset(piece) * item), &blocks[2],
                   merge_->length(piece) * item);
    }
  });
  return astype(std::move(result), kernel.result);
}

}  // namespace sparsor::detail
