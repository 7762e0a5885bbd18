// Derivatives of contractions. A contraction is linear in each operand, so its gradient is the same
// sum with the cotangent in that operand's place and the others conjugated.
#include "autodiff/rules/rules.hpp"
#include "dense/indexing.hpp"
#include "dense/matmul.hpp"
#include "dense/steps.hpp"
#include "sparse/access.hpp"
#include "sparse/pattern/grouping.hpp"
#include "sparse/products.hpp"

namespace sparsor::detail {
namespace {

using Arg = const Tensor&;

Tensor adjoint(Arg x) { return matrix_transposed(conjugate(x)); }

Backward dense_product(const step::Matmul& /*step*/, const Context& context) {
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

Backward spread_back(const step::Spread& step, const Context& context) {
  if (context.inputs.size() == 2 && context.follows(0) && context.follows(1)) {
    return [step, values = context.inputs[0], factor = context.inputs[1]](Arg g) {
      const auto [by_values, by_factor] =
          sample_and_spread(step.pattern, conjugate(values), {g, step.output_axes},
                            {conjugate(factor), step.factor_axes[0]});
      return Leaves{by_values, by_factor};
    };
  }
  return each_input(context, [&](std::size_t k) -> Pull {
    const OtherFactors others(context.inputs.subspan(1), step.factor_axes, k - 1);
    return [=, values = k == 0 ? Tensor() : context.inputs[0]](Arg g) {
      std::vector<Factor> factors = others.conjugated();
      factors.push_back({g, step.output_axes});
      if (k == 0) return sample(step.pattern, factors);
      return spread(step.pattern, conjugate(values), factors, step.factor_axes[k - 1],
                    g.shape()[1]);
    };
  });
}

Backward sample_back(const step::Sample& step, const Context& context) {
  return each_input(context, [&](std::size_t k) -> Pull {
    return [=, others = OtherFactors(context.inputs, step.factor_axes, k),
            width = context.inputs[k].shape()[1]](Arg g) {
      return spread(step.pattern, g, others.conjugated(), step.factor_axes[k], width);
    };
  });
}

/// a's transpose times c, on b's pattern: the left adjoint of the transposed product.
Tensor right_adjoint(const step::Triple& patterns, Arg c, Arg a) {
  const Grouping at = transposition(patterns.a, {1, 0});
  const Grouping bt = transposition(patterns.b, {1, 0});
  const Grouping ct = transposition(patterns.c, {1, 0});
  Tensor b = left_adjoint({bt.pattern, at.pattern, ct.pattern}, reorder(c, ct), reorder(a, at));
  return bt.order ? scatter(b, *bt.order, b.size()) : b;
}

Backward sparse_product_back(const step::SparseProduct& step, const Context& context) {
  return each_input(context, [&](std::size_t k) -> Pull {
    return [=, other = context.inputs[1 - k]](Arg g) {
      return (k == 0 ? left_adjoint : right_adjoint)(step.patterns, g, conjugate(other));
    };
  });
}

Backward left_adjoint_back(const step::LeftAdjoint& step, const Context& context) {
  return each_input(context, [&](std::size_t k) -> Pull {
    return [=, other = context.inputs[1 - k]](Arg g) {
      if (k == 1) return right_adjoint(step.patterns, conjugate(other), g);
      return multiply_matrices(make_sparse(step.patterns.a, g),
                               make_sparse(step.patterns.b, conjugate(other)))
          .values();
    };
  });
}

}  // namespace

void add_product_rules(Rules& rules) {
  rules.add(dense_product);
  rules.add(spread_back);
  rules.add(sample_back);
  rules.add(sparse_product_back);
  rules.add(left_adjoint_back);
}

}  // namespace sparsor::detail
