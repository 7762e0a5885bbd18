#include "dense/blocks.hpp"

#include <sparsor/convert.hpp>

#include "backend/elementwise.hpp"
#include "dense/record.hpp"
#include "dense/views.hpp"

namespace sparsor::detail {

Tensor rows_of(const Tensor& x, Index first, Index last) {
  return view(x, with_extent(x.shape(), 0, last - first), strides_of(x), first * x.strides()[0]);
}

Tensor joined_blocks(std::string_view call, Index rows, Index block_rows,
                     FunctionRef<Tensor(Index, Index)> make) {
  const Tensor model = make(0, 1);
  Tensor result = allocate(call, with_extent(model.shape(), 0, rows), model.dtype());
  const auto raw_block = [&](Index first, Index last) {
    const Tensor block = contiguous(make(first, last));
    return std::pair(raw(block).part(0, block.size()), TensorAccess::buffer(block));
  };
  backend::join_blocks(block_rows, raw_block, raw(result));
  return result;
}

Tensor by_rows(std::string_view call, const Tensor& x, FunctionRef<Tensor(const Tensor&)> f) {
  const Index rows = is_traced(x) || !x.is_contiguous() ? 0 : backend::rows_in_block(raw(x));
  if (rows == 0) return f(x);
  return joined_blocks(call, x.shape()[0], rows,
                       [&](Index first, Index last) { return f(rows_of(x, first, last)); });
}

Tensor in_blocks_of_rows(Chain chain, const Tensor& cotangent, const Tensor& saved) {
  const Index rows =
      is_traced(cotangent) || is_traced(saved) ? 0 : backend::rows_in_block(raw(saved));
  if (rows == 0) return chain(cotangent, saved);
  return joined_blocks("grad", saved.shape()[0], rows, [&](Index first, Index last) {
    return chain(rows_of(cotangent, first, last), rows_of(saved, first, last));
  });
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
