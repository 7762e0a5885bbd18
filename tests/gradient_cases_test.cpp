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
  BOOST_TEST(near(through(std::identity()), through(to_dense), 1e-13));
  BOOST_TEST(same_on_any_threads([&] { return through(std::identity()); }));
  BOOST_TEST(same_on_any_threads([&] { return through(to_dense); }));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
