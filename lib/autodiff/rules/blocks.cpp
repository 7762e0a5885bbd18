#include "autodiff/rules/blocks.hpp"

#include <sparsor/convert.hpp>

#include "dense/indexing.hpp"
#include "dense/record.hpp"
#include "dense/views.hpp"
#include "backend/cpu/streaming.hpp"

namespace sparsor::detail {
namespace {

/// A few results of this size fit the second-level cache, and malloc keeps them on its thread.
constexpr Index kBlockBytes = Index{1} << 15;

Tensor rows_of(const Tensor& x, Index first, Index last) {
  return view(x, with_extent(x.shape(), 0, last - first), strides_of(x), first * x.strides()[0]);
}

bool is_worth_blocks(const Tensor& cotangent, const Tensor& saved) {
  return saved.size() >= kLeastBytesForBlocks / item_bytes(saved.dtype()) &&
         !is_traced(cotangent) && !is_traced(saved);
}

}  // namespace

Tensor in_blocks_of_rows(Chain chain, const Tensor& cotangent, const Tensor& saved) {
  if (!is_worth_blocks(cotangent, saved)) return chain(cotangent, saved);
  const Index width = row_width(saved.shape());
  const Index rows = kBlockBytes / item_bytes(saved.dtype()) / width;
  if (rows == 0) return chain(cotangent, saved);
  const auto run = [&](Index first, Index last) {
    return chain(rows_of(cotangent, first, last), rows_of(saved, first, last));
  };
  Tensor result = allocate("grad", saved.shape(), run(0, 0).dtype());
  const Index item = item_bytes(result.dtype());
  parallel_for(saved.shape()[0], 8 * rows, [&](Index begin, Index end) {
    const Outlet outlet(result.size() * item);
    for (; begin < end; begin += rows) {
      const Tensor block = contiguous(run(begin, std::min(begin + rows, end)));
      outlet.write(bytes(result) + (begin * width * item), bytes(block), block.size() * item);
    }
  });
  return result;
}

Tensor in_blocks(Chain chain, const Tensor& cotangent, const Tensor& saved) {
  if (cotangent.shape() != saved.shape() || !is_worth_blocks(cotangent, saved)) {
    return chain(cotangent, saved);
  }
  if (!cotangent.is_contiguous() || !saved.is_contiguous()) {
    return in_blocks_of_rows(chain, cotangent, saved);
  }
  return reshaped(in_blocks_of_rows(chain, flattened(cotangent), flattened(saved)), saved.shape());
}

}  // namespace sparsor::detail
