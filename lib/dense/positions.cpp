#include "dense/positions.hpp"

#include <sparsor/convert.hpp>

#include "core/fail.hpp"
#include "dense/access.hpp"
#include "dense/elementwise.hpp"

namespace sparsor::detail {

IndexArray read_positions(std::string_view call, std::string_view role, const Tensor& integers,
                          Index extent, Negative negative) {
  require_integers(call, text("each ", role), integers);
  const Tensor wide = contiguous(astype(integers, DType::int64));
  const Index least = negative == Negative::from_end ? -extent : 0;
  return IndexArray::generate(wide.size(), extent, [=, in = elements<Index>(wide)](Index i) {
    if (in[i] < least || in[i] >= extent) {
      fail<IndexError>(call, role, ' ', in[i], " (item ", i, ") is outside an extent of ", extent);
    }
    return in[i] < 0 ? in[i] + extent : in[i];
  });
}

IndexArray nonzero_positions(const Tensor& x) {
  const bool is_ready = x.dtype() == DType::boolean && x.is_contiguous();
  const Tensor mask = is_ready ? x : converted_copy("nonzero", x, DType::boolean);
  return positions_where(mask.size(), [flags = elements<bool>(mask)](Index i) { return flags[i]; });
}

}  // namespace sparsor::detail
