// What the ranks compare in a roll call, and how a difference is worded.
#pragma once

#include <exception>
#include <string>
#include <vector>

#include <sparsor/dtype.hpp>
#include <sparsor/shape.hpp>

#include "core/function_ref.hpp"

namespace sparsor::detail {

/// What the caller asked for, which must be the same on every rank.
struct Call {
  std::string_view name{};
  std::vector<Shape> shapes{};
  std::vector<DType> dtypes{};
  /// Any other arguments, in words that follow "this rank".
  std::string settings{};
  /// What the shapes are, in words that follow "has".
  std::string_view shapes_are = "shape";
};

/// The same for one transfer within a call.
struct Claim {
  std::string_view call;
  DType dtype = DType::int64;
  Shape shape{};
};

Index hash_of(const Call& call, const Claim& claim);

/// The error for this rank, or null if it agrees. `of_first` gives the first rank's words for its
/// own, and is called equally often on every rank.
std::exception_ptr difference_from_first(const Call& call, const Claim& claim,
                                         FunctionRef<std::string(const std::string&)> of_first);

}  // namespace sparsor::detail
