#include "autodiff/rules/blocks.hpp"

#include <sparsor/convert.hpp>

#include "backend/elementwise.hpp"
#include "dense/record.hpp"
#include "dense/views.hpp"

namespace sparsor::detail {
namespace {

Tensor rows_of(const Tensor& x, Index first, Index last) {
  return view(x, with_extent(x.shape(), 0, last - first), strides_of(x), first * x.strides()[0]);
}

}  // namespace

Tensor in_blocks_of_rows(Chain chain, const Tensor& cotangent, const Tensor& saved) {
  const Index rows =
      is_traced(cotangent) || is_traced(saved) ? 0 : backend::rows_in_block(raw(saved));
  if (rows == 0) return chain(cotangent, saved);
  const auto make = [&](Index first, Index last) {
    const Tensor block =
        contiguous(chain(rows_of(cotangent, first, last), rows_of(saved, first, last)));
    return std::pair(raw(block).part(0, block.size()), TensorAccess::buffer(block));
  };
  Tensor result = allocate("grad", saved.shape(), make(0, 0).first.dtype);
  backend::join_blocks(rows, make, raw(result));
  return result;
}

Tensor in_blocks(Chain chain, const Tensor& cotangent, const Tensor& saved) {
  if (cotangent.shape() != saved.shape()) return chain(cotangent, saved);
  if (!cotangent.is_contiguous() || !saved.is_contiguous() || is_traced(cotangent) ||
      is_traced(saved)) {
    return in_blocks_of_rows(chain, cotangent, saved);
  }
  return reshaped(in_blocks_of_rows(chain, flattened(cotangent), flattened(saved)), saved.shape());
}

}  // namespace sparsor::detail
