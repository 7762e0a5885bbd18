#include "sparse/products.hpp"

#include <algorithm>

#include <sparsor/convert.hpp>

#include "dense/fold_axes.hpp"
#include "dense/gather.hpp"
#include "dense/record.hpp"
#include "dense/views.hpp"
#include "kernels/entry_products.hpp"
#include "kernels/sparse_product.hpp"
#include "sparse/access.hpp"
#include "sparse/grouping.hpp"

namespace sparsor::detail {
namespace {

const IndexArray& rows_named_by(const Pattern& pattern, const AxisList& axes) {
  struct Rows {
    IndexArray positions;
  };
  return pattern
      .cached<Rows>(axes, [&] { return Rows{flat_positions("einsum", on_axes(pattern, axes))}; })
      .positions;
}

/// The factors as contiguous matrices, which are both the kernel's operands and the step's inputs.
struct Operands {
  explicit Operands(const std::vector<Factor>& factors) {
    for (const Factor& factor : factors) {
      matrices.push_back(contiguous(factor.matrix));
      axes.push_back(factor.axes);
    }
  }

  /// `order` lists the axes as `pattern` has them.
  EntryProduct on(const Pattern& pattern, const AxisList& order, DType dtype, Index width) const {
    EntryProduct product{dtype, pattern.count, width, {}};
    for (std::size_t f = 0; f < matrices.size(); ++f) {
      product.factors.push_back(
          {bytes(matrices[f]), rows_named_by(pattern, axes_of(axes[f], order))});
    }
    return product;
  }

  std::vector<Tensor> matrices;
  std::vector<AxisList> axes;
};

Tensor spread_constants(const PatternPtr& pattern, const Tensor& values, const Operands& operands,
                        const AxisList& output_axes, Index width) {
  const DType dtype = values.dtype();
  const Index rows = element_count("einsum", extents_of(pattern->shape, output_axes));
  const AxisList order = concatenated({output_axes, other_axes(output_axes, pattern->rank())});

  // Private copies of the result pay while they are small beside the entries.
  constexpr Index kMostParts = 64;
  const Index parts = std::min(pattern->count / std::max(rows, kGrain) / 2, kMostParts);
  const auto is_narrow = [&](const AxisList& axes) {
    return rows_named_by(*pattern, axes).dtype() == DType::int32;
  };
  if (!std::ranges::is_sorted(order) && width == 1 && operands.matrices.size() == 1 && parts >= 2 &&
      is_narrow(output_axes) && is_narrow(operands.axes[0])) {
    const Tensor partial = allocate("einsum", {parts, rows}, dtype);
    run_unsorted_spread(operands.on(*pattern, axis_range(0, pattern->rank()), dtype, 1),
                        bytes(contiguous(values)), rows_named_by(*pattern, output_axes), parts,
                        rows, bytes(partial));
    return reshaped(fold_axes(Fold::sum, partial, {0}, dtype), {rows, 1});
  }

  Tensor result = allocate("einsum", {rows, width}, dtype);
  const Grouping sorted = transposition(pattern, order);
  run_spread(operands.on(*sorted.pattern, order, dtype, width),
             bytes(contiguous(reorder(values, sorted.order))),
             sorted.pattern->row_starts(static_cast<int>(output_axes.size())), bytes(result));
  return result;
}

CompressedRows compressed(const Pattern& matrix) { return {matrix.row_starts(), matrix.axes[1]}; }

ProductPatterns compressed(const Pattern& a, const Pattern& b) {
  return {compressed(a), compressed(b), b.shape[1]};
}

}  // namespace

Tensor spread(const PatternPtr& pattern, const Tensor& values, const std::vector<Factor>& factors,
              const AxisList& output_axes, Index width) {
  Operands operands(factors);
  Tensor result = spread_constants(pattern, untraced(values), operands, output_axes, width);
  operands.matrices.insert(operands.matrices.begin(), values);
  return record(step::Spread{pattern, operands.axes, output_axes}, operands.matrices,
                std::move(result));
}

Tensor sample(const PatternPtr& pattern, const std::vector<Factor>& factors) {
  const Operands operands(factors);
  const Tensor& first = operands.matrices[0];
  Tensor result = allocate("einsum", {pattern->count}, first.dtype());
  run_sample(operands.on(*pattern, axis_range(0, pattern->rank()), first.dtype(), first.shape()[1]),
             bytes(result));
  return record(step::Sample{pattern, operands.axes}, operands.matrices, std::move(result));
}

SparseTensor multiply_matrices(const SparseTensor& a, const SparseTensor& b) {
  const auto [rows, columns, values] = multiply_sparse(
      compressed(*pattern_of(a), *pattern_of(b)), a.dtype(), bytes(a.values()), bytes(b.values()));
  const Index count = rows.size();
  const PatternPtr c = make_pattern({{a.shape()[0], b.shape()[1]}, count, {rows, columns}});
  return make_sparse(
      c, record(step::SparseProduct{{pattern_of(a), pattern_of(b), c}}, {a.values(), b.values()},
                TensorAccess::over(values, a.dtype(), {count}, count)));
}

Tensor left_adjoint(const step::Triple& patterns, const Tensor& c, const Tensor& b) {
  const std::vector inputs{contiguous(c), contiguous(b)};
  Tensor a = allocate("matmul", {patterns.a->count}, c.dtype());
  left_adjoint_values(compressed(*patterns.a, *patterns.b), compressed(*patterns.c), a.dtype(),
                      bytes(inputs[0]), bytes(inputs[1]), bytes(a));
  return record(step::LeftAdjoint{patterns}, inputs, std::move(a));
}

}  // namespace sparsor::detail
