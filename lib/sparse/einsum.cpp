// The entry points of Einstein summation.
#include "dense/einsum.hpp"

#include <sparsor/contractions.hpp>
#include <sparsor/convert.hpp>

#include "core/dtypes.hpp"

namespace sparsor::detail {

Tensor dense_einsum(std::string_view text, const std::vector<AnyOperand>& operands) {
  std::vector<Shape> shapes;
  DType dtype = DType::boolean;
  for (const AnyOperand& operand : operands) {
    shapes.push_back(std::get<Tensor>(operand).shape());
    dtype = promote(dtype, std::get<Tensor>(operand).dtype());
  }
  const Subscripts subscripts = parse_subscripts(text, shapes);
  std::vector<DenseTerm> terms;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const Tensor x = astype(std::get<Tensor>(operands[k]), compute_dtype(dtype));
    terms.push_back(dense_term(x, subscripts.inputs[k], subscripts));
  }
  return astype(contract_dense(std::move(terms), subscripts), dtype);
}

}  // namespace sparsor::detail
