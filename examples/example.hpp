// What the examples' main functions share.
#pragma once

#include <iostream>
#include <span>
#include <string_view>

/// Runs `example` on the command line's arguments. It fails by returning false or by throwing.
inline int run_example(int argc, char** argv, std::string_view usage, std::size_t least_arguments,
                       bool (*example)(std::span<char* const>)) {
  try {
    const std::span arguments(argv + 1, argv + argc);
    if (arguments.size() >= least_arguments) return example(arguments) ? 0 : 1;
    std::cerr << "usage: " << usage << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  return 1;
}
