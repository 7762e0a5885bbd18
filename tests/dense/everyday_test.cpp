// Factories, masks, and the corners of the small calls that every program uses.
#include <cmath>
#include <numbers>

#include "support/support.hpp"

namespace sparsor::test {

BOOST_AUTO_TEST_SUITE(everyday_suite)

BOOST_AUTO_TEST_CASE(tensors_from_a_number_a_length_or_a_model) {
  BOOST_TEST(same(scalar(2.5), full({}, 2.5)));
  BOOST_TEST(same(scalar(true), ones({}, DType::boolean)));
  BOOST_TEST(same(scalar(3, DType::float32), full({}, 3, DType::float32)));
  BOOST_TEST(throws<DTypeError>([] { scalar(Complex(0, 1), DType::float64); }, {"scalar"}));
  BOOST_TEST(same(zeros(2) + ones(std::size_t{2}) + full(2, 0.5), {1.5, 1.5}));
  BOOST_TEST(same(random_normal(3, 1) + random_uniform(3, 2),
                  random_normal({3}, 1) + random_uniform({3}, 2)));
  BOOST_TEST(same(ones_like(Tensor{5, 6}) + zeros_like(Tensor{5, 6}), {1, 1}));
  const SparseTensor s = exp(random_sparse({3, 3}, 4, 1));
  BOOST_TEST(shares_pattern(zeros_like(s), s));
  BOOST_TEST(same(to_dense(zeros_like(s)), zeros({3, 3})));
}

BOOST_AUTO_TEST_CASE(ranges_of_integers) {
  const auto listed = [](const Tensor& x) { return x.to_vector<Index>(); };
  using Integers = std::vector<Index>;
  BOOST_TEST((listed(arange(-1, 6, 3)) == Integers{-1, 2, 5}));
  BOOST_TEST((listed(arange(4, 0, -2)) == Integers{4, 2}));
  BOOST_TEST(
      (listed(arange(INT64_MIN, INT64_MAX, INT64_MAX)) == Integers{INT64_MIN, -1, INT64_MAX - 1}));
  BOOST_TEST(same(arange(3, 3), arange(0)));
  BOOST_TEST(throws<ValueError>([] { arange(0, 1, 0); }, {"arange", "step"}));
  BOOST_TEST(throws<LimitError>([] { arange(INT64_MIN, INT64_MAX); }, {"arange"}));
}

BOOST_AUTO_TEST_CASE(random_integers_and_permutations) {
  const Unique drawn = unique(random_integers({300, 200}, -2, 4, 1));
  BOOST_TEST(same(drawn.values, arange(-2, 4)));
  BOOST_TEST(max(abs(drawn.counts - 10000)).item<Index>() < 400);  // 4 standard deviations
  BOOST_TEST(std::abs(mean(random_integers({9000}, INT64_MIN, INT64_MAX, 1) > 0).item<double>() -
                      0.5) < 0.02);
  BOOST_TEST(throws<ValueError>([] { random_integers({1}, 2, 2, 1); }, {"random_integers"}));
  const Tensor order = random_permutation(50000, 1);
  BOOST_TEST(same(sort(order), arange(50000)));
  BOOST_TEST(count_nonzero(equal(order, random_permutation(50000, 2))).item<Index>() < 9);
  BOOST_TEST(same_on_any_threads(
      [] { return random_permutation(50000, 1) + random_integers({50000}, 0, 9, 1); }));
}

BOOST_AUTO_TEST_CASE(masks_of_either_kind_combine_and_decide) {
  Tensor a{false, false, true, true};
  const Tensor b{false, true, false, true};
  const SparseTensor s = to_sparse(b);
  BOOST_TEST(same(a & b, {false, false, false, true}));
  BOOST_TEST(same(to_dense(a & s), a & b));
  BOOST_TEST(same(to_dense((!s) & to_sparse(a)), {false, false, true, false}));
  BOOST_TEST(same(a | s, {false, true, true, true}));
  BOOST_TEST(same(to_dense(to_sparse(a) ^ s), {false, true, true, false}));
  BOOST_TEST(same((a |= b) ^= b, {false, false, true, false}));
  BOOST_TEST(throws<DTypeError>([&] { a& ones(4, DType::int32); }, {"operator&", "int32"}));
  BOOST_TEST((norm(zeros(3)) < 1e-8 && !(sum(ones(3)) < 1)));
  BOOST_TEST(throws<ShapeError>([&] { static_cast<void>(static_cast<bool>(b)); }, {"any or all"}));
  BOOST_TEST(
      throws<DTypeError>([] { static_cast<void>(static_cast<bool>(ones({}))); }, {"float64"}));
}

BOOST_AUTO_TEST_CASE(logarithms_and_roots_of_exact_powers_are_exact) {
  for (const DType dtype : {DType::float32, DType::float64}) {
    const Tensor whole = astype(arange(dtype == DType::float32 ? 11 : 23), dtype);
    BOOST_TEST(same(log10(pow(10, whole)), whole));
    BOOST_TEST(same(log2(pow(2, -whole)), -whole));
    BOOST_TEST(same(cbrt(pow(-9 * whole, 3)), -9 * whole));
  }
}

BOOST_AUTO_TEST_CASE(hypot_and_logaddexp_at_the_ends_of_the_range) {
  BOOST_TEST(near(hypot(Tensor{3e200, 3e-200, kInf, 0.0}, Tensor{4e200, -4e-200, kNan, 0.0}),
                  {5e200, 5e-200, kInf, 0.0}, 1e-15));
  const Tensor a{-kInf, kInf, -kInf, 1000.0, -1000.0, kNan, 0.0};
  const Tensor b{-kInf, kInf, 2.0, 1000.0, 0.0, 1.0, -40.0};
  BOOST_TEST(near(logaddexp(a, b),
                  {-kInf, kInf, 2.0, 1000 + std::numbers::ln2, 0.0, kNan, std::exp(-40.0)}, 1e-15));
  const auto slope = [](BinaryOp op, const Tensor& x, const Tensor& y) {
    return grad([&](const Tensor& v) { return sum(apply(op, v, y)); })(x);
  };
  BOOST_TEST(same(slope(BinaryOp::logaddexp, a, b), {0.5, 0.5, 0.0, 0.5, 0.0, kNan, 1.0}));
  BOOST_TEST(near(slope(BinaryOp::hypot, {0.0, -3e300}, {0.0, 4e300}), {0.0, -0.6}, 1e-15));
}

BOOST_AUTO_TEST_CASE(higher_derivatives_of_lgamma) {
  const auto slope = [](auto f) { return [f](const Tensor& x) { return sum(grad(f)(x)); }; };
  const auto trigamma = grad(slope([](const Tensor& x) { return sum(lgamma(x)); }));
  const double pi_squared = std::numbers::pi * std::numbers::pi;
  BOOST_TEST(near(trigamma(Tensor{1.0, 0.5, -0.5}),
                  {pi_squared / 6, pi_squared / 2, (pi_squared / 2) + 4}, 1e-15));
  const Tensor third = grad([&](const Tensor& x) { return sum(trigamma(x)); })(Tensor{1.0, -0.5});
  constexpr double kApery = 1.2020569031595942854;
  BOOST_TEST(near(third, {-2 * kApery, 16 - (14 * kApery)}, 1e-14));
}

BOOST_AUTO_TEST_CASE(log_softmax_stays_finite_and_stddev_is_flat_on_constants) {
  BOOST_TEST(
      same(log_softmax(Tensor{{1e9, 0.0}, {-kInf, 3.0}}, 1), Tensor{{0.0, -1e9}, {-kInf, 0.0}}));
  const Tensor x = random_normal({9001, 31}, 1);
  for (const int axis : {0, 1})
    BOOST_TEST(near(log_softmax(x, axis), log(softmax(x, axis)), 1e-14, 1));
  BOOST_TEST(same(grad([](const Tensor& v) { return stddev(v); })(full(4, 2.5)), zeros(4)));
}

BOOST_AUTO_TEST_CASE(cross_products_broadcast) {
  BOOST_TEST(
      same(cross(Tensor{{1, 2, 3}, {1, 0, 0}}, Tensor{4, 5, 6}), Tensor{{-3, 6, -3}, {0, -6, 5}}));
  BOOST_TEST(same(cross(Tensor{Complex(0, 1), Complex(), Complex()}, Tensor{0.0F, 2.0F, 0.0F}),
                  {Complex(), Complex(), Complex(0, 2)}));
  for (const DType dtype : {DType::float32, DType::float64}) {
    const Tensor a = random_normal({30'000, 3}, 1, dtype);
    const Tensor b = random_normal({30'000, 3}, 2, dtype);
    BOOST_TEST(same_bits(cross(a, b), squeeze(cross(expand_dims(a, 0), b), 0)));
  }
  BOOST_TEST(throws<ShapeError>([] { cross(ones(2), ones(3)); }, {"cross", "(2)"}));
  BOOST_TEST(throws<ShapeError>([] { cross(ones({2, 3}), ones({4, 3})); }, {"cross", "(4, 3)"}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
