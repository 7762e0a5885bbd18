// Every unary op and dtype against a long double reference.
#include <cstdlib>

#include "support/unary_table.hpp"

namespace sparsor::test {
namespace {

/// SPARSOR_TEST_SAMPLES asks for a deeper sweep than the quick default.
Index samples() {
  const char* setting = std::getenv("SPARSOR_TEST_SAMPLES");
  return setting != nullptr ? std::stoll(setting) : 2000;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(unary_accuracy_suite)

BOOST_AUTO_TEST_CASE(names_match_the_enumeration) {
  BOOST_TEST(unary_rows().size() == static_cast<std::size_t>(UnaryOp::logical_not) + 1);
  for (const UnaryRow& row : unary_rows()) {
    BOOST_TEST(name(row.op) == row.name);
    BOOST_TEST((unary_op(row.name) == row.op));
  }
  BOOST_TEST(throws<ValueError>([] { unary_op("tahn"); }, {"'tahn'", "tanh, asinh"}));
}

BOOST_AUTO_TEST_CASE(values_are_within_their_bounds) {
  for (const DType dtype : kAllDTypes) {
    const Tensor x = hard_inputs(dtype, samples());
    for (const UnaryRow& row : unary_rows()) {
      if (row.accepts(dtype)) {
        BOOST_TEST(within_bound(row, x, apply(row.op, x)));
      } else {
        BOOST_TEST(throws<DTypeError>([&] { apply(row.op, x); }, {row.name, name(dtype)}));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(the_bound_catches_a_small_error) {
  const UnaryRow& row = unary_rows()[static_cast<int>(UnaryOp::exp)];
  BOOST_TEST(!within_bound(row, Tensor{0.0F}, Tensor{1 + 0x5p-23F}));
  BOOST_TEST(!within_bound(row, Tensor{Complex()}, Tensor{Complex(1, 2e-15)}));
}

BOOST_AUTO_TEST_CASE(complex_special_values_follow_annex_g) {
  const std::vector<double> parts{0.0, -0.0, 1, -4, kInf, -kInf, kNan};
  for (const UnaryOp op : {UnaryOp::sqrt, UnaryOp::exp, UnaryOp::log, UnaryOp::tanh}) {
    const UnaryRow& row = unary_rows()[static_cast<int>(op)];
    for (const DType dtype : kComplexDTypes) {
      for (const double re : parts) {
        for (const double im : parts) {
          BOOST_TEST_INFO_SCOPE(row.name << Complex(re, im));
          const Exact want = row.on_complex({re, im});
          const Tensor got = apply(op, full({}, Complex(re, im), dtype));
          BOOST_TEST(near(got, tensor_of({want}, {}, dtype), 8 * epsilon_of(dtype)));
          if (!std::isfinite(im) || std::isnan(re)) continue;  // some signs are left open
          const auto z = got.item<Complex>();
          if (want.real() == 0) BOOST_TEST(std::signbit(z.real()) == std::signbit(want.real()));
          if (want.imag() == 0) BOOST_TEST(std::signbit(z.imag()) == std::signbit(want.imag()));
        }
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
