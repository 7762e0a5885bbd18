#include "sparse/products.hpp"

#include <algorithm>

#include "backend/products.hpp"
#include "dense/record.hpp"
#include "sparse/access.hpp"
#include "sparse/pattern/grouping.hpp"

namespace sparsor::detail {
namespace {

/// The row that each entry's coordinates on these axes name. Cached on the pattern.
const IndexArray& rows_named_by(const Pattern& pattern, const AxisList& axes) {
  return pattern.cached<IndexArray>(axes, [&] {
    IndexArray rows = flat_positions("einsum", on_axes(pattern, axes));
    rows.expect_reuse();
    return rows;
  });
}

/// The factors as contiguous matrices, which are both the primitive's operands and the step's
/// inputs.
struct FactorMatrices {
  explicit FactorMatrices(const std::vector<Factor>& factors) {
    for (const Factor& factor : factors) {
      matrices.push_back(contiguous(factor.matrix));
      axes.push_back(factor.axes);
    }
  }

  /// `order` lists the axes as `pattern` has them.
  std::vector<FactorRows> on(const Pattern& pattern, const AxisList& order) const {
    std::vector<FactorRows> rows(matrices.size());
    for (std::size_t f = 0; f < rows.size(); ++f)
      rows[f] = {raw(matrices[f]), rows_named_by(pattern, axes_of(axes[f], order))};
    return rows;
  }

  std::vector<Tensor> matrices;
  std::vector<AxisList> axes;
};

void write_spmm(const PatternPtr& pattern, const Tensor& values, const FactorMatrices& factors,
                const AxisList& output_axes, const Tensor& out) {
  const AxisList order = led_by(output_axes, pattern->rank());
  if (!std::ranges::is_sorted(order) && out.shape()[1] == 1 && factors.matrices.size() == 1 &&
      backend::try_unsorted_spmv(raw(values), rows_named_by(*pattern, output_axes),
                                 factors.on(*pattern, axis_range(0, pattern->rank()))[0],
                                 raw(out))) {
    return;
  }
  const auto run = [&](const Pattern& sorted, const Tensor& entries) {
    backend::spmm(raw(entries), sorted.row_starts(static_cast<int>(output_axes.size())),
                  factors.on(sorted, order), raw(out));
  };
  if (std::ranges::is_sorted(order)) return run(*pattern, values);
  const Grouping sorted = transposition(pattern, order);
  run(*sorted.pattern, reorder(values, sorted));
}

CompressedRows compressed(const Pattern& matrix) { return {matrix.row_starts(), matrix.axes[1]}; }

ProductPatterns compressed(const Pattern& a, const Pattern& b) {
  return {compressed(a), compressed(b), b.shape[1]};
}

}  // namespace

Tensor spmm(const PatternPtr& pattern, const Tensor& values, const std::vector<Factor>& factors,
            const AxisList& output_axes, Index width) {
  FactorMatrices operands(factors);
  const Index rows = element_count("einsum", extents_of(pattern->shape, output_axes));
  Tensor result = allocate("einsum", {rows, width}, values.dtype());
  write_spmm(pattern, contiguous(untraced(values)), operands, output_axes, result);
  if (!is_traced(values) && std::ranges::none_of(operands.matrices, is_traced)) return result;
  operands.matrices.insert(operands.matrices.begin(), values);
  return record(step::Spmm{pattern, operands.axes, output_axes}, operands.matrices,
                std::move(result));
}

Tensor sddmm(const PatternPtr& pattern, const std::vector<Factor>& factors) {
  const FactorMatrices operands(factors);
  Tensor result = allocate("einsum", {pattern->count}, factors[0].matrix.dtype());
  backend::sddmm(operands.on(*pattern, axis_range(0, pattern->rank())), raw(result));
  return record(step::Sddmm{pattern, operands.axes}, operands.matrices, std::move(result));
}

SparseTensor spgemm(const SparseTensor& a, const SparseTensor& b) {
  const auto [rows, columns, values] =
      backend::spgemm(compressed(*pattern_of(a), *pattern_of(b)), raw(a.values()), raw(b.values()));
  const PatternPtr c = make_pattern({{a.shape()[0], b.shape()[1]}, rows.size(), {rows, columns}});
  return make_sparse(c, record(step::Spgemm{{pattern_of(a), pattern_of(b), c}},
                               {a.values(), b.values()}, as_tensor(values, a.dtype(), c->count)));
}

Tensor spgemm_adjoint(const step::Triple& patterns, const Tensor& c, const Tensor& b) {
  const std::vector inputs{contiguous(c), contiguous(b)};
  Tensor a = allocate("matmul", {patterns.a->count}, c.dtype());
  backend::spgemm_adjoint(compressed(*patterns.a, *patterns.b), compressed(*patterns.c),
                          raw(inputs[0]), raw(inputs[1]), raw(a));
  return record(step::SpgemmAdjoint{patterns}, inputs, std::move(a));
}

}  // namespace sparsor::detail
