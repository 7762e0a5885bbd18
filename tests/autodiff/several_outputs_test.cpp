// A recorded step with several outputs, as a factorisation has.
#include "autodiff/rules/rules.hpp"
#include "support/support.hpp"

namespace sparsor::test {
namespace {

using detail::Cotangents;
using detail::Leaves;

/// Radius, an integer quadrant and angle, with a rule that reads its own outputs.
Leaves polar(const Tensor& x, const Tensor& y, int* backward_calls = nullptr) {
  const Tensor z = stop_gradient(make_complex(x, y));
  return detail::with_own_rule(
      {abs(z), astype(floor(angle(z) / std::acos(0.0)), DType::int32), angle(z)}, {x, y},
      [backward_calls](Cotangents g, const Leaves& out, const Leaves& /*in*/) {
        if (backward_calls != nullptr) ++*backward_calls;
        const Tensor turn = g[2] / out[0];
        return Leaves{(g[0] * cos(out[2])) - (turn * sin(out[2])),
                      (g[0] * sin(out[2])) + (turn * cos(out[2]))};
      });
}

Leaves composed_polar(const Tensor& x, const Tensor& y) {
  return {sqrt((x * x) + (y * y)), {}, atan2(y, x)};
}

/// Losses that use both outputs, and each alone.
Tensor loss(const Leaves& out, int which) {
  return sum(which == 0 ? square(out[0]) * sin(out[2]) * out[0] : exp(out[which == 1 ? 0 : 2]));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(several_outputs_suite)

BOOST_AUTO_TEST_CASE(first_and_second_derivatives_match_the_composed_ops) {
  const Tensor x{0.5, -1.25, 2.0};
  const Tensor y{1.5, 0.75, -0.25};
  for (const int which : {0, 1, 2}) {
    BOOST_TEST_INFO_SCOPE(which);
    const auto derivatives = [&](const auto& step) {
      const auto first =
          grad([&](const Tensor& a, const Tensor& b) { return loss(step(a, b), which); });
      const auto second = grad([&](const Tensor& a, const Tensor& b) {
        const auto [da, db] = first(a, b);
        return sum(square(da) + db);
      });
      const auto [dx, dy] = first(x, y);
      const auto [ddx, ddy] = second(x, y);
      return stack({dx, dy, ddx, ddy}, 0);
    };
    BOOST_TEST(near(derivatives([](const Tensor& a, const Tensor& b) { return polar(a, b); }),
                    derivatives(composed_polar), 1e-13, 1));
  }
}

BOOST_AUTO_TEST_CASE(the_rule_runs_once_and_an_integer_output_is_a_constant) {
  int backward_calls = 0;
  const Tensor gradient = grad([&](const Tensor& x) {
    const Leaves out = polar(x, Tensor{4.0}, &backward_calls);
    BOOST_TEST(out[1].at<std::int32_t>({0}) == 1);
    return sum((out[0] * out[1]) + out[2] + out[0]);
  })(Tensor{-3.0});
  BOOST_TEST(backward_calls == 1);
  BOOST_TEST(near(gradient, Tensor{(2 * -3.0 / 5) - (4.0 / 25)}, 1e-15));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
