// Derivatives of the elementwise ops. For a holomorphic f, the gradient is g conj(f'(x)).
//
// No rule forms a slope that could leave the range while that product stays in it: g takes the
// slope's factors in turn, or a weighted op does the whole.
#include <numbers>

#include <sparsor/factories.hpp>

#include "autodiff/rules/rules.hpp"
#include "autodiff/rules/weighted.hpp"
#include "dense/record.hpp"
#include "dense/steps.hpp"
#include "dense/views.hpp"

namespace sparsor::detail {
namespace {

using Arg = const Tensor&;

Tensor unchanged(Arg g) { return g; }
Tensor negated(Arg g) { return -g; }
Tensor flat(Arg g) { return broadcasted(zeros({}, g.dtype()), g.shape()); }

Pull times(Arg slope) {
  return [=](Arg g) { return g * conjugate(slope); };
}

Pull over(Arg divisor) {
  return [=](Arg g) { return g / conjugate(divisor); };
}

Tensor as_computed(Arg x) { return astype(x, compute_dtype(x.dtype())); }

/// The pull of a chain of ops on the cotangent and a saved input or output. float16 is rounded
/// once, by the tape, and not after each op.
Pull chained(Arg saved, std::function<Tensor(Arg g, Arg saved)> chain) {
  return [=, chain = std::move(chain)](Arg g) { return chain(as_computed(g), as_computed(saved)); };
}

/// The pull of a holomorphic op, whose slope is a function of its saved input or output.
Pull times(Arg saved, Tensor (*slope)(Arg)) {
  return chained(saved, [=](Arg g, Arg v) { return g * conjugate(slope(v)); });
}

/// The same for a slope of 1 / divisor(saved).
Pull over(Arg saved, Tensor (*divisor)(Arg)) {
  return chained(saved, [=](Arg g, Arg v) { return g / conjugate(divisor(v)); });
}

Pull weighing(Weighted f, Arg x) {
  return [=](Arg g) { return weighted(f, g, x); };
}

/// i z, with the signs of its zeros, which choose the side of a branch cut.
Tensor turned(Arg z) { return make_complex(-imag(z), real(z)); }

/// The pull of -i F(iz), where f is F's slope.
Pull weighing_turned(Weighted f, Arg z) {
  return chained(z, [f](Arg g, Arg v) { return weighted(f, g, turned(v)); });
}

/// i g / conj(z), and 0 at 0.
Tensor complex_angle_pull(Arg g, Arg z) {
  const Tensor vanishes = equal(z, 0);
  return where(vanishes, 0, turned(g / conj(where(vanishes, 1, z))));
}

/// Only the part of g across the direction of z turns it.
Tensor complex_sign_pull(Arg g, Arg z) { return complex_angle_pull(imag(conj(sign(z)) * g), z); }

Tensor complex_cos_pull(Arg g, Arg z) { return -turned(weighted(Weighted::sinh, g, turned(z))); }

Tensor expm1_pull(Arg g, Arg x) { return weighted(Weighted::exp, g, x, exp(untraced(x))); }

// These two use the output, unless it is float16, which holds too little of its range.
Pull exp_pull(Arg x, Arg y) {
  if (y.dtype() == DType::float16) return chained(x, expm1_pull);
  return [x, known = untraced(y)](Arg g) { return weighted(Weighted::exp, g, x, known); };
}

Pull tan_pull(Arg x, Arg y) {
  if (is_complex(x.dtype())) return weighing_turned(Weighted::sech_squared, x);
  if (y.dtype() == DType::float16) return over(x, [](Arg v) { return square(cos(v)); });
  return chained(y, [](Arg g, Arg v) { return g + (g * v * v); });
}

Tensor one_minus_square(Arg x) { return (1 - x) * (1 + x); }

// These write z + 1 as z - -1 and 1 - z as -(z - 1), since adding +0 would lose the sign of a zero.
Tensor asin_pull(Arg g, Arg x) {
  if (!is_complex(x.dtype())) return g / sqrt(one_minus_square(x));
  return g / conj(sqrt(-(x - 1))) / conj(sqrt(x - -1));
}

Tensor acosh_pull(Arg g, Arg x) { return g / conjugate(sqrt(x - 1)) / conjugate(sqrt(x - -1)); }

Tensor asinh_pull(Arg g, Arg x) {
  if (is_complex(x.dtype())) return asin_pull(g, turned(x));
  return g / abs(make_complex(x, ones({}, x.dtype())));
}

Pull unary_pull(UnaryOp op, Arg x, Arg y) {
  const bool is_real = !is_complex(x.dtype());
  // clang-format off
  switch (op) {
    case UnaryOp::neg: return negated;
    case UnaryOp::abs: return chained(x, [](Arg g, Arg v) { return g * sign(v); });
    case UnaryOp::sign: return is_real ? flat : chained(x, complex_sign_pull);
    case UnaryOp::square: return chained(x, [](Arg g, Arg v) { return 2 * (g * conjugate(v)); });
    case UnaryOp::sqrt: return over(y, [](Arg v) { return 2 * v; });
    case UnaryOp::rsqrt: return chained(x, [](Arg g, Arg v) { return g / conjugate(-2 * sqrt(v)) / conjugate(v); });
    case UnaryOp::reciprocal: return [=](Arg g) { return weighted(Weighted::divisor_slope, g, ones({}, g.dtype()), x); };
    case UnaryOp::exp: return exp_pull(x, y);
    case UnaryOp::expm1: return chained(x, expm1_pull);
    case UnaryOp::log: return over(x);
    case UnaryOp::log1p: return over(x, [](Arg v) { return 1 + v; });
    case UnaryOp::sin: return is_real ? times(x, [](Arg v) { return cos(v); }) : weighing_turned(Weighted::cosh, x);
    case UnaryOp::cos: return is_real ? times(x, [](Arg v) { return -sin(v); }) : chained(x, complex_cos_pull);
    case UnaryOp::tan: return tan_pull(x, y);
    case UnaryOp::asin: return chained(x, asin_pull);
    case UnaryOp::acos: return chained(x, [](Arg g, Arg v) { return -asin_pull(g, v); });
    case UnaryOp::atan: return weighing(Weighted::atan_slope, x);
    case UnaryOp::sinh: return weighing(Weighted::cosh, x);
    case UnaryOp::cosh: return weighing(Weighted::sinh, x);
    case UnaryOp::tanh: return weighing(Weighted::sech_squared, x);
    case UnaryOp::asinh: return chained(x, asinh_pull);
    case UnaryOp::acosh: return chained(x, acosh_pull);
    case UnaryOp::atanh: return is_real ? over(x, one_minus_square) : weighing_turned(Weighted::atan_slope, x);
    case UnaryOp::erf: return weighing(Weighted::erf_slope, x);
    case UnaryOp::sigmoid: return weighing(Weighted::sigmoid_slope, x);
    case UnaryOp::relu: return chained(y, [](Arg g, Arg v) { return where(v <= 0, 0, g); });
    case UnaryOp::conj: return conjugate;
    case UnaryOp::real: return unchanged;
    case UnaryOp::imag: return is_real ? flat : Pull([](Arg g) { return make_complex(flat(g), g); });
    case UnaryOp::angle: return is_real ? flat : chained(x, complex_angle_pull);
    case UnaryOp::log2: return chained(x, [](Arg g, Arg v) { return g / conjugate(v) * std::numbers::log2e; });
    case UnaryOp::log10: return chained(x, [](Arg g, Arg v) { return g * std::numbers::log10e / conjugate(v); });
    case UnaryOp::cbrt: return over(y, [](Arg v) { return 3 * square(v); });
    case UnaryOp::softplus: return weighing(Weighted::sigmoid, x);
    case UnaryOp::erfc: return [=](Arg g) { return weighted(Weighted::erf_slope, -g, x); };
    case UnaryOp::lgamma: return [=](Arg g) { return weighted(Weighted::polygamma, g, x, zeros({}, g.dtype())); };
    case UnaryOp::floor: case UnaryOp::ceil: case UnaryOp::round: case UnaryOp::trunc:
    case UnaryOp::isnan: case UnaryOp::isinf: case UnaryOp::isfinite: case UnaryOp::logical_not: break;
  }
  // clang-format on
  return flat;
}

Pull binary_pull(BinaryOp op, bool by_left, Arg a, Arg b) {
  Arg own = by_left ? a : b;
  Arg other = by_left ? b : a;
  switch (op) {
    case BinaryOp::add: return unchanged;
    case BinaryOp::sub: return by_left ? unchanged : negated;
    case BinaryOp::mul: return times(other);
    case BinaryOp::div:
      return by_left ? over(b) : [=](Arg g) { return weighted(Weighted::divisor_slope, g, a, b); };
    case BinaryOp::pow:
      return [=](Arg g) {
        return weighted(by_left ? Weighted::base_slope : Weighted::exponent_slope, g, a, b);
      };
    case BinaryOp::mod:
      return by_left ? unchanged : Pull([=](Arg g) { return g * -floor_div(a, b); });
    case BinaryOp::maximum:
    case BinaryOp::minimum:
      return [=, loses = op == BinaryOp::maximum ? BinaryOp::less : BinaryOp::greater](Arg g) {
        return where(apply(loses, own, other), 0, where(equal(own, other), g / 2, g));
      };
    case BinaryOp::atan2:
      return [=](Arg g) {
        const Tensor radius = abs(make_complex(astype(a, g.dtype()), b));
        const Tensor at_origin = equal(radius, 0);
        return where(at_origin, 0,
                     weighted(Weighted::divisor_slope, by_left ? -g : g, other,
                              where(at_origin, 1, radius)));
      };
    case BinaryOp::hypot:
      return [=](Arg g) { return g * real(sign(make_complex(astype(own, g.dtype()), other))); };
    case BinaryOp::logaddexp:
      return [=](Arg g) {
        const Tensor lead = astype(own, compute_dtype(g.dtype())) - other;
        return weighted(Weighted::sigmoid, g,
                        where(logical_and(isinf(own), equal(own, other)), 0, lead));
      };
    default: return flat;
  }
}

Backward unary_rule(const step::Unary& step, const Context& context) {
  return only_input(unary_pull(step.op, context.inputs[0], context.outputs[0]));
}

Backward binary_rule(const step::Binary& step, const Context& context) {
  return each_input(context, [&](std::size_t k) {
    return binary_pull(step.op, k == 0, context.inputs[0], context.inputs[1]);
  });
}

Backward make_complex_rule(const step::MakeComplex& /*step*/, const Context& context) {
  return each_input(context, [](std::size_t k) -> Pull {
    return [k](Arg g) { return k == 0 ? real(g) : imag(g); };
  });
}

Backward where_rule(const step::Where& step, const Context& context) {
  return each_input(context, [&](std::size_t k) -> Pull {
    return [k, condition = step.condition](Arg g) {
      return k == 0 ? where(condition, g, 0) : where(condition, 0, g);
    };
  });
}

}  // namespace

void add_elementwise_rules(Rules& rules) {
  rules.add(unary_rule, binary_rule, make_complex_rule, where_rule);
}

}  // namespace sparsor::detail
