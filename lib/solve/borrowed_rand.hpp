// METIS seeds and draws from the C library's `rand`, whose state belongs to the host.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <mutex>

namespace sparsor::detail {

/// While it lives, `rand` works on a spare state. Only one lives at a time, so that an ordering
/// does not depend on another thread's.
class BorrowedRand {
 public:
  BorrowedRand() : hosts_(initstate(1, reinterpret_cast<char*>(spare_.data()), sizeof spare_)) {}
  BorrowedRand(const BorrowedRand&) = delete;
  BorrowedRand& operator=(const BorrowedRand&) = delete;
  ~BorrowedRand() { setstate(hosts_); }

 private:
  static inline std::mutex turns;

  std::scoped_lock<std::mutex> lock_{turns};
  std::array<std::int32_t, 32> spare_{};
  char* hosts_;
};

}  // namespace sparsor::detail
