// The operands of a product over a sparse tensor's entries, as the loops read them.
#pragma once

#include "backend/cpu/index/blocked_positions.hpp"

namespace sparsor::detail {

struct EntryProduct {
  EntryProduct(std::vector<FactorRows> given, const Strided& by_entry, Index row_width)
      : dtype(by_entry.dtype), entries(by_entry.size), width(row_width), factors(std::move(given)) {
    for (FactorRows& factor : factors) factor = within_caches(std::move(factor));
  }

  DType dtype;  ///< of the values
  Index entries, width;
  std::vector<FactorRows> factors;
};

}  // namespace sparsor::detail
