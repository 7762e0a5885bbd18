// The test behind `allclose` and `prune`.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/dtypes.hpp"
#include "core/fail.hpp"

namespace sparsor::detail {

class Closeness {
 public:
  Closeness(std::string_view call, double rtol, double atol) : rtol_(rtol), atol_(atol) {
    for (const double tolerance : {rtol, atol}) {
      if (!(tolerance >= 0)) {
        fail<ValueError>(call, "a tolerance must be 0 or more, not ", tolerance);
      }
    }
  }

  template <class T>
  bool operator()(T a, T b) const {
    if (a == b) return true;
    if constexpr (std::integral<T>) {
      const auto gap =
          static_cast<std::uint64_t>(std::max(a, b)) - static_cast<std::uint64_t>(std::min(a, b));
      return static_cast<double>(gap) <= atol_ + (rtol_ * std::abs(static_cast<double>(b)));
    } else {
      const double gap = std::abs(a - b);
      return std::isfinite(gap) && gap <= atol_ + (rtol_ * std::abs(b));
    }
  }

 private:
  double rtol_, atol_;
};

}  // namespace sparsor::detail
