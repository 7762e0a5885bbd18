// A progress bar on standard error, shown only on a terminal and only once a read proves long.
#pragma once

#include <unistd.h>

#include <chrono>
#include <iostream>
#include <string>

namespace sparsor::tool {

class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (shown_ >= 0) std::cerr << "\r\033[K";
  }

  void show(double fraction) {
    constexpr std::chrono::milliseconds kPatience(300);
    constexpr int kWidth = 40;
    const auto percent = static_cast<int>(100 * fraction);
    if (!on_terminal_ || percent == shown_ ||
        std::chrono::steady_clock::now() - start_ < kPatience) {
      return;
    }
    shown_ = percent;
    const int filled = percent * kWidth / 100;
    std::cerr << "\rreading [" + std::string(filled, '#') + std::string(kWidth - filled, ' ') +
                     "] " + std::to_string(percent) + '%';
  }

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  int shown_ = -1;
};

}  // namespace sparsor::tool
