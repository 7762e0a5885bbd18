// Allocating outside Sparsor's own pool, whose cached blocks may hold all the memory there is.
#pragma once

#include <new>

#include <sparsor/errors.hpp>
#include <sparsor/runtime.hpp>

namespace sparsor::detail {

/// f(), once more with the cache released if memory runs out, and then LimitError with `message`.
template <class F>
decltype(auto) making_room(const char* message, const F& f) {
  try {
    return f();
  } catch (const std::bad_alloc&) {
    release_cached_memory();
  }
  try {
    return f();
  } catch (const std::bad_alloc&) {
    throw LimitError(message);
  }
}

}  // namespace sparsor::detail
