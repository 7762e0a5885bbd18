#include "sparse/transposed_spmv.hpp"

#include <algorithm>

#include <sparsor/convert.hpp>

#include "dense/access.hpp"
#include "dense/reduce/folds.hpp"
#include "dense/views.hpp"
#include "backend/cpu/spmm/unsorted.hpp"

namespace sparsor::detail {
namespace {

/// Private copies of the result pay while they are small beside the entries.
Index parts_for(Index entries, Index length) {
  constexpr Index kMostParts = 64;
  return std::min(entries / std::max(length, kGrain) / 2, kMostParts);
}

}  // namespace

std::optional<TransposedSpmv> TransposedSpmv::plan(const Pattern& pattern,
                                                   const FactorMatrices& operands,
                                                   const AxisList& output_axes, Index width) {
  const auto is_narrow = [&](const AxisList& axes) {
    return rows_named_by(pattern, axes).dtype() == DType::int32;
  };
  if (width != 1 || operands.matrices.size() != 1 ||
      std::ranges::is_sorted(led_by(output_axes, pattern.rank())) || !is_narrow(output_axes) ||
      !is_narrow(operands.axes[0])) {
    return std::nullopt;
  }
  const TransposedSpmv spmv(pattern, operands, output_axes);
  return spmv.route_ != nullptr || spmv.parts_ >= 2 ? std::optional(spmv) : std::nullopt;
}

TransposedSpmv::TransposedSpmv(const Pattern& pattern, const FactorMatrices& operands,
                               const AxisList& output_axes)
    : pattern_(pattern),
      operands_(operands),
      targets_(rows_named_by(pattern, output_axes)),
      dtype_(operands.matrices[0].dtype()),
      length_(element_count("einsum", extents_of(pattern.shape, output_axes))),
      parts_(parts_for(pattern.count, length_)),
      route_(route_to_rows(pattern, output_axes, dtype_)) {}

Tensor TransposedSpmv::run(const Tensor& values) const {
  if (route_ != nullptr) {
    Tensor result = allocate("einsum", {length_, 1}, dtype_);
    spread_by_route(product(), bytes(contiguous(values)), *route_, length_, bytes(result));
    return result;
  }
  return sum_of_parts([&](void* out) {
    spread_in_parts(product(), bytes(contiguous(values)), targets_, parts_, length_, out);
  });
}

std::optional<std::pair<Tensor, Tensor>> TransposedSpmv::run_with_sample(
    const Tensor& values, const Tensor& other) const {
  if (route_ != nullptr) return std::nullopt;
  const Tensor samples = allocate("einsum", {pattern_.count}, dtype_);
  const Tensor sums = sum_of_parts([&](void* out) {
    spread_and_sample_in_parts(product(), bytes(contiguous(values)),
                               {bytes(contiguous(other)), targets_}, parts_, length_, out,
                               bytes(samples));
  });
  return std::pair(samples, sums);
}

EntryProduct TransposedSpmv::product() const {
  return operands_.on(pattern_, axis_range(0, pattern_.rank()), dtype_, 1);
}

Tensor TransposedSpmv::sum_of_parts(FunctionRef<void(void*)> write) const {
  const Tensor partial = allocate("einsum", {parts_, length_}, dtype_);
  write(bytes(partial));
  return reshaped(fold_axes(Fold::sum, partial, {0}, dtype_), {length_, 1});
}

}  // namespace sparsor::detail
