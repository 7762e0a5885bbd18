// A broadcast view's elements written out in full, for Eigen, which takes a stride of 0 for 1.
#pragma once

#include <atomic>

#include <sparsor/detail/buffer.hpp>

#pragma GCC visibility push(default)
namespace sparsor::detail {

/// Belongs to one tensor object, until that is assigned. A copy of the tensor starts without it.
class SpelledOut {
 public:
  SpelledOut() = default;
  SpelledOut(const SpelledOut& /*other*/) {}
  SpelledOut(SpelledOut&& other) noexcept : kept_(other.kept_.load(std::memory_order_relaxed)) {
    other.kept_.store(nullptr, std::memory_order_relaxed);
  }
  SpelledOut& operator=(const SpelledOut& other) {
    if (this != &other) drop();
    return *this;
  }
  ~SpelledOut() { drop(); }

  /// The kept elements, which `make` gives if there are none yet. Threads may call this at once.
  template <class Make>
  const std::byte* get(const Make& make) {
    const Buffer* kept = kept_;
    if (kept != nullptr) return kept->data();
    auto made = std::make_unique<const Buffer>(make());
    return kept_.compare_exchange_strong(kept, made.get()) ? made.release()->data() : kept->data();
  }

 private:
  void drop() {
    if (kept_.load(std::memory_order_relaxed) != nullptr) delete kept_.exchange(nullptr);
  }

  std::atomic<const Buffer*> kept_ = nullptr;
};

}  // namespace sparsor::detail
#pragma GCC visibility pop
