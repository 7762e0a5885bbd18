// The sparsor command: its flags and exit codes.
#include <iostream>

#include <CLI/CLI.hpp>

#include "commands.hpp"

namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

int run(int argc, char** argv) {
  using namespace sparsor::tool;
  CLI::App app("Inspects and transforms tensor files.", "sparsor");
  app.set_version_flag("--version", "sparsor " SPARSOR_VERSION);
  app.require_subcommand(1);
  Input input;
  std::string op;
  std::string output;

  CLI::App* info = app.add_subcommand("info", "Show what a file holds");
  info->add_option("file", input.path, "The file to read")->required();
  info->callback([&] { show_info(input, std::cout); });

  CLI::App* apply = app.add_subcommand("apply", "Apply a unary op to every element");
  apply->add_option("op", op, "tanh, sqrt, neg, sign and so on")->required();
  apply->add_option("file", input.path, "The file to read")->required();
  apply->add_option("output", output, "The file to write")->required();
  apply->callback([&] { apply_op(op, input, output); });

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadUsage;
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "sparsor: " << error.what() << '\n';
    return kFailed;
  }
}
