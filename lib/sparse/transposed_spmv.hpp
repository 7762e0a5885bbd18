// A spread of one vector onto axes that do not lead, which leaves the values in their order.
#pragma once

#include "sparse/factors.hpp"

namespace sparsor::detail {

class TransposedSpmv {
 public:
  /// Nothing unless the spread is of that kind, and this way is faster than sorting the values.
  static std::optional<TransposedSpmv> plan(const Pattern& pattern, const FactorMatrices& operands,
                                            const AxisList& output_axes, Index width);

  Tensor run(const Tensor& values) const;
  /// The sample of `other`, which has the result's rows, and the factor; and then what `run` gives.
  /// Nothing where the two cannot share a pass.
  std::optional<std::pair<Tensor, Tensor>> run_with_sample(const Tensor& values,
                                                           const Tensor& other) const;

 private:
  TransposedSpmv(const Pattern& pattern, const FactorMatrices& operands,
                 const AxisList& output_axes);

  EntryProduct product() const;
  Tensor sum_of_parts(FunctionRef<void(void*)> write) const;

  const Pattern& pattern_;
  const FactorMatrices& operands_;
  const IndexArray& targets_;
  DType dtype_;
  Index length_, parts_;
  const Route* route_;
};

}  // namespace sparsor::detail
