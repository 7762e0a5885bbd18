// Derivatives of contractions. A contraction is linear in each operand, so its gradient is the same
// sum with the cotangent in that operand's place and the others conjugated.
#include "sparse/products.hpp"
#include "autodiff/rules/rules.hpp"
#include "dense/indexing.hpp"
#include "dense/steps.hpp"
#include "sparse/access.hpp"
#include "sparse/pattern/grouping.hpp"
#include "sparse/rearrange.hpp"

namespace sparsor::detail {
namespace {

using Arg = const Tensor&;

Backward matmul_rule(const step::Matmul& /*step*/, const Context& context) {
  return each_input(context, [&](std::size_t k) -> Pull {
    return [k, other = context.inputs[1 - k]](Arg g) {
      return k == 0 ? matmul(g, adjoint(other)) : matmul(adjoint(other), g);
    };
  });
}

/// Every factor but one, to be conjugated when they are used.
class OtherFactors {
 public:
  OtherFactors(std::span<const Tensor> matrices, const std::vector<AxisList>& axes,
               std::size_t skipped) {
    for (std::size_t f = 0; f < matrices.size(); ++f) {
      if (f != skipped) factors_.push_back({matrices[f], axes[f]});
    }
  }

  std::vector<Factor> conjugated() const {
    std::vector<Factor> factors = factors_;
    for (Factor& factor : factors) factor.matrix = conjugate(factor.matrix);
    return factors;
  }

 private:
  std::vector<Factor> factors_;
};

Backward spmm_rule(const step::Spmm& step, const Context& context) {
  return each_input(context, [&](std::size_t k) -> Pull {
    const OtherFactors others(context.inputs.subspan(1), step.factor_axes, k - 1);
    return [=, values = k == 0 ? Tensor() : context.inputs[0]](Arg g) {
      std::vector<Factor> factors = others.conjugated();
      factors.push_back({g, step.output_axes});
      if (k == 0) return sddmm(step.pattern, factors);
      return spmm(step.pattern, conjugate(values), factors, step.factor_axes[k - 1], g.shape()[1]);
    };
  });
}

Backward sddmm_rule(const step::Sddmm& step, const Context& context) {
  return each_input(context, [&](std::size_t k) -> Pull {
    return [=, others = OtherFactors(context.inputs, step.factor_axes, k),
            width = context.inputs[k].shape()[1]](Arg g) {
      return spmm(step.pattern, g, others.conjugated(), step.factor_axes[k], width);
    };
  });
}

SparseTensor transposed(const PatternPtr& pattern, Arg values) {
  return permuted(make_sparse(pattern, values), {1, 0});
}

Backward spgemm_rule(const step::Spgemm& step, const Context& context) {
  return each_input(context, [&](std::size_t k) -> Pull {
    return [=, other = context.inputs[1 - k]](Arg g) {
      const auto& [a, b, c] = step;
      if (k == 0) return masked_product(a, make_sparse(c, g), make_sparse(b, conjugate(other)));
      // The product's rows are the longer ones, and are read in order if they lead the mask.
      const Grouping turned = transposition(b, {1, 0});
      Tensor values =
          masked_product(turned.pattern, transposed(c, g), transposed(a, conjugate(other)));
      return turned.order ? scatter(values, *turned.order, b->count) : values;
    };
  });
}

Backward masked_product_rule(const step::MaskedProduct& step, const Context& context) {
  return each_input(context, [&](std::size_t k) -> Pull {
    return [=, other = context.inputs[1 - k]](Arg g) {
      const auto& [a, b, c] = step;
      return k == 0 ? masked_product(a, make_sparse(c, g), transposed(b, conjugate(other)))
                    : masked_product(b, transposed(c, g), transposed(a, conjugate(other)));
    };
  });
}

}  // namespace

void add_product_rules(Rules& rules) {
  rules.add(matmul_rule, spmm_rule, sddmm_rule, spgemm_rule, masked_product_rule);
}

}  // namespace sparsor::detail
