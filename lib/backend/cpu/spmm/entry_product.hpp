// The operands of a product over a sparse tensor's entries, as the loops read them.
#pragma once

#include "backend/cpu/index/blocked_positions.hpp"

namespace sparsor::detail {

struct EntryProduct {
  EntryProduct(const std::vector<FactorRows>& given, const Strided& by_entry, Index row_width)
      : dtype(by_entry.dtype), entries(by_entry.size), width(row_width) {
    for (const FactorRows& factor : given) factors.push_back(within_caches(factor));
  }

  DType dtype;
  Index entries, width;
  std::vector<FactorRows> factors;
};

}  // namespace sparsor::detail
