// What the examples share.
#pragma once

#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <span>
#include <string>

#include <sparsor/sparsor.hpp>

using Arguments = std::span<char* const>;

/// Runs `example` on the command line's arguments. It fails by returning false or by throwing.
inline int run_example(int argc, char** argv, std::string_view usage, std::size_t least_arguments,
                       bool (*example)(Arguments)) {
  try {
    const std::span arguments(argv + 1, argv + argc);
    if (arguments.size() >= least_arguments) return example(arguments) ? 0 : 1;
    std::cerr << "usage: " << usage << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  return 1;
}

inline sparsor::Index argument_or(Arguments arguments, std::size_t place, sparsor::Index usual) {
  if (place >= arguments.size()) return usual;
  const sparsor::Index number = std::strtoll(arguments[place], nullptr, 10);
  if (number < 1)
    throw std::invalid_argument(std::string(arguments[place]) + " is not a positive number");
  return number;
}

inline void report(std::string_view name, const sparsor::Tensor& number) {
  std::cout << name << ": " << std::setprecision(10) << number.item<double>() << '\n';
}

/// In place of `random_uniform`: numbers that the benchmark's Python programs can make too.
inline sparsor::Tensor scrambled_numbers(sparsor::Index rows, sparsor::Index columns) {
  constexpr sparsor::Index kPrime = 1000003;
  const auto make = [&] {
    const sparsor::Tensor i = mod(7919 * (sparsor::arange(rows * columns) + rows), kPrime);
    return mod(i * i * i + i, kPrime) / kPrime;
  };
  return reshape(sparsor::fuse(make)(), {rows, columns});
}
