// Plain OpenMP loops: some that only move a row's bytes, to show the machine's limits, and a simple
// MTTKRP.
#include "native.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory>
#include <numeric>
#include <random>

namespace bench {
namespace {

constexpr std::size_t kHugePage = 2 << 20;

std::shared_ptr<char> fresh_memory(std::size_t bytes) {
  const std::size_t rounded = (bytes + kHugePage - 1) / kHugePage * kHugePage;
  void* start = mmap(nullptr, rounded + kHugePage, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  char* aligned =
      static_cast<char*>(start) + (-reinterpret_cast<std::uintptr_t>(start) % kHugePage);
  madvise(aligned, rounded, MADV_HUGEPAGE);
  return {aligned, [=](char*) { munmap(start, rounded + kHugePage); }};
}

/// Touched memory on huge pages, which is the best case for a copy.
std::shared_ptr<char> warm_memory(std::size_t bytes) {
  std::shared_ptr<char> memory = fresh_memory(bytes);
  std::memset(memory.get(), 1, bytes);
  return memory;
}

std::size_t matrix_entries() {
  return std::filesystem::file_size(data_path("matrix.values")) / sizeof(double);
}

/// A copy that moves as many bytes as the row does: `traffic` times the size of its input.
void add_copy_row(const std::string& row, const std::string& input, double traffic = 2) {
  add_row(row, "copy", [=] {
    const auto input_bytes = static_cast<double>(std::filesystem::file_size(data_path(input)));
    const auto bytes = static_cast<std::size_t>(input_bytes * traffic / 2);
    return Timed{[bytes, from = warm_memory(bytes), to = warm_memory(bytes)] {
      constexpr std::size_t kPiece = 1 << 17;
#pragma omp parallel for
      for (std::size_t at = 0; at < bytes; at += kPiece) {
        std::memcpy(to.get() + at, from.get() + at, std::min(kPiece, bytes - at));
      }
    }};
  });
}

/// A sum writes next to nothing, so its "copy" only reads.
void add_read_row(const std::string& row, const std::string& input) {
  add_row(row, "copy", [=] {
    const std::size_t bytes = std::filesystem::file_size(data_path(input));
    return Timed{[bytes, memory = warm_memory(bytes)] {
      const auto* words = reinterpret_cast<const std::uint64_t*>(memory.get());
      std::uint64_t bits = 0;
#pragma omp parallel for reduction(| : bits)
      for (std::size_t k = 0; k < bytes / sizeof *words; ++k) bits |= words[k];
      keep(&bits);
    }};
  });
}

/// Reads one random run of `Width` elements of `source` for each entry of the matrix, `passes`
/// times over.
template <class T, std::size_t Width = 1>
void add_gather_row(const std::string& row, const std::string& source, int passes = 1) {
  add_row(row, "bare", [=] {
    constexpr std::size_t kAhead = 32;
    constexpr std::size_t kInLine = 64 / sizeof(T);
    const std::size_t bytes = std::filesystem::file_size(data_path(source));
    const std::size_t count = matrix_entries();
    std::vector<std::uint32_t> places(count + kAhead);
    std::minstd_rand random;
    for (std::uint32_t& place : places) place = random() % (bytes / sizeof(T) / Width) * Width;
    return Timed{[=, memory = warm_memory(bytes)] {
      const auto* items = reinterpret_cast<const T*>(memory.get());
      T total = 0;
      for (int pass = 0; pass < passes; ++pass) {
#pragma omp parallel for reduction(+ : total)
        for (std::size_t e = 0; e < count; ++e) {
          for (std::size_t k = 0; k < Width; k += kInLine) {
            __builtin_prefetch(items + places[e + kAhead] + k, 0, Width > 1 ? 2 : 3);
            total += items[places[e] + k];
          }
        }
      }
      keep(&total);
    }};
  });
}

/// Gets from the system as much memory as reading the matrix holds at its peak.
Timed first_touch() {
  constexpr std::size_t kBytesForEntry = 32;
  constexpr std::size_t kPage = 4096;
  return {[bytes = matrix_entries() * kBytesForEntry] {
    const std::shared_ptr<char> memory = fresh_memory(bytes);
#pragma omp parallel for
    for (std::size_t at = 0; at < bytes; at += kPage) memory.get()[at] = 1;
    keep(memory.get());
  }};
}

constexpr std::int64_t kRank = 16;

Timed mttkrp_loop() {
  const Entries<float> cube("cube");
  std::vector<std::array<std::int32_t, 4>> sorted(cube.values.size());
  std::vector<std::int64_t> starts(cube.shape[0] + 1);
  for (std::size_t e = 0; e < sorted.size(); ++e) {
    std::copy_n(&cube.indices[3 * e], 3, sorted[e].begin());
    sorted[e][3] = std::bit_cast<std::int32_t>(cube.values[e]);
    ++starts[sorted[e][0] + 1];
  }
  std::ranges::sort(sorted);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return {[sorted, starts, b = read<float>("factor_j"), c = read<float>("factor_k")] {
    std::vector<float> out((starts.size() - 1) * kRank);
#pragma omp parallel for schedule(dynamic, 64)
    for (std::size_t i = 0; i < starts.size() - 1; ++i) {
      for (std::int64_t e = starts[i]; e < starts[i + 1]; ++e) {
        const auto value = std::bit_cast<float>(sorted[e][3]);
#pragma omp simd
        for (std::int64_t r = 0; r < kRank; ++r) {
          out[(i * kRank) + r] +=
              value * b[(sorted[e][1] * kRank) + r] * c[(sorted[e][2] * kRank) + r];
        }
      }
    }
    keep(out.data());
  }};
}

}  // namespace

void add_rows() {
  for (const std::string row :
       {"tanh_float32", "tanh_float64", "tanh_complex64", "tanh_complex128", "sqrt_complex64",
        "sqrt_complex128", "sign_complex64", "neg_float32", "sign_float32", "sqrt_float32"}) {
    add_copy_row(row, row.substr(row.find('_') + 1));
  }
  add_copy_row("abs_complex64", "complex64", 1.5);
  add_copy_row("tanh_cube", "cube.values");
  add_copy_row("tanh_matrix", "matrix.values");
  add_copy_row("mul_row", "complex64");
  add_copy_row("div_row", "complex64");
  add_copy_row("chain", "float32", 4);
  for (const char* row : {"sum_all", "sum_axis0", "sum_axis1"}) add_read_row(row, "float32");
  add_read_row("sum_complex", "complex64");
  add_gather_row<std::uint32_t>("sum_cube", "cube.values");
  add_gather_row<std::uint64_t>("spmv", "vector");
  add_gather_row<std::uint64_t>("grad_spmv", "vector", 3);
  add_gather_row<std::uint64_t>("spgemm", "light_matrix.values");
  add_gather_row<std::uint64_t, 32>("spmm", "columns");
  add_row("read_mtx", "bare", first_touch);
  add_row("mttkrp", "OpenMP loop", mttkrp_loop);
  add_eigen_rows();
  add_suitesparse_rows();
}

}  // namespace bench
