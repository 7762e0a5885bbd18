// Products over the entries of a sparse tensor with rows of dense factors, in one pass:
//
//   spread:  out[i][r] = sum over the entries e of row i of values[e] * F1[e][r] * F2[e][r] * ...
//   sample:  out[e]    = sum over r of F1[e][r] * F2[e][r] * ...
//
// where F[e] is the row of factor F that entry e names. SpMV, SpMM, MTTKRP and tensor times matrix
// are spreads, and the sampled product is a sample. Each is the other's adjoint.
#pragma once

#include "core/memory/array.hpp"
#include "core/dtypes.hpp"

namespace sparsor::detail {

/// How many entries ahead their own arrays are fetched. Beside scattered reads, the processor falls
/// behind in doing that by itself.
inline constexpr Index kStreamAhead = 384;

struct FactorRows {
  const void* data;  ///< contiguous rows of `width` elements
  IndexArray rows;   ///< the row for each entry
  Buffer owner{};    ///< keeps `data` alive
};

struct EntryProduct {
  DType dtype;  ///< not float16
  Index entries, width;
  std::vector<FactorRows> factors;
};

/// Row i's entries are starts[i] to starts[i + 1]. Threads split the entries, not the rows.
void run_spread(const EntryProduct& product, const void* values, const IndexArray& starts,
                void* out);
void run_sample(const EntryProduct& product, void* out);

}  // namespace sparsor::detail
