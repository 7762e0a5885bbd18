// Recognises a file's format, and brings what it holds to the kind and dtype that were asked for.
#include <algorithm>
#include <cmath>
#include <set>

#include <sparsor/convert.hpp>
#include <sparsor/masks.hpp>
#include <sparsor/structure.hpp>

#include "core/callback.hpp"
#include "core/memory/limit.hpp"
#include "core/memory/page_pool.hpp"
#include "dense/access.hpp"
#include "io/formats.hpp"
#include "io/text/column_names.hpp"
#include "io/text/fields.hpp"

namespace sparsor {

using namespace detail;

namespace {

bool has_value_column(const ReadOptions& options) {
  return options.value_column || options.value_column.name;
}

/// The index columns that the options list, and then the value's.
Columns chosen_columns(const ReadOptions& options) {
  Columns columns = options.index_columns;
  if (options.value_column) columns.push_back(*options.value_column);
  if (options.value_column.name) columns.names.push_back(*options.value_column.name);
  return columns;
}

/// Takes the lines down to the names, and reads on with positions in their place.
SparseTensor read_by_names(LineReader& lines, ReadOptions options, std::string_view extension) {
  auto [positions, separator] = find_columns(lines, chosen_columns(options).names, {});
  if (has_value_column(options)) {
    options.value_column = positions.back();
    positions.pop_back();
  }
  if (positions.empty() && options.value_column == 0)
    throw BadLine("no column stands before the value; set index_columns");
  options.index_columns = std::move(positions);
  return read_tns(lines, {}, options, extension, separator);
}

void require_no_columns(const InputFile& file, const ReadOptions& options) {
  if (names_columns(options) || !chosen_columns(options).names.empty())
    fail<IoError>(
        file.name(),
        "this format says what it holds; index_columns and value_column are for plain tables");
}

Loaded read_text(InputFile& file, const std::filesystem::path& path, const ReadOptions& options,
                 const FileShare* share) {
  LineReader lines(file, share);
  try {
    if (!chosen_columns(options).names.empty() && !is_banner(lines.peek().value_or("")))
      return read_by_names(lines, options, format_extension(path));
    TnsNotes notes;
    for (auto line = lines.peek(); line && Fields(*line).at_end();
         lines.skip(), line = lines.peek()) {
      if (is_banner(*line)) {
        require_no_columns(file, options);
        return read_matrix_market(lines, options);
      }
      notes.read(*line, options);
    }
    // Without its banner, a Matrix Market size line would pass for a .tns entry.
    if (!notes.shape && names_matrix_market(format_extension(path))) {
      throw BadLine("the %%MatrixMarket banner is missing; if this is a .tns file, name it so");
    }
    return read_tns(lines, notes, options, format_extension(path));
  } catch (const BadLine& problem) {
    lines.fail_at(lines.number(), problem.what());
  }
}

bool is_binary(const InputFile& file) {
  return starts_archive(file.head()) || file.head().starts_with(kNpyMagic);
}

Loaded read_any_format(const std::filesystem::path& path, const ReadOptions& options,
                       const FileShare* share) {
  const UnpooledScope lean;
  const FloatModeScope default_mode;
  InputFile file(path, options.progress);
  if (is_binary(file)) require_no_columns(file, options);
  if (share != nullptr && file.is_compressed())
    fail<IoError>(file.name(), "ranks cannot each read a range of a compressed file; gunzip it");
  if (share != nullptr && (is_binary(file) || (file.seekable_bytes() == 0 && !file.head().empty())))
    fail<IoError>(file.name(), kNotForSharing);
  if (starts_archive(file.head())) {
    if (file.is_compressed())
      fail<IoError>(file.name(), "this is an archive inside gzip; gunzip it first");
    Archive archive(path, options.progress);
    return read_npz(archive);
  }
  if (file.head().starts_with(kNpyMagic)) {
    return read_npy({file.name(), file.most_bytes(),
                     [&](void* out, Index count) { return file.read(out, count); }});
  }
  return reporting_exhaustion(file.name(), [&] { return read_text(file, path, options, share); });
}

bool are_distinct(const Columns& columns) {
  const std::set positions(columns.begin(), columns.end());
  const std::set names(columns.names.begin(), columns.names.end());
  return (names.empty() ? positions.size() : names.size()) ==
             columns.size() + columns.names.size() &&
         (positions.empty() || *positions.begin() >= 0);
}

void check_columns(const ReadOptions& options) {
  const Columns columns = chosen_columns(options);
  if (!are_distinct(columns))
    fail<ValueError>(
        "load",
        "index_columns and value_column must all differ, and be all names or else count from 0");
  if (has_value_column(options) && !options.has_values)
    fail<ValueError>("load", "value_column cannot be set while has_values is false");
  const Index listed = std::ssize(options.index_columns) + std::ssize(options.index_columns.names);
  const Index rank = listed == 0 ? options.value_column.value_or(1) : listed;
  if (rank == 0 || rank > kMaxRank)
    fail<ValueError>("load", "a table needs 1 to ", kMaxRank,
                     " index columns; name them with index_columns");
}

Loaded read_file(const std::filesystem::path& path, const ReadOptions& options,
                 const FileShare* share = nullptr) {
  if (options.index_base.value_or(0) != 0 && options.index_base != 1) {
    fail<ValueError>("load", "index_base must be 0 or 1, not ", options.index_base.value_or(0));
  }
  if (options.shape) require_valid("load", *options.shape);
  check_columns(options);
  ReadOptions own = options;
  if (options.progress) {
    own.progress = [&, callback = Callback()](double fraction) {
      callback.run([&] { options.progress(fraction); });
    };
  }
  return Callback::passing_exceptions([&] { return read_any_format(path, own, share); });
}

/// The first of x's numbers that a conversion did not keep.
Scalar first_changed(const Tensor& x, const Tensor& converted) {
  const Tensor changed = compress(reshape(x, {-1}), reshape(not_equal(x, converted), {-1}), 0);
  return is_integer(x.dtype()) ? Scalar(changed.at<Index>({0})) : changed.at<double>({0});
}

Scalar first_changed(const SparseTensor& x, const SparseTensor& converted) {
  return allclose(converted.values(), x.values(), 0, 0)
             ? x.fill()
             : first_changed(x.values(), converted.values());
}

/// An integer dtype must hold every value exactly.
template <AnyTensor T>
T finish(const T& x, const std::filesystem::path& path, const ReadOptions& options) {
  if (options.shape && *options.shape != x.shape()) {
    fail<IoError>(path.string(), "the file has shape ", x.shape(), ", but the shape option says ",
                  *options.shape);
  }
  if (options.square &&
      std::ranges::adjacent_find(x.shape(), std::not_equal_to()) != x.shape().end())
    fail<IoError>(path.string(), "the file has shape ", x.shape(),
                  ", but the square option is set");
  const DType dtype = options.dtype.value_or(x.dtype());
  require_convertible(path.string(), x.dtype(), dtype);
  T result = astype(x, dtype);
  if constexpr (std::same_as<T, Tensor>) result = contiguous(std::move(result));
  if (is_integer(dtype) && dtype != x.dtype() && !allclose(result, x, 0, 0)) {
    fail<IoError>(path.string(), "the file has values that ", dtype, " cannot hold, such as ",
                  first_changed(x, result), "; choose another dtype");
  }
  if (options.progress) options.progress(1);
  return result;
}

}  // namespace

Loaded load(const std::filesystem::path& path, const ReadOptions& options) {
  return std::visit([&](const auto& x) -> Loaded { return finish(x, path, options); },
                    read_file(path, options));
}

Tensor loadtxt(const std::filesystem::path& path, const GridOptions& options) {
  if (!are_distinct(options.columns))
    fail<ValueError>("loadtxt", "columns must all differ, and be names or else count from 0");
  if (options.skip_lines.value_or(0) < 0) fail<ValueError>("loadtxt", "skip_lines is negative");
  const double missing = options.missing.value_or(0);
  const bool is_whole = missing == std::trunc(missing) && std::abs(missing) < 0x1p63;
  if (!is_inexact(options.dtype) && !is_whole)
    fail<DTypeError>("loadtxt", options.dtype, " cannot hold ", missing,
                     "; set missing to a whole number, such as -1");
  const UnpooledScope lean;
  const FloatModeScope default_mode;
  InputFile file(path, {});
  if (is_binary(file)) fail<IoError>(file.name(), "this is no text file; load reads .npy and .npz");
  LineReader lines(file, nullptr, kGridLine);
  try {
    if (is_banner(lines.peek().value_or("")))
      throw BadLine("this is a Matrix Market file; use load");
    const Tensor grid =
        reporting_exhaustion(file.name(), [&] { return read_grid(lines, options); });
    return finish(grid, path, {.dtype = options.dtype});
  } catch (const BadLine& problem) {
    lines.fail_at(lines.number(), problem.what());
  }
}

std::vector<std::string> array_names(const std::filesystem::path& npz) {
  const Archive archive(npz, {});
  std::vector<std::string> names;
  for (const auto& [name, place] : archive.members()) names.push_back(name);
  return names;
}

std::map<std::string, Tensor> load_arrays(const std::filesystem::path& npz,
                                          const std::vector<std::string>& names) {
  Archive archive(npz, {});
  std::map<std::string, Tensor> arrays;
  for (const std::string& name : names) arrays[name] = contiguous(archive.array(name));
  return arrays;
}

std::map<std::string, Tensor> load_arrays(const std::filesystem::path& npz) {
  Archive archive(npz, {});
  archive.require_arrays();
  try {
    std::map<std::string, Tensor> arrays;
    for (const auto& [name, place] : archive.members())
      arrays[name] = contiguous(archive.array(name));
    return arrays;
  } catch (const IoError& error) {
    throw IoError(
        text(error.what(), "; load_arrays(path, names) reads only the members that it is given"));
  }
}

bool is_bundle(const std::filesystem::path& path) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable)) {
    return false;  // a look would drain a pipe
  }
  const InputFile file(path, {});
  if (!starts_archive(file.head()) || file.is_compressed()) return false;
  const Archive archive(path, {});
  return archive.members().size() != 1 && !holds_sparse(archive);
}

SparseTensor load_sparse(const std::filesystem::path& path, const ReadOptions& options) {
  Loaded loaded = read_file(path, options);
  if (const auto* dense = std::get_if<Tensor>(&loaded)) loaded = to_sparse(*dense);
  return finish(std::get<SparseTensor>(loaded), path, options);
}

SparseTensor detail::load_share(const std::filesystem::path& path, const ReadOptions& options,
                                const FileShare& share) {
  const SparseTensor rows = share.deliver(std::get<SparseTensor>(read_file(path, options, &share)),
                                          FileShare::Grouping::by_row);
  return finish(rows, path, options);
}

Tensor load_dense(const std::filesystem::path& path, const ReadOptions& options) {
  Loaded loaded = read_file(path, options);
  try {
    if (const auto* sparse = std::get_if<SparseTensor>(&loaded)) loaded = to_dense(*sparse);
  } catch (const LimitError& error) {
    fail<LimitError>(path.string(), "its entries are too far apart for a dense tensor (",
                     error.what(), "); use load_sparse, or for a plain grid of numbers loadtxt");
  }
  return finish(std::get<Tensor>(loaded), path, options);
}

}  // namespace sparsor
