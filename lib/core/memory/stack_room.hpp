// How much stack this thread has left, for calls into libraries that need a lot of it.
#pragma once

#include <cstddef>

namespace sparsor::detail {

/// In bytes; 0 if that is unknown, as it is on a coroutine's own stack.
std::size_t stack_room();

}  // namespace sparsor::detail
