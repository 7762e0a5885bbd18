// The readers and writers of each format.
#pragma once

#include <variant>

#include <sparsor/io.hpp>

#include "io/numpy/archive.hpp"
#include "io/numpy/archive_writer.hpp"
#include "io/output_file.hpp"
#include "io/text/line_reader.hpp"

namespace sparsor::detail {

/// What a file holds, in the kind and dtype that its format gives.
using Loaded = std::variant<Tensor, SparseTensor>;

/// The extension that names the format, in lower case: ".mtx" for "A.MTX.gz".
inline std::string format_extension(const std::filesystem::path& path) {
  return extension_of(extension_of(path) == ".gz" ? path.stem() : path);
}
inline bool names_matrix_market(std::string_view extension) {
  return extension == ".mtx" || extension == ".mm" || extension == ".ttx";
}

inline bool names_columns(const ReadOptions& options) {
  return !options.index_columns.empty() || options.value_column;
}

inline constexpr const char* kNotForSharing =
    "ranks can share the reading only of a text file that lists entries; load it whole, and use "
    "mpi::shard";

/// True if the line is a Matrix Market banner.
bool is_banner(std::string_view line);
/// Starts at the banner. A BadLine is about the next line.
Loaded read_matrix_market(LineReader& lines, const ReadOptions& options);
void write_matrix_market(OutputFile& file, const Tensor& x);
void write_matrix_market_header(OutputFile& file, const EntrySummary& x);
void write_matrix_market_entries(OutputFile& file, const SparseTensor& x);

/// What the comments at the top of a .tns say, if Sparsor wrote it.
struct TnsNotes {
  /// Takes in a blank or comment line.
  void read(std::string_view line, const ReadOptions& options);
  /// IoError if the file, whose values these are, was cut short.
  void require_whole(const LineReader& lines, const Tensor& values) const;

  std::optional<Shape> shape;
  std::optional<Index> entries;
  /// It tells a last line that has only lost its line end from one that has lost digits.
  std::optional<double> last_value;
};
/// Starts after those comments, or after a line of names that this separator parts.
SparseTensor read_tns(LineReader& lines, const TnsNotes& notes, const ReadOptions& options,
                      std::string_view extension, std::optional<char> names_separator = {});
void write_tns_header(OutputFile& file, const EntrySummary& x);
void write_tns_entries(OutputFile& file, const SparseTensor& x);

/// A matrix with a row on each line, as int64 if `dtype` is an integer one and otherwise as
/// float64.
Tensor read_grid(LineReader& lines, const GridOptions& options);
void write_grid(OutputFile& file, const Tensor& x, const std::vector<std::string>& names,
                std::string_view extension);
void write_grid(OutputFile& file, const SparseTensor& x, const std::vector<std::string>& names,
                std::string_view extension);

/// True if the members are named as SciPy or pydata/sparse names them.
bool holds_sparse(const Archive& archive);
Loaded read_npz(Archive& archive);
void write_npz(OutputFile& file, const Tensor& x);
void write_npz(OutputFile& file, const SparseTensor& x);

}  // namespace sparsor::detail
