// Gradients at kinks, zeros and ties, and their conventions.
#include <cmath>
#include <numbers>

#include "support/support.hpp"

namespace sparsor::test {
namespace {

using Loss = std::function<Tensor(const Tensor&)>;

/// The gradient of the real part of the sum of f.
Tensor gradient(const Loss& f, const Tensor& x) {
  return grad(Loss([&](const Tensor& v) { return real(sum(f(v))); }))(x);
}

Tensor product(const Tensor& x) { return prod(x); }
Tensor magnitude(const Tensor& x) { return abs(x); }

}  // namespace

BOOST_AUTO_TEST_SUITE(gradient_cases_suite)

BOOST_AUTO_TEST_CASE(complex_prod_over_everything_and_over_the_last_axis) {
  for (const DType dtype : kComplexDTypes) {
    const Tensor x =
        astype(Tensor{{Complex(1, 3), Complex(2, -1)}, {Complex(0, 3), Complex(4, 0)}}, dtype);
    BOOST_TEST(gradient_error(product, x) < 1e-4);
    BOOST_TEST(gradient_error([](const Tensor& v) { return prod(v, -1); }, x) < 1e-4);
  }
}

BOOST_AUTO_TEST_CASE(prod_is_right_at_zeros) {
  BOOST_TEST(same(gradient(product, {0.0, 2.0, 3.0}), {6.0, 0.0, 0.0}));
  BOOST_TEST(same(gradient(product, {0.0, 0.0, 3.0}), zeros({3})));
  BOOST_TEST(
      same(gradient([](const Tensor& x) { return select(gradient(product, x), 0, 0); }, {0.0, 1.0}),
           {0.0, 1.0}));
  BOOST_TEST(
      same(gradient(product, {Complex(1, 2), Complex(3, 4)}), {Complex(3, -4), Complex(1, -2)}));
}

BOOST_AUTO_TEST_CASE(abs_gives_the_cotangent_times_the_sign) {
  Rng rng(1);
  for (const DType dtype : {DType::float32, DType::float64, DType::complex64, DType::complex128}) {
    const Tensor x = random_values(rng, {2, 3, 4, 5}, dtype);
    const auto [y, pullback] = vjp(magnitude, x);
    const Tensor cotangent = random_values(rng, y.shape(), y.dtype());
    BOOST_TEST(near(pullback(cotangent), cotangent * x / y, 4 * epsilon_of(dtype)));
    BOOST_TEST(
        same(vjp(magnitude, zeros(x.shape(), dtype)).second(cotangent), zeros(x.shape(), dtype)));
    BOOST_TEST(same(gradient(magnitude, astype({0, -2}, dtype)), astype({0, -1}, dtype)));
  }
  BOOST_TEST(near(gradient(magnitude, {Complex(3, 4)}), {Complex(0.6, 0.8)}, 2e-16));
}

BOOST_AUTO_TEST_CASE(kinks_have_a_gradient_of_zero) {
  BOOST_TEST(same(gradient([](const Tensor& x) { return norm(x); }, zeros({2})), zeros({2})));
  BOOST_TEST(same(gradient([](const Tensor& x) { return relu(x); }, zeros({1})), zeros({1})));
  BOOST_TEST(
      same(gradient([](const Tensor& x) { return sign(x) + angle(x); }, {Complex()}), {Complex()}));
  BOOST_TEST(
      near(gradient([](const Tensor& x) { return norm(x); }, {3e200, 4e200}), {0.6, 0.8}, 4e-16));
  BOOST_TEST(near(gradient([](const Tensor& b) { return pow(Tensor{0.0, 2.0}, b); }, ones({2})),
                  {0.0, 2 * std::numbers::ln2}, 4e-16));
  BOOST_TEST(same(gradient([](const Tensor& a) { return pow(a, 0); }, zeros({1})), zeros({1})));
  BOOST_TEST(same(gradient([](const Tensor& x) { return clip(x, 0, 1); }, {-1.0, 0.0, 1.0, 2.0}),
                  {0.0, 1.0, 1.0, 0.0}));
}

BOOST_AUTO_TEST_CASE(tails_keep_their_slopes) {
  const Loss hyperbolic = [](const Tensor& x) { return tanh(x); };
  BOOST_TEST(near(gradient(hyperbolic, {7.0F, 10.0F}), {3.3261093e-6F, 8.2446145e-9F}, 1e-6));
  BOOST_TEST(near(gradient([](const Tensor& x) { return sigmoid(x); }, {38.0}), {3.1391327920e-17},
                  1e-10));
  BOOST_TEST(near(gradient([](const Tensor& z) { return imag(asin(z)); }, {Complex(2, 0)}),
                  {Complex(1 / std::numbers::sqrt3, 0)}, 4e-16));
  const auto past_float16 = vjp([](const Tensor& x) { return tan(x); }, Tensor{float16(177.5F)});
  BOOST_TEST(near(past_float16.second({float16(0x1p-22F)}),
                  {float16(0x1p-22 / std::pow(std::cos(177.5), 2))}, 1e-3));
  const Loss first = [&](const Tensor& x) { return gradient(hyperbolic, x); };
  const Loss second = [&](const Tensor& x) { return gradient(first, x); };
  BOOST_TEST(near(second({30.0, -1000.0, kInf}), {-8 * std::exp(-60.0), 0.0, 0.0}, 1e-14));
  BOOST_TEST(same(gradient(second, {0.0}), {-2.0}));
}

BOOST_AUTO_TEST_CASE(a_slope_past_the_range_meets_its_cotangent) {
  const Tensor x{1e-22F, 1e25F};
  for (const Loss& inverse : std::vector<Loss>{[](const Tensor& v) { return 1 / v; },
                                               [](const Tensor& v) { return reciprocal(v); },
                                               [](const Tensor& v) { return pow(v, -1); }}) {
    for (const DType dtype : {DType::float32, DType::complex64}) {
      BOOST_TEST(near(gradient([&](const Tensor& v) { return log(inverse(v)); }, astype(x, dtype)),
                      astype({-1e22F, -1e-25F}, dtype), 1e-6));
    }
  }
  const auto pulled = [](const Loss& f, double at, double g) {
    return vjp(f, Tensor{at}).second({g});
  };
  BOOST_TEST(
      near(pulled([](const Tensor& b) { return 1e300 / b; }, 1e-100, 1e-300), {-1e200}, 1e-15));
  BOOST_TEST(near(pulled([](const Tensor& b) { return pow(2.0, b); }, 1500, 0x1p-1000),
                  {0x1p500 * std::numbers::ln2}, 1e-15));
  BOOST_TEST(
      near(pulled([](const Tensor& y) { return atan2(y, 1e200); }, 1e200, 1e200), {0.5}, 1e-15));
}

BOOST_AUTO_TEST_CASE(a_cotangent_near_the_end_of_the_range_passes_through_pow) {
  const auto log_of_power = [](int n) { return [n](const Tensor& x) { return log(pow(x, n)); }; };
  BOOST_TEST(near(gradient(log_of_power(8), {float16(0.3F)}), {float16(8 / 0.3F)}, 4e-3));
  BOOST_TEST(near(gradient(log_of_power(10), {1.7e-4F}), {10 / 1.7e-4F}, 1e-6));
  BOOST_TEST(near(gradient(log_of_power(100), {8.5e-4}), {100 / 8.5e-4}, 1e-15));
  const auto pullback = vjp([](const Tensor& b) { return pow(1e-20F, b); }, Tensor{1.0F}).second;
  BOOST_TEST(near(pullback({1e37F}), {1e17F * std::log(1e-20F)}, 1e-6));
}

BOOST_AUTO_TEST_CASE(a_line_of_minus_infinity_spoils_no_other) {
  const Tensor x{{-kInf, -kInf}, {1.0, 1.0}};
  const SparseTensor all_stored = to_sparse(x);
  const auto corner = [](const Tensor& y) { return select(select(y, 0, 1), 0, 0); };
  const Tensor shares{{0.0, 0.0}, {0.5, 0.5}};
  const Tensor shifts{{0.0, 0.0}, {0.25, -0.25}};
  const auto stored = [&](const Tensor& v) { return all_stored.with_values(reshape(v, {-1})); };
  BOOST_TEST(
      near(gradient([](const Tensor& v) { return logsumexp(logsumexp(v, 1)); }, x), shares, 4e-16));
  BOOST_TEST(near(gradient([&](const Tensor& v) { return logsumexp(logsumexp(stored(v), 1)); }, x),
                  shares, 4e-16));
  BOOST_TEST(same(gradient([&](const Tensor& v) { return corner(softmax(v, 1)); }, x), shifts));
  BOOST_TEST(same(
      gradient([&](const Tensor& v) { return corner(to_dense(stored_softmax(stored(v), 1))); }, x),
      shifts));
  BOOST_TEST(same(vjp([](const Tensor& v) { return softmax(v, 1); }, x).first, softmax(x, 1)));
  BOOST_TEST(same(vjp([](const Tensor& v) { return logsumexp(v, 1); }, x).first, logsumexp(x, 1)));
}

BOOST_AUTO_TEST_CASE(ties_share_equally) {
  const auto [da, db] =
      grad([](const Tensor& a, const Tensor& b) { return maximum(a, b); })(ones({}), ones({}));
  BOOST_TEST(same(stack({da, db}, 0), {0.5, 0.5}));
  BOOST_TEST(same(gradient([](const Tensor& x) { return maximum(x, x); }, {3.0}), {1.0}));
  const Tensor ids{0, 0, 0, 1};
  BOOST_TEST(
      same(gradient([&](const Tensor& x) { return segment_max(x, ids, 2); }, {3.0, 3.0, 1.0, 5.0}),
           {0.5, 0.5, 0.0, 1.0}));
  BOOST_TEST(
      same(gradient([&](const Tensor& x) { return segment_prod(x, ids, 2); }, {0.0, 2.0, 3.0, 5.0}),
           {6.0, 0.0, 0.0, 1.0}));
  const auto among_unstored = SparseTensor::from_entries<double>({{{0}, 0}, {{1}, -1}}, {5});
  BOOST_TEST(same(grad([](const SparseTensor& x) { return max(x); })(among_unstored).values(),
                  {0.25, 0.0}));
}

BOOST_AUTO_TEST_CASE(a_sparse_gradient_lies_on_its_pattern_and_costs_its_entries) {
  for (const Index n : {Index{1000000}, kHuge}) {
    const auto a = SparseTensor::from_entries<double>({{{0, 1}, 2}}, {n, n});
    const auto loss = [n](const SparseTensor& x) {
      return n < kHuge ? sum(matmul(x, ones({n}))) : sum(matmul(x, transpose(x))) / 4;
    };
    const SparseTensor da = grad(loss)(a);
    BOOST_TEST(shares_pattern(da, a));
    BOOST_TEST(same(da.values(), {1.0}));
  }
  const SparseTensor filled = exp(sparse_eye(2));
  BOOST_TEST(grad([](const SparseTensor& x) { return sum(x); })(filled).fill().as<double>() == 0);
  const SparseTensor full_line(Tensor({0, 1}, {2, 1}), Tensor{-900.0, -900.0}, {2});
  BOOST_TEST(same(grad([](const SparseTensor& x) { return logsumexp(x); })(full_line).values(),
                  {0.5, 0.5}));
}

BOOST_AUTO_TEST_CASE(a_gradient_has_its_inputs_dtype) {
  for (const DType dtype : {DType::float16, DType::float32, DType::complex64}) {
    const Tensor g =
        gradient([](const Tensor& x) { return prod(x * Tensor{Complex(2)}) + mean(x) + prod(x); },
                 ones({2}, dtype));
    BOOST_TEST(same(g, full({2}, 5.5, dtype)));
  }
}

BOOST_AUTO_TEST_CASE(large_backward_passes_give_the_same_bits_on_any_threads) {
  const SparseTensor wide =
      concatenate({to_sparse(ones({1, 70000})), random_sparse({9, 70000}, 50000, 1)}, 0);
  const SparseTensor tall = random_sparse({70000, 9}, 90000, 2);
  const Tensor weights = random_normal({10, 9}, 3);
  const auto through = [&](const auto& as_operand) {
    const auto loss = [&](const SparseTensor& a, const SparseTensor& b) {
      return sum(matmul(tanh(a), as_operand(b)) * weights);
    };
    const auto [da, db] = grad(loss)(wide, tall);
    return concatenate({da.values(), db.values()}, 0);
  };
  BOOST_TEST(near(through(std::identity()), through(to_dense), 1e-13, 1));
  BOOST_TEST(same_on_any_threads([&] { return through(std::identity()); }));
  BOOST_TEST(same_on_any_threads([&] { return through(to_dense); }));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
