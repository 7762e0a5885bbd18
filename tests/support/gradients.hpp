// The check of a function's derivatives against finite differences.
#pragma once

#include "support.hpp"

namespace sparsor::test {

/// Every function takes a list of dense leaves, so that one instance of the checker serves them
/// all.
using Leaves = std::vector<Tensor>;
using Function = std::function<Tensor(const Leaves&)>;

inline constexpr std::array kDoubles{DType::float64, DType::complex128};

/// At first and second order, and in a checkpoint.
void check_both_orders(const Function& f, const Leaves& at);

}  // namespace sparsor::test
