#include "core/memory/stack_room.hpp"

#include <pthread.h>

#include <cstdint>

namespace sparsor::detail {
namespace {

struct Stack {
  void* lowest = nullptr;
  std::size_t bytes = 0;
};

Stack find_stack() {
  Stack stack;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return stack;
  pthread_attr_getstack(&attributes, &stack.lowest, &stack.bytes);
  pthread_attr_destroy(&attributes);
  return stack;
}

}  // namespace

std::size_t stack_room() {
  thread_local const Stack stack = find_stack();
  const std::size_t room = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) -
                           reinterpret_cast<std::uintptr_t>(stack.lowest);
  return room <= stack.bytes ? room : 0;
}

}  // namespace sparsor::detail
