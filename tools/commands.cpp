#include "commands.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <numeric>

#include <sparsor/sparsor.hpp>

#include "progress_bar.hpp"

namespace sparsor::tool {
namespace {

ReadOptions options_of(const Input& input) {
  const auto are_positions = [](const std::vector<std::string>& words) {
    return std::ranges::all_of(words, [](const std::string& word) {
      return !word.empty() && word.size() < 10 &&
             word.find_first_not_of("0123456789") == std::string::npos;
    });
  };
  ReadOptions options = input.options;
  if (are_positions(input.index_columns) && are_positions(input.value_column)) {
    for (const std::string& word : input.index_columns)
      options.index_columns.push_back(std::stoi(word));
    if (!input.value_column.empty()) options.value_column = std::stoi(input.value_column[0]);
  } else {
    options.index_columns = input.index_columns;
    if (!input.value_column.empty()) options.value_column = input.value_column[0];
  }
  return options;
}

template <AnyTensor T>
void write(const std::filesystem::path& path, const T& x) {
  const auto is_named = [&](const char* glob) {
    return fnmatch(glob, path.c_str(), FNM_CASEFOLD) == 0;
  };
  is_named("*.[ct]sv") || is_named("*.[ct]sv.gz") ? savetxt(path, x) : save(path, x);
}

/// Calls `load` or one of its kin, with a progress bar that is gone before anything else prints.
template <class Load>
auto read(const Input& input, Load load_file) {
  ProgressBar bar;
  ReadOptions options = options_of(input);
  options.progress = [&](double fraction) { bar.show(fraction); };
  return load_file(input.path, options);
}

Scalar number_in(const Tensor& x) {
  return x.dtype() <= DType::int64 ? Scalar(x.item<Index>()) : Scalar(x.item<double>());
}

void describe(const Shape& shape, const Tensor& values, std::ostream& out) {
  const double size = std::reduce(shape.begin(), shape.end(), 1.0, std::multiplies());
  out << "shape    " << shape << "\ndtype    " << values.dtype() << "\nentries  " << values.size()
      << '\n';
  if (size > 0) out << "density  " << static_cast<double>(values.size()) / size << '\n';

  const bool is_complex = values.dtype() >= DType::complex64;
  Tensor ordered = reshape(is_complex ? abs(values) : values, {-1});
  const auto nans = sum(isnan(ordered)).item<Index>();
  if (nans > 0) ordered = compress(ordered, !isnan(ordered), 0);
  if (ordered.size() > 0) {
    out << (is_complex ? "moduli   " : "values   ") << number_in(min(ordered)) << " to "
        << number_in(max(ordered)) << '\n';
  }
  if (nans > 0) out << "NaNs     " << nans << '\n';
}

void describe(const Tensor& x, std::ostream& out) {
  out << "kind     dense\n";
  describe(x.shape(), x, out);
}

void describe(const SparseTensor& x, std::ostream& out) {
  out << "kind     sparse, with fill " << x.fill() << '\n';
  describe(x.shape(), x.values(), out);
}

}  // namespace

void show_info(const Input& input, std::ostream& out) {
  if (!is_bundle(input.path)) {
    std::visit([&](const auto& x) { describe(x, out); }, read(input, load));
    return;
  }
  for (const std::string& name : array_names(input.path)) {
    std::string shown = name;
    std::erase_if(shown,
                  [](unsigned char c) { return c < ' ' || c == 0x7f; });  // terminal controls
    out << "member   " << shown << '\n';
    try {
      describe(load_arrays(input.path, {name}).at(name), out);
    } catch (const IoError& error) {
      out << "unread   " << error.what() << '\n';
    }
    out << '\n';
  }
}

void apply_op(const std::string& op, const Input& input, const std::string& output) {
  const UnaryOp chosen = unary_op(op);
  std::visit([&](auto x) { write(output, apply(chosen, std::move(x))); }, read(input, load));
}

void convert(const Input& input, const std::string& output) {
  std::visit([&](const auto& x) { write(output, x); }, read(input, load));
}

void draw_pattern(const Input& input, const std::string& output) {
  save_spy(output, read(input, load_sparse), std::filesystem::path(input.path).filename().string());
}

}  // namespace sparsor::tool
