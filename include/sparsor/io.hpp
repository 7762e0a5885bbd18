// Reading and writing files. A bad file is an IoError that names the file, the line and the cause.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>

#include <sparsor/sparse_tensor.hpp>

#pragma GCC visibility push(default)
namespace sparsor {

/// Some columns of a text file: their positions from 0, or else the names above them.
struct Columns : std::vector<int> {
  Columns() = default;
  Columns(std::initializer_list<int> positions) : vector(positions) {}
  Columns(std::vector<int> positions) : vector(std::move(positions)) {}
  Columns(std::initializer_list<std::string> headings) : names(headings) {}
  Columns(std::vector<std::string> headings) : names(std::move(headings)) {}

  std::vector<std::string> names;
};

/// One such column, or none.
struct Column : std::optional<int> {
  Column() = default;
  template <std::convertible_to<std::optional<int>> Position>
  Column(Position position) : optional(position) {}
  Column(const char* heading) : name(heading) {}
  Column(std::string heading) : name(std::move(heading)) {}

  std::optional<std::string> name;
};

/// What a file leaves open, or what to make of it.
struct ReadOptions {
  /// The result's dtype. An integer dtype refuses values that it cannot hold.
  std::optional<DType> dtype{};
  /// For .tns, when the largest index does not give it. Other files must agree with it.
  std::optional<Shape> shape{};
  /// 0 or 1. Left out, Matrix Market is 1-based, and so is a .tns that has no index of 0.
  std::optional<int> index_base{};
  /// For .tns: false when every column is an index, and each entry is 1.
  bool has_values = true;
  /// Called on the reading thread with the share of the file read so far, and last with 1.
  std::function<void(double fraction)> progress{};
  /// Which columns of a table are coordinates. Left out, those before the value.
  Columns index_columns{};
  /// Which is the value; the rest are skipped, text included. Left out, a last column that is
  /// spare.
  Column value_column{};
  /// Gives every axis of a table the largest extent, as a graph needs. Other files must agree.
  bool square = false;
};

/// Reads a file as the kind of tensor that it holds. The format comes from the content, then the
/// extension: Matrix Market, .tns or .npy, each with or without gzip, or .npz.
std::variant<Tensor, SparseTensor> load(const std::filesystem::path& path,
                                        const ReadOptions& options = {});
/// Reads any such file as a sparse tensor.
SparseTensor load_sparse(const std::filesystem::path& path, const ReadOptions& options = {});
/// Reads any such file as a dense tensor. Text lists entries: for a grid of numbers, use `loadtxt`.
Tensor load_dense(const std::filesystem::path& path, const ReadOptions& options = {});

/// Writes the format that the extension names. The old file stays whole until the new one is.
void save(const std::filesystem::path& path, const Tensor& x);
void save(const std::filesystem::path& path, const SparseTensor& x);

/// What to read of a grid of numbers.
struct GridOptions {
  /// The result's dtype. An integer dtype refuses values that it cannot hold.
  DType dtype = DType::float64;
  /// Which columns to read, in this order. The rest are skipped, text included.
  Columns columns{};
  /// How many lines lie above the first row. Left out, titles and one line of names are skipped.
  std::optional<Index> skip_lines{};
  /// What an empty field, NA, N/A, NULL or a spreadsheet's error reads as, such as NAN or -1. Left
  /// out, each is an error.
  std::optional<double> missing{};
};
/// Reads a CSV file, or other text with a row of numbers on each line, as a matrix.
Tensor loadtxt(const std::filesystem::path& path, const GridOptions& options = {});
/// Writes a real matrix so, or a vector as one column, below the columns' names if there are any.
/// Commas part the numbers in a .csv file, tabs in a .tsv file, and blanks in any other.
void savetxt(const std::filesystem::path& path, const Tensor& x,
             const std::vector<std::string>& names = {});
/// The same with a row for each entry: its indices, from 1, and its value. The shape is not kept.
void savetxt(const std::filesystem::path& path, const SparseTensor& x,
             const std::vector<std::string>& names = {});

/// Reads every array of a .npz archive, by name.
std::map<std::string, Tensor> load_arrays(const std::filesystem::path& npz);
/// The named arrays alone. The archive's other members are never read.
std::map<std::string, Tensor> load_arrays(const std::filesystem::path& npz,
                                          const std::vector<std::string>& names);
/// The names of an archive's members, whether or not they hold numbers.
std::vector<std::string> array_names(const std::filesystem::path& npz);
/// Writes arrays as numpy.savez does.
void save_arrays(const std::filesystem::path& npz, const std::map<std::string, Tensor>& arrays);
/// True for an archive that is for `load_arrays` alone, since it holds no single tensor.
bool is_bundle(const std::filesystem::path& path);

}  // namespace sparsor
#pragma GCC visibility pop

// Programs written for release 0.1 expect this here too.
#include <sparsor/spy.hpp>
