// The gradient checker. A complex number counts as two real ones, so both Jacobians are real.
#include <algorithm>
#include <cmath>

#include <sparsor/factories.hpp>

#include "autodiff/tape.hpp"
#include "core/callback.hpp"
#include "dense/device.hpp"

namespace sparsor::detail {
namespace {

using Reals = std::vector<double>;

Tensor in_double(const Tensor& x) {
  return copy(astype(on_host("gradient_error", x), promote(x.dtype(), DType::float64)));
}

/// The real numbers of a tensor that `in_double` just made.
std::span<double> reals_in(const Tensor& x) {
  return {elements<double>(x),
          static_cast<std::size_t>(x.size() * (is_complex(x.dtype()) ? 2 : 1))};
}

Reals reals_of(const Leaves& tensors) {
  Reals all;
  for (const Tensor& x : tensors) {
    const Tensor wide = in_double(x);
    all.insert(all.end(), reals_in(wide).begin(), reals_in(wide).end());
  }
  return all;
}

/// One row for each real number of the outputs.
std::vector<Reals> jacobian_by_pullback(const Tape& tape) {
  Leaves units;
  for (const Tensor& y : tape.outputs()) units.push_back(in_double(zeros_like(y)));
  std::vector<Reals> rows;
  for (Tensor& unit : units) {
    const Tensor zero = unit;
    for (std::size_t i = 0; i < reals_in(zero).size(); ++i) {
      unit = in_double(zero);
      reals_in(unit)[i] = 1;
      rows.push_back(reals_of(tape.pull(units)));
    }
    unit = zero;
  }
  return rows;
}

/// The central difference of f along one real number of one input. Where f bends too sharply at a
/// small number for the usual step, as `log` does, the step shrinks with that number.
Reals difference(const LeafFunction& f, Leaves inputs, std::size_t input, std::size_t position) {
  constexpr double kStep = 0x1p-18;  // near the cube root of epsilon, where the error is least
  constexpr double kSmall = 0x1p-4;
  constexpr double kRounding = 0x1p-30;
  const Callback callback;
  const FloatModeScope default_mode;
  const double centre = reals_in(inputs[input])[position];
  const auto at = [&](double value) {
    inputs[input] = in_double(inputs[input]);
    reals_in(inputs[input])[position] = value;
    return reals_of(
        Callback::passing_exceptions([&] { return callback.run([&] { return f(inputs); }); }));
  };
  const auto slopes_over = [&](double step) {
    Reals slopes = at(centre + step);
    const Reals below = at(centre - step);
    for (std::size_t i = 0; i < slopes.size(); ++i)
      slopes[i] = (slopes[i] - below.at(i)) / (2 * step);
    return slopes;
  };
  Reals slopes = slopes_over(kStep * std::max(1.0, std::abs(centre)));
  if (!std::isnormal(kStep * centre) || std::abs(centre) >= kSmall) return slopes;
  const Reals values = at(centre);
  const Reals halved = slopes_over(kStep / 2);
  const Reals close = slopes_over(kStep * std::abs(centre));
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    const double noise = kRounding * std::max({1.0, std::abs(values.at(i)), std::abs(slopes[i])});
    if (!(std::abs(slopes[i] - halved.at(i)) <= noise)) slopes[i] = close.at(i);
  }
  return slopes;
}

}  // namespace

double leaf_gradient_error(const LeafFunction& f, const Leaves& inputs) {
  const LeafFunction from_host = [&](Leaves x) {
    for (std::size_t k = 0; k < x.size(); ++k) x[k] = to_device(x[k], inputs[k].device());
    Leaves y = f(x);
    for (Tensor& output : y) output = to_device(output, Device::cpu);
    return y;
  };
  Leaves given;
  Leaves wide;
  for (const Tensor& x : inputs) {
    given.push_back(to_device(x, Device::cpu));
    wide.push_back(in_double(x));
  }
  const std::vector<Reals> jacobian =
      jacobian_by_pullback(Tape("gradient_error", from_host, given));
  double largest = 0;
  for (std::size_t input = 0, column = 0; input < wide.size(); ++input) {
    for (std::size_t position = 0; position < reals_in(wide[input]).size(); ++position, ++column) {
      const Reals slopes = difference(from_host, wide, input, position);
      const FloatModeScope default_mode;
      for (std::size_t row = 0; row < jacobian.size(); ++row) {
        const double error = std::abs(slopes.at(row) - jacobian[row][column]);
        if (std::isnan(error)) return error;
        largest = std::max(largest, error);
      }
    }
  }
  return largest;
}

}  // namespace sparsor::detail
