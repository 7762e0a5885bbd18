// The axes are put in memory order and read as [outer, rows, width], where the rows are the folded
// axes and the width is the kept axes that lie inside all of them. One pass folds each leaf of a
// fixed number of rows, in parallel, and further passes fold the leaves' results. So the order of
// operations is a tree that depends on the shape and strides alone.
#include "dense/reduce/folds.hpp"

#include <algorithm>

#include <sparsor/convert.hpp>

#include "backend/cpu/block_reader.hpp"
#include "dense/record.hpp"
#include "dense/steps.hpp"

namespace sparsor::detail {
namespace {

/// Folding reads without writing, so a chunk needs more elements to be worth a task.
constexpr Index kChunk = 2 * kGrain;

class Pass {
 public:
  Pass(Fold fold, const Tensor& x, Index outer, Index rows, Index width, DType dtype)
      : x_(x),
        dtype_(dtype),
        kernel_(fold_kernels(fold, dtype).blocks),
        outer_(outer),
        rows_(rows),
        width_(width),
        leaf_(std::min(rows, leaf_rows(width))),
        leaves_(ceil_div(rows, leaf_)),
        out_(allocate("reduce", {outer * leaves_ * width}, dtype)) {
    if (width <= kBlock) {
      fold_whole_rows();
    } else {
      fold_strips();
    }
  }

  Index leaves() const { return leaves_; }
  const Tensor& result() const { return out_; }

 private:
  Index first_element(Index leaf) const {
    return ((leaf / leaves_ * rows_) + (leaf % leaves_ * leaf_)) * width_;
  }
  Index rows_in(Index leaf) const { return std::min(leaf_, rows_ - (leaf % leaves_ * leaf_)); }
  std::byte* destination(Index leaf, Index column = 0) const {
    return bytes(out_) + (((leaf * width_) + column) * item_bytes(dtype_));
  }

  void fold_whole_rows() const {
    const Index leaf_size = leaf_ * width_;
    const Index at_once = leaves_ == 1 ? ceil_div(leaf_rows(1), leaf_size) : 1;
    parallel_for(outer_ * leaves_, ceil_div(kChunk, leaf_size), [&](Index begin, Index end) {
      Reader reader(x_, dtype_);
      for (Index leaf = begin; leaf < end; leaf += at_once) {
        const Index count = std::min(at_once, end - leaf);
        const void* in = reader.read(first_element(leaf), count * rows_in(leaf) * width_);
        kernel_(destination(leaf), in, count, {rows_in(leaf), width_, width_});
      }
    });
  }

  /// Very wide rows are folded a strip of columns at a time, whose totals stay in cache.
  void fold_strips() const {
    const bool in_place = x_.is_contiguous() && x_.dtype() == dtype_;
    const Index strip = in_place ? 4 * kBlock : kBlock;
    const Index strips = ceil_div(width_, strip);
    const Index item = item_bytes(dtype_);
    parallel_for(
        outer_ * leaves_ * strips, ceil_div(kChunk, leaf_ * strip), [&](Index begin, Index end) {
          Reader reader(x_, dtype_);
          const Array<std::byte> block(in_place ? 0 : leaf_ * strip * item);
          for (Index task = begin; task < end; ++task) {
            const Index leaf = task / strips;
            const Index column = task % strips * strip;
            const Index columns = std::min(strip, width_ - column);
            const Index first = first_element(leaf) + column;
            for (Index row = 0; !in_place && row < rows_in(leaf); ++row) {
              reader.copy(first + (row * width_), columns, &block[row * columns * item]);
            }
            kernel_(destination(leaf, column), in_place ? bytes(x_) + (first * item) : block.data(),
                    1, {rows_in(leaf), columns, in_place ? width_ : columns});
          }
        });
  }

  const Tensor& x_;
  DType dtype_;
  decltype(FoldKernels::blocks) kernel_;
  Index outer_, rows_, width_, leaf_, leaves_;
  Tensor out_;
};

Tensor fold_rows(Fold fold, const Tensor& x, Index outer, Index rows, Index width, DType dtype) {
  const Pass pass(fold, x, outer, rows, width, dtype);
  if (pass.leaves() == 1) return pass.result();
  return fold_rows(fold, pass.result(), outer, pass.leaves(), width, dtype);
}

Tensor fold_nothing(Fold fold, const Shape& shape, DType dtype) {
  Tensor identities = allocate("reduce", shape, dtype);
  const Index size = identities.size();
  fold_kernels(fold, dtype).blocks(bytes(identities), nullptr, 1, {0, size, size});
  return identities;
}

Tensor fold_in_memory_order(Fold fold, const Tensor& x, const AxisList& axes, DType dtype) {
  const Shape& shape = x.shape();
  AxisList by_memory = axis_range(0, x.rank());
  std::erase_if(by_memory, [&](int axis) { return shape[axis] == 1; });
  std::ranges::sort(by_memory, {},
                    [&](int axis) { return std::pair(-std::abs(x.strides()[axis]), axis); });
  AxisList outer;
  AxisList folded;
  AxisList inner;
  for (const int axis : by_memory) {
    if (std::ranges::count(axes, axis) == 0) {
      inner.push_back(axis);
    } else {
      folded.push_back(axis);
      outer = concatenated({outer, std::exchange(inner, {})});
    }
  }
  const auto count = [&](const AxisList& some) {
    return element_count("reduce", extents_of(shape, some));
  };
  const Tensor flat = fold_rows(fold, permuted_view(x, concatenated({outer, folded, inner})),
                                count(outer), count(folded), count(inner), dtype);

  const AxisList order = concatenated({outer, inner});
  const Dims packed = row_major_strides(extents_of(shape, order));
  Dims strides(shape.size(), 0);
  for (std::size_t k = 0; k < order.size(); ++k) strides[order[k]] = packed[k];
  return contiguous(view(flat, collapsed(shape, axes), strides));
}

}  // namespace

Shape collapsed(const Shape& shape, const AxisList& axes) {
  Dims extents = dims_of(shape);
  for (const int axis : axes) extents[axis] = 1;
  return extents;
}

Tensor fold_axes(Fold fold, const Tensor& x, const AxisList& axes, DType dtype) {
  Tensor result = x.size() == 0 ? fold_nothing(fold, collapsed(x.shape(), axes), dtype)
                                : fold_in_memory_order(fold, x, axes, dtype);
  return is_traced(x) ? record(step::FoldAxes{fold, axes}, {x}, std::move(result)) : result;
}

}  // namespace sparsor::detail
