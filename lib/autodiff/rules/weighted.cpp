// For y = w conj(f(x)) and a cotangent u, w's gradient is u f(x), and x's is f's own gradient for
// the cotangent conj(u) w.
#include "autodiff/rules/weighted.hpp"

#include <sparsor/factories.hpp>

#include "autodiff/rules/rules.hpp"
#include "dense/elementwise.hpp"
#include "dense/record.hpp"

namespace sparsor::detail {
namespace {

using Arg = const Tensor&;

template <class... X>
Tensor run_weighted(Weighted f, Arg w, const X&... x) {
  DType dtype = w.dtype();
  ((dtype = promote(dtype, x.dtype())), ...);
  Tensor result = compute(signature(f, dtype), {w, x...});
  if (!is_traced(w) && !(is_traced(x) || ...)) return result;
  return record(step::WeightedOp{f}, {w, x...}, std::move(result));
}

/// g times a second derivative of a^b, `by_base` times by a and otherwise by b.
Tensor power_curvature(int by_base, Arg g, Arg a, Arg b) {
  if (by_base == 0) {
    const Tensor base = where(logical_and(equal(a, 0), real(b) >= 0), 1, astype(a, g.dtype()));
    return weighted(Weighted::exponent_slope, g * conjugate(log(base)), a, b);
  }
  const Tensor exponent = astype(b, g.dtype());
  const Tensor lowered = where(logical_and(equal(a, 0), equal(b, 0)), 0, exponent - 1);
  const Tensor w = g * conjugate(exponent);
  if (by_base == 2) return weighted(Weighted::base_slope, w, a, lowered);
  return weighted(Weighted::exponent_slope, w, a, lowered) + (g * conjugate(pow(a, lowered)));
}

/// The gradient of f by the step's input k, which is 1 or 2.
Tensor by_argument(Weighted f, std::size_t k, Arg g, const Leaves& inputs) {
  Arg x = inputs[1];
  switch (f) {
    case Weighted::exp: return weighted(f, g, x, inputs[2]);
    case Weighted::sinh: return weighted(Weighted::cosh, g, x);
    case Weighted::cosh: return weighted(Weighted::sinh, g, x);
    case Weighted::sech_squared: return weighted(f, g * conjugate(-2 * tanh(x)), x);
    case Weighted::sigmoid_slope: return weighted(f, g * conjugate(-tanh(x / 2)), x);
    case Weighted::atan_slope: return -2 * weighted(f, weighted(f, g, x) * conjugate(x), x);
    case Weighted::erf_slope: return -2 * (weighted(f, g, x) * x);
    case Weighted::base_slope: return power_curvature(k == 1 ? 2 : 1, g, x, inputs[2]);
    case Weighted::exponent_slope: return power_curvature(k == 1 ? 1 : 0, g, x, inputs[2]);
    case Weighted::sigmoid: return weighted(Weighted::sigmoid_slope, g, x);
    case Weighted::polygamma: return weighted(f, g, x, inputs[2] + 1);
    case Weighted::divisor_slope: break;
  }
  Arg divisor = inputs[2];
  return k == 1 ? weighted(f, g, ones({}, g.dtype()), divisor)
                : -2 * (weighted(f, g, x, divisor) / conjugate(divisor));
}

Backward weighted_rule(const step::WeightedOp& step, const Context& context) {
  const Leaves inputs(context.inputs.begin(), context.inputs.end());
  return each_input(context, [&, f = step.f](std::size_t k) -> Pull {
    return [=](Arg u) {
      if (k > 0) return by_argument(f, k, conjugate(u) * inputs[0], inputs);
      return conjugate(inputs.size() == 2 ? weighted(f, conjugate(u), inputs[1])
                                          : weighted(f, conjugate(u), inputs[1], inputs[2]));
    };
  });
}

}  // namespace

Tensor weighted(Weighted f, Arg w, Arg x) { return run_weighted(f, w, x); }

Tensor weighted(Weighted f, Arg w, Arg a, Arg b) { return run_weighted(f, w, a, b); }

void add_weighted_rules(Rules& rules) { rules.add(weighted_rule); }

}  // namespace sparsor::detail
