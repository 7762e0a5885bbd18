// CHOLMOD runs short OpenMP loops between its BLAS calls. Where OpenBLAS has threads of its own,
// the two sets spin on each other's cores, which costs far more than those loops gain.
#pragma once

#include <dlfcn.h>

namespace sparsor::detail {

/// While it lives, and only beside such a BLAS, the OpenMP loops of this thread run on it alone.
class SerialOpenMp {
 public:
  SerialOpenMp() {
    constexpr int kOwnThreads = 1;
    static const auto threading = find<int()>("openblas_get_parallel");
    static const auto get_levels = find<int()>("omp_get_max_active_levels");
    static const auto set_levels = find<void(int)>("omp_set_max_active_levels");
    if (threading == nullptr || get_levels == nullptr || threading() != kOwnThreads) return;
    usual_levels_ = get_levels();
    set_levels_ = set_levels;
    set_levels_(0);
  }
  SerialOpenMp(const SerialOpenMp&) = delete;
  SerialOpenMp& operator=(const SerialOpenMp&) = delete;
  ~SerialOpenMp() {
    if (set_levels_ != nullptr) set_levels_(usual_levels_);
  }

 private:
  /// Neither library need be there, so they are looked up rather than linked.
  template <class Function>
  static Function* find(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
  }

  void (*set_levels_)(int) = nullptr;
  int usual_levels_ = 0;
};

}  // namespace sparsor::detail
