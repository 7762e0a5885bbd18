// The steps that a summation can take, and about how many nanoseconds each one costs. Writing a
// result counts, so a plan that saves time saves memory too.
#pragma once

#include <optional>
#include <span>

#include "einsum/estimate.hpp"

namespace sparsor::detail {

struct PricedStep {
  double cost;
  Estimate result;
};

/// The step that multiplies these terms, if there is one with that kind of result. It takes one or
/// two dense terms; one sparse term and then any dense ones; two sparse terms; or a mask, a sparse
/// term and one more.
std::optional<PricedStep> price_step(std::span<const Estimate* const> terms, const LabelSet& needed,
                                     bool gives_sparse, const Subscripts& subscripts);

}  // namespace sparsor::detail
