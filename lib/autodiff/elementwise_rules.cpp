// Derivatives of the elementwise ops. For a holomorphic f, the gradient is g conj(f'(x)).
#include <numbers>

#include <sparsor/factories.hpp>

#include "autodiff/blocks.hpp"
#include "autodiff/rules.hpp"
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

/// The pull of a chain of ops on the cotangent and a saved input or output.
Pull chained(Arg saved, std::function<Tensor(Arg g, Arg saved)> chain) {
  return [=, chain = std::move(chain)](Arg g) { return in_blocks(chain, g, saved); };
}

/// The pull of a holomorphic op, whose slope is a function of its saved input or output.
Pull times(Arg saved, Tensor (*slope)(Arg)) {
  return chained(saved, [=](Arg g, Arg v) { return g * conjugate(slope(v)); });
}

/// The same for a slope of 1 / divisor(saved).
Pull over(Arg saved, Tensor (*divisor)(Arg)) {
  return chained(saved, [=](Arg g, Arg v) { return g / conjugate(divisor(v)); });
}

/// `numerator / size`, and 0 where the size is 0.
Tensor over_size(Arg numerator, Arg size) {
  const Tensor vanishes = equal(size, 0);
  return where(vanishes, 0, numerator / where(vanishes, 1, size));
}

/// Only the part of g across the direction of z turns it.
Tensor complex_sign_back(Arg g, Arg z) {
  const Tensor direction = sign(z);
  return over_size(g - (direction * real(conj(direction) * g)), abs(z));
}

Tensor complex_angle_back(Arg g, Arg z) {
  return over_size(g * (sign(z) * std::complex<double>(0, 1)), abs(z));
}

Tensor one_minus_square(Arg x) { return (1 - x) * (1 + x); }

Pull unary_pull(UnaryOp op, Arg x, Arg y) {
  const bool is_real = !is_complex(x.dtype());
  // clang-format off
  switch (op) {
    case UnaryOp::neg: return negated;
    case UnaryOp::abs: return chained(x, [](Arg g, Arg v) { return g * sign(v); });
    case UnaryOp::sign: return is_real ? flat : chained(x, complex_sign_back);
    case UnaryOp::square: return times(x, [](Arg v) { return 2 * v; });
    case UnaryOp::sqrt: return over(y, [](Arg v) { return 2 * v; });
    case UnaryOp::rsqrt: return times(y, [](Arg v) { return -0.5 * v * square(v); });
    case UnaryOp::reciprocal: return times(y, [](Arg v) { return -square(v); });
    case UnaryOp::exp: return times(y);
    case UnaryOp::expm1: return times(x, [](Arg v) { return exp(v); });
    case UnaryOp::log: return over(x);
    case UnaryOp::log1p: return over(x, [](Arg v) { return 1 + v; });
    case UnaryOp::sin: return times(x, [](Arg v) { return cos(v); });
    case UnaryOp::cos: return times(x, [](Arg v) { return -sin(v); });
    case UnaryOp::tan: return times(y, [](Arg v) { return 1 + square(v); });
    case UnaryOp::asin: return over(x, [](Arg v) { return sqrt(one_minus_square(v)); });
    case UnaryOp::acos: return over(x, [](Arg v) { return -sqrt(one_minus_square(v)); });
    case UnaryOp::atan: return over(x, [](Arg v) { return 1 + square(v); });
    case UnaryOp::sinh: return times(x, [](Arg v) { return cosh(v); });
    case UnaryOp::cosh: return times(x, [](Arg v) { return sinh(v); });
    case UnaryOp::tanh: return times(y, [](Arg v) { return 1 - square(v); });
    case UnaryOp::asinh: return over(y, [](Arg v) { return cosh(v); });
    case UnaryOp::acosh: return over(x, [](Arg v) { return sqrt(v - 1) * sqrt(v + 1); });
    case UnaryOp::atanh: return over(x, one_minus_square);
    case UnaryOp::erf: return times(x, [](Arg v) { return 2 * std::numbers::inv_sqrtpi * exp(-square(v)); });
    case UnaryOp::sigmoid: return times(y, [](Arg v) { return v * (1 - v); });
    case UnaryOp::relu: return chained(y, [](Arg g, Arg v) { return where(v <= 0, 0, g); });
    case UnaryOp::conj: return conjugate;
    case UnaryOp::real: return unchanged;
    case UnaryOp::imag: return is_real ? flat : Pull([](Arg g) { return make_complex(flat(g), g); });
    case UnaryOp::angle: return is_real ? flat : chained(x, complex_angle_back);
    case UnaryOp::floor: case UnaryOp::ceil: case UnaryOp::round: case UnaryOp::trunc:
    case UnaryOp::isnan: case UnaryOp::isinf: case UnaryOp::isfinite: case UnaryOp::logical_not: break;
  }
  // clang-format on
  return flat;
}

/// The masks keep 0^0 and 0^b from giving 0 times infinity.
Pull power_pull(bool by_base, Arg a, Arg b, Arg y) {
  if (by_base) {
    return [=](Arg g) {
      const Tensor exponent = astype(b, g.dtype());
      const Tensor lowered = where(logical_and(equal(a, 0), equal(b, 0)), 0, exponent - 1);
      return g * conjugate(exponent * pow(a, lowered));
    };
  }
  return [=](Arg g) {
    const Tensor base = where(logical_and(equal(a, 0), real(b) >= 0), 1, astype(a, g.dtype()));
    return g * conjugate(y * log(base));
  };
}

Pull binary_pull(BinaryOp op, bool by_left, Arg a, Arg b, Arg y) {
  Arg own = by_left ? a : b;
  Arg other = by_left ? b : a;
  switch (op) {
    case BinaryOp::add: return unchanged;
    case BinaryOp::sub: return by_left ? unchanged : negated;
    case BinaryOp::mul: return times(other);
    case BinaryOp::div: return by_left ? over(b) : [=](Arg g) { return g * conjugate(-(y / b)); };
    case BinaryOp::pow: return power_pull(by_left, a, b, y);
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
        return over_size(over_size((by_left ? g : -g) * other, radius), radius);
      };
    default: return flat;
  }
}

Backward unary_back(const step::Unary& step, const Context& context) {
  return only_input(unary_pull(step.op, context.inputs[0], context.output));
}

Backward binary_back(const step::Binary& step, const Context& context) {
  return each_input(context, [&](std::size_t k) {
    return binary_pull(step.op, k == 0, context.inputs[0], context.inputs[1], context.output);
  });
}

Backward from_parts(const step::MakeComplex& /*step*/, const Context& context) {
  return each_input(context, [](std::size_t k) -> Pull {
    return [k](Arg g) { return k == 0 ? real(g) : imag(g); };
  });
}

Backward choice(const step::Where& step, const Context& context) {
  return each_input(context, [&](std::size_t k) -> Pull {
    return [k, condition = step.condition](Arg g) {
      return k == 0 ? where(condition, g, 0) : where(condition, 0, g);
    };
  });
}

}  // namespace

void add_elementwise_rules(Rules& rules) {
  rules.add(unary_back);
  rules.add(binary_back);
  rules.add(from_parts);
  rules.add(choice);
}

}  // namespace sparsor::detail
