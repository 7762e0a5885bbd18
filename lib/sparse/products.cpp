#include "sparse/products.hpp"

#include <algorithm>

#include <sparsor/convert.hpp>

#include "backend/products.hpp"
#include "dense/indexing.hpp"
#include "dense/record.hpp"
#include "sparse/access.hpp"
#include "sparse/pattern/grouping.hpp"

namespace sparsor::detail {
namespace {

/// The row that each entry's coordinates on these axes name. Cached on the pattern.
IndexArray rows_named_by(const Pattern& pattern, const AxisList& axes) {
  return pattern.cached_array<struct NamedRows>(axes, [&] {
    IndexArray rows = flat_positions("einsum", on_axes(pattern, axes));
    rows.expect_reuse();
    return rows;
  });
}

/// The factors as a back end takes them. `order` lists the axes as `pattern` has them.
std::vector<FactorRows> rows_on(const Pattern& pattern, std::span<const Factor> factors,
                                const AxisList& order) {
  std::vector<FactorRows> rows;
  rows.reserve(factors.size());
  for (const auto& [matrix, axes] : factors) {
    rows.push_back({placed(matrix), rows_named_by(pattern, axes_of(axes, order))});
    if (matrix.is_contiguous()) continue;
    const Tensor packed = converted_copy("einsum", matrix, matrix.dtype());
    rows.back().matrix = {address(packed), packed.dtype(), packed.size(), true, matrix.shape(), {},
                          packed.device()};
    rows.back().owner = TensorAccess::buffer(packed);
  }
  return rows;
}

bool any_is_traced(std::span<const Factor> factors) {
  return std::ranges::any_of(factors, is_traced, &Factor::matrix);
}

/// True if the factor would be copied whole, or get a whole gradient, for a few of its rows.
bool is_barely_read(const Factor& factor, const Pattern& pattern, DType dtype) {
  const Tensor& matrix = factor.matrix;
  return are_few(pattern.count, matrix.shape()[0]) &&
         (is_traced(matrix) || !matrix.is_contiguous() || matrix.dtype() != dtype);
}

bool any_is_barely_read(std::span<const Factor> factors, const Pattern& pattern) {
  return std::ranges::any_of(
      factors, [&](const Factor& f) { return is_barely_read(f, pattern, f.matrix.dtype()); });
}

/// Records a step whose last inputs are the factors.
template <class Step>
Tensor record_with(std::span<const Factor> factors, Step step, std::vector<Tensor> inputs,
                   Tensor result) {
  for (const auto& [matrix, axes] : factors) {
    inputs.push_back(matrix);
    step.factor_axes.push_back(axes);
  }
  return record(step, std::move(inputs), std::move(result));
}

/// For a factor along the first axis, if the rows are long.
std::optional<IndexArray> starts_of_long_rows(const Pattern& pattern, const AxisList& axes) {
  constexpr Index kLongRow = 16;
  if (axes != AxisList{0} || pattern.count / kLongRow <= pattern.shape[0]) return std::nullopt;
  return pattern.row_starts();
}

void write_spmm(const PatternPtr& pattern, const Tensor& values, std::span<const Factor> factors,
                const AxisList& output_axes, const Tensor& out) {
  if (!values.is_contiguous())
    return write_spmm(pattern, copy(untraced(values)), factors, output_axes, out);
  const bool is_matrix_and_vector = pattern->rank() == 2 && output_axes.size() == 1 &&
                                    out.shape()[1] == 1 && factors.size() == 1 &&
                                    factors[0].axes == AxisList{1 - output_axes[0]};
  const bool is_on_host = out.device() == Device::cpu;
  if (is_on_host && is_matrix_and_vector && factors[0].matrix.is_contiguous() &&
      backend::try_stencil_spmv(raw(values), *pattern, pattern->own_plans(), output_axes[0] == 1,
                                raw(factors[0].matrix), raw(out))) {
    return;
  }
  const AxisList order = led_by(output_axes, pattern->rank());
  if (is_on_host && !std::ranges::is_sorted(order) && out.shape()[1] == 1 && factors.size() == 1 &&
      backend::try_unsorted_spmv(raw(values), rows_named_by(*pattern, output_axes),
                                 rows_on(*pattern, factors, axis_range(0, pattern->rank()))[0],
                                 starts_of_long_rows(*pattern, factors[0].axes), raw(out))) {
    return;
  }
  const auto run = [&](const Pattern& sorted, const Tensor& entries) {
    std::vector<FactorRows> rows = rows_on(sorted, factors, order);
    if (!is_on_host && rows.size() == 1)
      rows[0].are_ascending = concatenated({output_axes, factors[0].axes}) == order;
    on(out.device())
        .spmm(placed(entries), sorted.row_starts(static_cast<int>(output_axes.size())),
              std::move(rows), placed(out));
  };
  if (std::ranges::is_sorted(order)) return run(*pattern, values);
  const Grouping sorted = transposition(pattern, order);
  run(*sorted.pattern, reorder(untraced(values), sorted));
}

CompressedRows compressed(const Pattern& matrix) { return {matrix.row_starts(), matrix.axes[1]}; }

ProductPatterns compressed(const Pattern& a, const Pattern& b) {
  return {compressed(a), compressed(b), b.shape[1]};
}

}  // namespace

ReadFactors read_as(DType dtype, const PatternPtr& pattern, std::span<const Factor> factors) {
  const auto number_entries = [&, count = pattern->count] {
    return make_pattern(side_by_side(*pattern, {{count}, count, {counting(count)}}));
  };
  ReadFactors read{pattern, {factors.begin(), factors.end()}};
  for (Factor& factor : read.factors) {
    if (is_barely_read(factor, *pattern, dtype)) {
      factor = {gather(factor.matrix, rows_named_by(*pattern, factor.axes), Repeats::maybe),
                {pattern->rank()}};
      read.pattern = pattern->cached_pattern<struct NumberedEntries>({}, number_entries);
    }
    factor.matrix = astype(std::move(factor.matrix), dtype);
  }
  return read;
}

Tensor spmm(const PatternPtr& pattern, const Tensor& values, std::span<const Factor> factors,
            const AxisList& output_axes, Index width) {
  if (any_is_barely_read(factors, *pattern)) {
    const ReadFactors read = read_as(factors[0].matrix.dtype(), pattern, factors);
    return spmm(read.pattern, values, read.factors, output_axes, width);
  }
  const Index rows = element_count("einsum", extents_of(pattern->shape, output_axes));
  Tensor result = allocate("einsum", {rows, width},
                           (factors.empty() ? values : factors[0].matrix).dtype(), values.device());
  write_spmm(pattern, values, factors, output_axes, result);
  if (!is_traced(values) && !any_is_traced(factors)) return result;
  return record_with(factors, step::Spmm{pattern, {}, output_axes}, {values}, std::move(result));
}

Tensor sddmm(const PatternPtr& pattern, std::span<const Factor> factors) {
  if (any_is_barely_read(factors, *pattern)) {
    const ReadFactors read = read_as(factors[0].matrix.dtype(), pattern, factors);
    return sddmm(read.pattern, read.factors);
  }
  Tensor result =
      allocate("einsum", {pattern->count}, factors[0].matrix.dtype(), factors[0].matrix.device());
  on(result.device())
      .sddmm(rows_on(*pattern, factors, axis_range(0, pattern->rank())), placed(result));
  if (!any_is_traced(factors)) return result;
  return record_with(factors, step::Sddmm{pattern, {}}, {}, std::move(result));
}

SparseTensor spgemm(const SparseTensor& a, const SparseTensor& b) {
  const auto [rows, columns, values] =
      backend::spgemm(compressed(*pattern_of(a), *pattern_of(b)), raw(a.values()), raw(b.values()));
  const PatternPtr c = make_pattern({{a.shape()[0], b.shape()[1]}, rows.size(), {rows, columns}});
  return make_sparse(c, record(step::Spgemm{pattern_of(a), pattern_of(b), c},
                               {a.values(), b.values()}, as_tensor(values, a.dtype(), c->count)));
}

Tensor masked_product(const PatternPtr& mask, const SparseTensor& a, const SparseTensor& b,
                      Tensor* meets) {
  Tensor result = allocate("einsum", {mask->count}, a.dtype());
  if (meets != nullptr) *meets = allocate("einsum", {mask->count}, DType::boolean);
  const Strided flags = meets != nullptr ? raw(*meets) : Strided{};
  backend::masked_product({mask->axes[0], mask->axes[1], compressed(*pattern_of(a)),
                           compressed(*pattern_of(b)), a.shape()[1]},
                          raw(a.values()), raw(b.values()), raw(result),
                          meets != nullptr ? &flags : nullptr);
  return record(step::MaskedProduct{pattern_of(a), pattern_of(b), mask}, {a.values(), b.values()},
                std::move(result));
}

}  // namespace sparsor::detail
