#include "sparse/products.hpp"

#include <sparsor/convert.hpp>

#include "dense/record.hpp"
#include "backend/cpu/spmm/spmm.hpp"
#include "backend/cpu/spgemm/spgemm.hpp"
#include "sparse/access.hpp"
#include "sparse/pattern/grouping.hpp"
#include "sparse/transposed_spmv.hpp"

namespace sparsor::detail {
namespace {

Tensor spread_constants(const PatternPtr& pattern, const Tensor& values,
                        const FactorMatrices& operands, const AxisList& output_axes, Index width) {
  if (const auto unsorted = TransposedSpmv::plan(*pattern, operands, output_axes, width)) {
    return unsorted->run(values);
  }
  const DType dtype = values.dtype();
  const Index rows = element_count("einsum", extents_of(pattern->shape, output_axes));
  const AxisList order = led_by(output_axes, pattern->rank());
  Tensor result = allocate("einsum", {rows, width}, dtype);
  const Grouping sorted = transposition(pattern, order);
  run_spread(operands.on(*sorted.pattern, order, dtype, width),
             bytes(contiguous(reorder(values, sorted))),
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
  FactorMatrices operands(factors);
  Tensor result = spread_constants(pattern, untraced(values), operands, output_axes, width);
  operands.matrices.insert(operands.matrices.begin(), values);
  return record(step::Spread{pattern, operands.axes, output_axes}, operands.matrices,
                std::move(result));
}

Tensor sample(const PatternPtr& pattern, const std::vector<Factor>& factors) {
  const FactorMatrices operands(factors);
  const Tensor& first = operands.matrices[0];
  Tensor result = allocate("einsum", {pattern->count}, first.dtype());
  run_sample(operands.on(*pattern, axis_range(0, pattern->rank()), first.dtype(), first.shape()[1]),
             bytes(result));
  return record(step::Sample{pattern, operands.axes}, operands.matrices, std::move(result));
}

std::pair<Tensor, Tensor> sample_and_spread(const PatternPtr& pattern, const Tensor& values,
                                            const Factor& factor, const Factor& other) {
  const Index width = factor.matrix.shape()[1];
  if (!is_traced(values) && !is_traced(factor.matrix) && !is_traced(other.matrix)) {
    const FactorMatrices operands({factor});
    const auto unsorted = TransposedSpmv::plan(*pattern, operands, other.axes, width);
    if (auto both = unsorted ? unsorted->run_with_sample(values, other.matrix) : std::nullopt) {
      return *both;
    }
  }
  return {sample(pattern, {other, factor}), spread(pattern, values, {factor}, other.axes, width)};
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
