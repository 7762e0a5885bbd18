// The entry points of Einstein summation, and of matrix products with a sparse operand.
#include <algorithm>

#include <sparsor/contractions.hpp>
#include <sparsor/convert.hpp>
#include <sparsor/factories.hpp>

#include "core/dtypes.hpp"
#include "dense/views.hpp"
#include "einsum/sparse.hpp"
#include "sparse/access.hpp"
#include "sparse/products.hpp"
#include "sparse/rearrange.hpp"

namespace sparsor {

using namespace detail;

namespace {

/// The operand as a term: the diagonal of its repeated labels, without its axes of extent 1.
template <AnyTensor T>
Labelled<T> term_of(T x, const Labels& labels, const Subscripts& subscripts) {
  Labels distinct;
  Labels kept;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (std::ranges::count(distinct, labels[axis]) > 0) continue;
    distinct.push_back(labels[axis]);
    if (x.shape()[axis] != 1) kept.push_back(labels[axis]);
  }
  if (distinct != labels) {
    x = subview(x, diagonal_region(x.shape(), axes_of(labels, distinct)));
  }
  return {reshaped(x, subscripts.shape_of(kept)), kept};
}

template <AnyTensor Result>
Result contract(std::string_view call, const Subscripts& subscripts,
                const std::vector<AnyOperand>& operands) {
  constexpr bool kWantsDense = std::same_as<Result, Tensor>;
  DType dtype = DType::boolean;
  for (const AnyOperand& operand : operands) {
    dtype = promote(dtype, std::visit([](const auto& x) { return x.dtype(); }, operand));
    if (const auto* x = std::get_if<SparseTensor>(&operand)) require_zero_fill(call, *x);
  }
  if (std::ranges::count(subscripts.extents, 0) > 0) {
    const Shape shape = subscripts.shape_of(subscripts.output);
    if constexpr (kWantsDense) {
      return zeros(shape, dtype);
    } else {
      return sparse_zeros(shape, dtype);
    }
  }

  const DType working = compute_dtype(dtype);
  std::vector<DenseTerm> dense;
  std::vector<SparseTerm> sparse;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (const auto* x = std::get_if<SparseTensor>(&operands[k])) {
      sparse.push_back(term_of(make_sparse(pattern_of(*x), astype(x->values(), working)),
                               subscripts.inputs[k], subscripts));
    } else {
      dense.push_back(term_of(astype(std::get<Tensor>(operands[k]), working), subscripts.inputs[k],
                              subscripts));
    }
  }
  if (sparse.empty()) {
    Tensor result = astype(contract_dense(std::move(dense), subscripts), dtype);
    if constexpr (kWantsDense) {
      return result;
    } else {
      return all_stored(result);
    }
  }
  const SparseTerm product = contract_sparse(
      call, std::move(sparse), set_of(subscripts.output) | labels_of_others(dense), subscripts);
  if constexpr (kWantsDense) {
    return astype(finish_dense(product, std::move(dense), subscripts), dtype);
  } else {
    return astype(finish_sparse(product, std::move(dense), subscripts), dtype);
  }
}

Subscripts parse_for(std::string_view text, const std::vector<AnyOperand>& operands) {
  std::vector<Shape> shapes;
  shapes.reserve(operands.size());
  for (const AnyOperand& operand : operands) {
    shapes.push_back(std::visit([](const auto& x) { return x.shape(); }, operand));
  }
  return parse_subscripts(text, shapes);
}

template <AnyTensor Result, AnyTensor A, AnyTensor B>
Result multiply(const A& a, const B& b) {
  return contract<Result>("matmul", matmul_subscripts(a.shape(), b.shape()), {a, b});
}

/// True if one primitive can sum along this axis of a matrix and the first of x, with no plan.
bool is_spmm(const SparseTensor& matrix, int axis, const Tensor& x) {
  return matrix.rank() == 2 && x.rank() >= 1 && x.rank() <= 2 &&
         matrix.shape()[axis] == x.shape()[0] && x.size() > 0 && matrix.dtype() == x.dtype() &&
         x.dtype() != DType::float16;
}

Tensor multiply_along(const SparseTensor& matrix, int axis, const Tensor& x) {
  require_zero_fill("matmul", matrix);
  const Index width = x.rank() == 1 ? 1 : x.shape()[1];
  const Factor factor{reshaped(x, {x.shape()[0], width}), {axis}};
  return reshaped(spmm(pattern_of(matrix), matrix.values(), {&factor, 1}, {1 - axis}, width),
                  with_extent(x.shape(), 0, matrix.shape()[1 - axis]));
}

}  // namespace

Tensor detail::dense_einsum(std::string_view subscripts, const std::vector<AnyOperand>& operands) {
  return contract<Tensor>("einsum", parse_for(subscripts, operands), operands);
}

SparseTensor detail::sparse_einsum(std::string_view subscripts,
                                   const std::vector<AnyOperand>& operands) {
  return contract<SparseTensor>("sparse_einsum", parse_for(subscripts, operands), operands);
}

Tensor matmul(const SparseTensor& a, const Tensor& b) {
  return is_spmm(a, 1, b) ? multiply_along(a, 1, b) : multiply<Tensor>(a, b);
}

Tensor matmul(const Tensor& a, const SparseTensor& b) {
  return a.rank() == 1 && is_spmm(b, 0, a) ? multiply_along(b, 0, a) : multiply<Tensor>(a, b);
}

SparseTensor matmul(const SparseTensor& a, const SparseTensor& b) {
  return multiply<SparseTensor>(a, b);
}

}  // namespace sparsor
