// How much memory a result may take. Linux overcommits, so an oversized request has to be refused
// before it is made: it would succeed, and the process would be killed on touching it.
#pragma once

#include <new>

#include <sparsor/shape.hpp>

#include "core/export.hpp"
#include "core/fail.hpp"

namespace sparsor::detail {

/// The physical memory or the cgroup's limit, whichever is less, in bytes.
std::size_t memory_limit();
SPARSOR_EXPORTED void check_against_limit(std::string_view call, double bytes, const Shape* shape);
/// LimitError, with the size and any shape, if `bytes` is more than `memory_limit()`.
inline void require_memory(std::string_view call, double bytes, const Shape* shape = nullptr) {
  constexpr double kBelowAnyLimit = 1 << 16;
  if (bytes > kBelowAnyLimit) check_against_limit(call, bytes, shape);
}

/// Running out of memory in a standard container, rather than in a Buffer, is a LimitError too.
template <class F>
decltype(auto) reporting_exhaustion(std::string_view call, const F& f) {
  try {
    return f();
  } catch (const std::bad_alloc&) {
    fail<LimitError>(call, "out of memory");
  }
}

}  // namespace sparsor::detail
