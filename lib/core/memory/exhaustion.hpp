// Running out of memory in a standard container or in Eigen, rather than in a Buffer.
#pragma once

#include <new>

#include "core/fail.hpp"

namespace sparsor::detail {

template <class F>
decltype(auto) reporting_exhaustion(std::string_view call, const F& f) {
  try {
    return f();
  } catch (const std::bad_alloc&) {
    fail<LimitError>(call, "out of memory");
  }
}

}  // namespace sparsor::detail
