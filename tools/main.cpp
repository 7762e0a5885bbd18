// The sparsor command: its flags and exit codes.
#include <iostream>

#include <CLI/CLI.hpp>

#include "commands.hpp"

namespace sparsor::tool {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

void add_input(CLI::App& command, Input& input) {
  std::map<std::string, DType> dtypes;
  for (int k = 0; k <= static_cast<int>(DType::complex128); ++k) {
    dtypes.emplace(name(static_cast<DType>(k)), static_cast<DType>(k));
  }
  ReadOptions& options = input.options;
  command
      .add_option("file", input.path,
                  "A .mtx, .tns, .csv, .edges, .npy or .npz file; gzip is read too")
      ->required();
  command
      .add_option_function<std::string>(
          "--dtype",
          [&options, dtypes](const std::string& word) { options.dtype = dtypes.at(word); },
          "The dtype to read the values as")
      ->check(CLI::IsMember(dtypes));
  command
      .add_option_function<std::vector<Index>>(
          "--shape", [&options](const std::vector<Index>& extents) { options.shape = extents; },
          "For .tns, when the largest index does not give it: 3,4,5")
      ->delimiter(',')
      ->allow_extra_args(false);
  command
      .add_option_function<int>(
          "--index-base", [&options](int base) { options.index_base = base; },
          "Whether indices count from 0 or 1")
      ->check(CLI::IsMember({0, 1}));
  command.add_option("--has-values", options.has_values,
                     "For a table: false when every column is an index");
  command
      .add_option("--index-columns", input.index_columns,
                  "Which columns of a table are indices, from 0 or by name: 0,1")
      ->delimiter(',')
      ->allow_extra_args(false);
  command
      .add_option("--value-column", input.value_column,
                  "Which column is the value; the rest are skipped")
      ->expected(1)
      ->allow_extra_args(false);
  command.add_flag("--square", options.square,
                   "Give every axis the largest extent, as a graph needs");
}

int run(int argc, char** argv) {
  CLI::App app("Inspects, transforms and converts tensor files.", "sparsor");
  app.set_version_flag("--version", [] {
    return "sparsor " SPARSOR_VERSION "\nvector loops: " + std::string(simd_target()) +
           "\nBLAS: " + describe_blas();
  });
  app.require_subcommand(1);
  Input input;
  std::string op;
  std::string output;
  const auto add_files = [&](CLI::App* command, const char* what) {
    add_input(*command, input);
    return command->add_option("output", output, what)->required();
  };
  constexpr const char* kByExtension = "The file to write, in the format of its extension";

  CLI::App* info =
      app.add_subcommand("info", "Show shape, dtype, entries, density and value range");
  add_input(*info, input);
  info->callback([&] { show_info(input, std::cout); });

  CLI::App* apply = app.add_subcommand("apply", "Apply a unary op to every element");
  apply->add_option("op", op, "tanh, sqrt, neg, sign and so on")->required();
  add_files(apply->callback([&] { apply_op(op, input, output); }), kByExtension);

  add_files(app.add_subcommand("convert", "Write a file in another format")->callback([&] {
    convert(input, output);
  }),
            kByExtension);
  add_files(app.add_subcommand("spy", "Draw where the entries are")->callback([&] {
    draw_pattern(input, output);
  }),
            "The SVG file to write");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadUsage;
  }
  return std::cout.flush() ? 0 : kFailed;
}

}  // namespace
}  // namespace sparsor::tool

int main(int argc, char** argv) {
  try {
    return sparsor::tool::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "sparsor: " << error.what() << '\n';
    return sparsor::tool::kFailed;
  }
}
