#include "dense/positions.hpp"

#include "core/fail.hpp"
#include "dense/access.hpp"
#include "dense/elementwise.hpp"
#include "backend/cpu/block_reader.hpp"

namespace sparsor::detail {

IndexArray read_positions(std::string_view call, std::string_view role, const Tensor& integers,
                          Index extent, Negative negative) {
  require_integers(call, text("each ", role), integers);
  const Index least = negative == Negative::from_end ? -extent : 0;
  IndexArray positions(integers.size(), extent);
  parallel_for(integers.size(), kGrain, [&](Index begin, Index end) {
    Reader reader(integers, DType::int64);
    const auto* in = reader.read<Index>(begin, end - begin);
    for (Index i = begin; i < end; ++i) {
      const Index value = in[i - begin];
      if (value < least || value >= extent) {
        fail<IndexError>(call, role, ' ', value, " (item ", i, ") is outside an extent of ",
                         extent);
      }
      positions.set(i, value < 0 ? value + extent : value);
    }
  });
  return positions;
}

IndexArray nonzero_positions(const Tensor& x) {
  const bool is_ready = x.dtype() == DType::boolean && x.is_contiguous();
  const Tensor mask = is_ready ? x : converted_copy("nonzero", x, DType::boolean);
  return positions_where(mask.size(), [flags = elements<bool>(mask)](Index i) { return flags[i]; });
}

}  // namespace sparsor::detail
