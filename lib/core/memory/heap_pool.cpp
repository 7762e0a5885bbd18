#include "core/memory/heap_pool.hpp"

#include <array>
#include <atomic>
#include <cstdlib>

#include "core/sanitizers.hpp"

namespace sparsor::detail {
namespace {

constexpr std::size_t kStep = std::size_t{8} << 10;
constexpr std::size_t kLeastKept = 2 * kStep;
constexpr std::size_t kSizes = 17;  // up to the least that gets pages

/// A thread uses one shelf, so its blocks tend to be in its own cache. Any thread may empty it.
struct alignas(64) Shelf {
  static constexpr std::size_t kMostBytes = std::size_t{1} << 20;

  std::array<std::array<std::atomic<void*>, 4>, kSizes> blocks{};
  std::atomic<std::size_t> bytes = 0;

  auto& of_size(std::size_t size) { return blocks[(size / kStep) - 1]; }

  void* take(std::size_t size) {
    for (std::atomic<void*>& place : of_size(size)) {
      if (place.load(std::memory_order_relaxed) == nullptr) continue;
      if (void* data = place.exchange(nullptr)) {
        bytes -= size;
        return data;
      }
    }
    return nullptr;
  }

  bool keep(void* data, std::size_t size) {
    if (bytes + size > kMostBytes) clear();  // so that sizes which are no longer used make room
    bytes += size;
    for (std::atomic<void*>& place : of_size(size)) {
      void* none = nullptr;
      if (place.load(std::memory_order_relaxed) == nullptr &&
          place.compare_exchange_strong(none, data))
        return true;
    }
    bytes -= size;
    return false;
  }

  void clear() {
    for (std::size_t size = kStep; size <= kSizes * kStep; size += kStep) {
      while (void* data = take(size)) std::free(data);
    }
  }
};

constinit std::array<Shelf, 32> shelves;

Shelf& own_shelf() {
  static constinit std::atomic<std::size_t> threads = 0;
  thread_local Shelf& shelf = shelves[threads++ % shelves.size()];
  return shelf;
}

}  // namespace

HeapBlock acquire_heap(std::size_t bytes) {
  if (kAddressSanitizer || kThreadSanitizer || bytes < kLeastKept || bytes > kSizes * kStep)
    return {std::malloc(bytes), 0};
  bytes = (bytes + kStep - 1) / kStep * kStep;
  void* data = own_shelf().take(bytes);
  return {data != nullptr ? data : std::malloc(bytes), bytes};
}

void release_heap(HeapBlock block) noexcept {
  if (block.kept_bytes == 0 || !own_shelf().keep(block.data, block.kept_bytes))
    std::free(block.data);
}

void clear_heap_pool() noexcept {
  for (Shelf& shelf : shelves) shelf.clear();
}

}  // namespace sparsor::detail
