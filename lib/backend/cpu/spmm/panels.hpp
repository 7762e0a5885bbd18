// Special case: where wide factors outgrow the caches and each of their rows is read many times, a
// product is 1.3 to 5 times as fast on packed copies of a few of their columns at a time.
#pragma once

#include "backend/products.hpp"

namespace sparsor::detail {

/// They do nothing, and return false, unless that pays.
bool try_spmm_in_panels(const Strided& values, const IndexArray& starts,
                        std::span<const FactorRows> factors, const Strided& out);
bool try_sddmm_in_panels(std::span<const FactorRows> factors, const Strided& out);

}  // namespace sparsor::detail
