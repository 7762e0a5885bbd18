// What the C++ contestants share: the data that run.py wrote, and the way a row is timed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

namespace bench {

/// A file in the data folder, which the environment variable SPARSOR_BENCH_DATA names.
std::filesystem::path data_path(const std::string& name);

template <class T>
std::vector<T> read(const std::string& name) {
  std::vector<T> values(std::filesystem::file_size(data_path(name)) / sizeof(T));
  std::ifstream(data_path(name), std::ios::binary)
      .read(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
  return values;
}

/// Unsorted entries, with [count, rank] indices.
template <class T>
struct Entries {
  explicit Entries(const std::string& name)
      : shape(read<std::int64_t>(name + ".shape")),
        indices(read<std::int64_t>(name + ".indices")),
        values(read<T>(name + ".values")) {}

  std::vector<std::int64_t> shape, indices;
  std::vector<T> values;
};

/// The call to time, and optionally what to do once after its first run.
struct Timed {
  std::function<void()> call;
  std::function<void()> after_first{};
  /// For a peer that compares its result with Sparsor's.
  std::function<bool()> agrees{};
};

/// Registers a row. `preparation` is not timed, and runs only if the row is chosen.
void add_row(const std::string& row, const std::string& contestant,
             std::function<Timed()> preparation);

/// Keeps the compiler from dropping a result that nothing reads.
void keep(const void* result);

/// Each program defines this.
void add_rows();

}  // namespace bench
