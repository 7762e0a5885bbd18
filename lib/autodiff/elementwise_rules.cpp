// Derivatives of the elementwise ops. For a holomorphic f, the gradient is g conj(f'(x)).
#include <numbers>

#include <sparsor/factories.hpp>

#include "autodiff/rules.hpp"
#include "dense/steps.hpp"
#include "dense/views.hpp"

namespace sparsor::detail {
namespace {

using Arg = const Tensor&;

Tensor unchanged(Arg g) { return g; }
Tensor negated(Arg g) { return -g; }
Tensor flat(Arg g) { return broadcasted(zeros({}, g.dtype()), g.shape()); }

/// The pull of a holomorphic op, whose slope is a function of its saved input or output.
Pull times_slope(Arg saved, Tensor (*slope)(Arg)) {
  return [=](Arg g) { return g * conjugate(slope(saved)); };
}

/// The same for a slope of 1 / divisor(saved).
Pull over(Arg saved, Tensor (*divisor)(Arg)) {
  return [=](Arg g) { return g / conjugate(divisor(saved)); };
}

/// `numerator / size`, and 0 where the size is 0.
Tensor over_size(Arg numerator, Arg size) {
  const Tensor vanishes = equal(size, 0);
  return where(vanishes, 0, numerator / where(vanishes, 1, size));
}

/// Only the part of g across the direction of z turns it.
Pull complex_sign_pull(Arg z) {
  return [=](Arg g) {
    const Tensor direction = sign(z);
    return over_size(g - (direction * real(conj(direction) * g)), abs(z));
  };
}

Tensor times_i(Arg x) { return x * std::complex<double>(0, 1); }
Tensor one_minus_square(Arg x) { return (1 - x) * (1 + x); }

Pull unary_pull(UnaryOp op, Arg x, Arg y) {
  const bool is_real = !is_complex(x.dtype());
  // clang-format off
  switch (op) {
    case UnaryOp::neg: return negated;
    case UnaryOp::abs: return [=](Arg g) { return g * sign(x); };
    case UnaryOp::sign: return is_real ? flat : complex_sign_pull(x);
    case UnaryOp::square: return times_slope(x, [](Arg v) { return 2 * v; });
    case UnaryOp::sqrt: return over(y, [](Arg v) { return 2 * v; });
    case UnaryOp::rsqrt: return times_slope(y, [](Arg v) { return -0.5 * v * square(v); });
    case UnaryOp::reciprocal: return times_slope(y, [](Arg v) { return -square(v); });
    case UnaryOp::exp: return times_slope(y, unchanged);
    case UnaryOp::expm1: return times_slope(x, [](Arg v) { return exp(v); });
    case UnaryOp::log: return over(x, unchanged);
    case UnaryOp::log1p: return over(x, [](Arg v) { return 1 + v; });
    case UnaryOp::sin: return times_slope(x, [](Arg v) { return cos(v); });
    case UnaryOp::cos: return times_slope(x, [](Arg v) { return -sin(v); });
    case UnaryOp::tan: return times_slope(y, [](Arg v) { return 1 + square(v); });
    case UnaryOp::asin: return over(x, [](Arg v) { return sqrt(one_minus_square(v)); });
    case UnaryOp::acos: return over(x, [](Arg v) { return -sqrt(one_minus_square(v)); });
    case UnaryOp::atan: return over(x, [](Arg v) { return 1 + square(v); });
    case UnaryOp::sinh: return times_slope(x, [](Arg v) { return cosh(v); });
    case UnaryOp::cosh: return times_slope(x, [](Arg v) { return sinh(v); });
    case UnaryOp::tanh: return times_slope(y, [](Arg v) { return 1 - square(v); });
    case UnaryOp::asinh: return over(y, [](Arg v) { return cosh(v); });
    case UnaryOp::acosh: return over(x, [](Arg v) { return sqrt(v - 1) * sqrt(v + 1); });
    case UnaryOp::atanh: return over(x, one_minus_square);
    case UnaryOp::erf: return times_slope(x, [](Arg v) { return 2 * std::numbers::inv_sqrtpi * exp(-square(v)); });
    case UnaryOp::sigmoid: return times_slope(y, [](Arg v) { return v * (1 - v); });
    case UnaryOp::relu: return [=](Arg g) { return where(y <= 0, 0, g); };
    case UnaryOp::conj: return conjugate;
    case UnaryOp::real: return unchanged;
    case UnaryOp::imag: return is_real ? flat : Pull([](Arg g) { return make_complex(flat(g), g); });
    case UnaryOp::angle: return is_real ? flat : Pull([=](Arg g) { return over_size(g * times_i(sign(x)), abs(x)); });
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
    case BinaryOp::mul: return times_slope(other, unchanged);
    case BinaryOp::div:
      return by_left ? over(b, unchanged) : [=](Arg g) { return g * conjugate(-(y / b)); };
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
