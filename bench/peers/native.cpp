// Plain OpenMP loops: a copy and a gather, which show the machine's limits, and a simple MTTKRP.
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

/// Touched memory on huge pages, which is the best case for a copy.
std::shared_ptr<char> warm_memory(std::size_t bytes) {
  constexpr std::size_t kHugePage = 2 << 20;
  const std::size_t rounded = (bytes + kHugePage - 1) / kHugePage * kHugePage;
  std::shared_ptr<char> memory(static_cast<char*>(std::aligned_alloc(kHugePage, rounded)),
                               std::free);
  madvise(memory.get(), rounded, MADV_HUGEPAGE);
  std::memset(memory.get(), 1, rounded);
  return memory;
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

/// Reads one random element of `source` for each entry of the matrix, `passes` times over.
template <class T>
void add_gather_row(const std::string& row, const std::string& source, int passes = 1) {
  add_row(row, "gather", [=] {
    constexpr std::size_t kAhead = 32;
    const std::size_t length = std::filesystem::file_size(data_path(source)) / sizeof(T);
    const std::size_t count =
        std::filesystem::file_size(data_path("matrix.values")) / sizeof(double);
    std::vector<std::uint32_t> places(count + kAhead);
    std::minstd_rand random;
    for (std::uint32_t& place : places) place = random() % length;
    return Timed{[=, memory = warm_memory(length * sizeof(T))] {
      const auto* items = reinterpret_cast<const T*>(memory.get());
      T total = 0;
      for (int pass = 0; pass < passes; ++pass) {
#pragma omp parallel for reduction(+ : total)
        for (std::size_t e = 0; e < count; ++e) {
          __builtin_prefetch(items + places[e + kAhead]);
          total += items[places[e]];
        }
      }
      keep(&total);
    }};
  });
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
  add_row("mttkrp", "OpenMP loop", mttkrp_loop);
  add_eigen_rows();
  add_suitesparse_rows();
}

}  // namespace bench
