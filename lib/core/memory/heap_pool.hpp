// Blocks too small for pages of their own. When a few are freed together, malloc returns its heap
// to the system and faults it in again, which can take five times as long as the op that wanted
// them.
#pragma once

#include <cstddef>

namespace sparsor::detail {

struct HeapBlock {
  void* data;
  /// 0 for a block that is never kept.
  std::size_t kept_bytes;
};

/// At least `bytes` from malloc, or a null pointer if it has none.
HeapBlock acquire_heap(std::size_t bytes);
void release_heap(HeapBlock block) noexcept;
void clear_heap_pool() noexcept;

}  // namespace sparsor::detail
