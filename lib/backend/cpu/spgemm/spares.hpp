// Scratch space that takes long to make, so that tasks hand theirs on.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include <sparsor/dtype.hpp>

namespace sparsor::detail {

template <class Scratch>
class Spares {
 public:
  explicit Spares(Index width) : width_(width) {}

  std::unique_ptr<Scratch> take() {
    std::unique_lock lock(mutex_);
    if (spares_.empty()) {
      lock.unlock();
      return std::make_unique<Scratch>(width_);
    }
    std::unique_ptr<Scratch> scratch = std::move(spares_.back());
    spares_.pop_back();
    return scratch;
  }

  /// It must be as clean as it came, or null.
  void give_back(std::unique_ptr<Scratch> scratch) {
    if (scratch == nullptr) return;
    const std::scoped_lock lock(mutex_);
    spares_.push_back(std::move(scratch));
  }

 private:
  Index width_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Scratch>> spares_;
};

}  // namespace sparsor::detail
