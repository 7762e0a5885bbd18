// Half precision, on all 65,536 inputs.
#include <cmath>

#include "support/unary_table.hpp"

namespace sparsor::test {
namespace {

std::vector<float16> every_half() {
  std::vector<float16> all(1 << 16);
  for (std::size_t i = 0; i < all.size(); ++i) all[i].bits = static_cast<std::uint16_t>(i);
  return all;
}

double value_by_definition(float16 x) {
  const int exponent = (x.bits >> 10) & 31;
  const int fraction = x.bits & 1023;
  double magnitude = std::ldexp(fraction + (exponent == 0 ? 0 : 1024), std::max(exponent, 1) - 25);
  if (exponent == 31) magnitude = fraction == 0 ? kInf : kNan;
  return (x.bits >> 15) == 0 ? magnitude : -magnitude;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(float16_suite)

BOOST_AUTO_TEST_CASE(widening_is_exact) {
  std::vector<double> want;
  std::vector<double> one_by_one;
  for (const float16 x : every_half()) {
    want.push_back(value_by_definition(x));
    one_by_one.push_back(x);
  }
  BOOST_TEST(same_bits(Tensor(one_by_one), Tensor(want)));
  BOOST_TEST(same_bits(astype(astype(Tensor(every_half()), DType::float32), DType::float64),
                       Tensor(want)));
}

BOOST_AUTO_TEST_CASE(narrowing_rounds_once_to_nearest_even) {
  const std::vector<float16> halves = every_half();
  for (const DType dtype : {DType::float32, DType::float64}) {
    std::vector<double> near_ties;
    std::vector<float16> want;
    for (std::size_t i = 0; i < 0x7c00; ++i) {
      const double above = i == 0x7bff ? 65536 : value_by_definition(halves[i + 1]);
      const double tie = (value_by_definition(halves[i]) + above) / 2;
      const double nudge = tie * epsilon_of(dtype);
      near_ties.insert(near_ties.end(), {tie - nudge, tie, tie + nudge, -tie});
      want.insert(want.end(),
                  {halves[i], halves[i + (i % 2)], halves[i + 1], halves[0x8000 + i + (i % 2)]});
    }
    BOOST_TEST(same_bits(astype(astype(Tensor(near_ties), dtype), DType::float16), Tensor(want)));
  }
  BOOST_TEST(std::isnan(static_cast<float>(float16(std::nanf("")))));
}

BOOST_AUTO_TEST_CASE(every_op_is_the_float32_result_rounded_once) {
  const Tensor x(every_half());
  for (const UnaryRow& row : unary_rows()) {
    const Tensor y = apply(row.op, x);
    BOOST_TEST(within_bound(row, x, y));
    BOOST_TEST(same_bits(y, astype(apply(row.op, astype(x, DType::float32)), y.dtype())));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
