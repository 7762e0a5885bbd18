// Process-wide controls: threads, the instruction set, the BLAS and cached memory.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#pragma GCC visibility push(default)
namespace sparsor {

/// Caps TBB's threads in the whole process while it lives. BLAS and SuiteSparse keep their own.
class ThreadLimit {
 public:
  /// ValueError unless `threads` is at least 1.
  explicit ThreadLimit(int threads);

 private:
  std::shared_ptr<void> control_;
};

/// The instruction set in use: "avx512", "avx2", "neon" or "baseline". The environment variable
/// SPARSOR_SIMD, set to one of these, caps it.
std::string_view simd_target();

/// For people to read: the BLAS and LAPACK that this program runs with, and a warning if they may
/// be slow.
std::string describe_blas();

/// Returns to the system the freed buffers that are kept for reuse, and every cached plan.
void release_cached_memory();

}  // namespace sparsor
#pragma GCC visibility pop
