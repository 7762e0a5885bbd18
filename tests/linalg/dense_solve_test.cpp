// Dense linear systems.
#include "support/support.hpp"

namespace sparsor::test {

BOOST_AUTO_TEST_SUITE(dense_solve_suite)

BOOST_AUTO_TEST_CASE(solve_inverts_matmul) {
  Rng rng(4);
  for (const DType dtype : {DType::float32, DType::float64, DType::complex64, DType::complex128}) {
    const Tensor a = random_values(rng, {2, 1, 30, 30}, dtype) + (eye(30, dtype) * 20);
    const Tensor x = random_values(rng, {3, 30, 4}, dtype);
    BOOST_TEST(near(solve(scrambled(rng, a), matmul(a, x)), broadcast_to(x, {2, 3, 30, 4}),
                    64 * epsilon_of(dtype), 1));
  }
  BOOST_TEST(same(solve(Tensor{{0, 2}, {4, 0}}, Tensor{2, 2}), {0.5, 1.0}));
  BOOST_TEST(near(solve(Tensor{{1e-200, 2e-200}, {1e200, 1e200}}, Tensor{3e-200, 2e200}),
                  {1.0, 1.0}, 1e-15));
  BOOST_TEST(solve(zeros({0, 0}), zeros({0})).shape() == Shape{0});
  BOOST_TEST(throws<SingularError>(
      [] { solve(Tensor{{5, 7, 12}, {7, 10, 17}, {12, 17, 29}}, ones({3})); }));
  BOOST_TEST(throws<SingularError>([] { solve(zeros({2, 2}), ones({2})); }));
  BOOST_TEST(throws<ValueError>([] { solve(eye(2) * kNan, ones({2})); }, {"NaN"}));
  BOOST_TEST(throws<ShapeError>([] { solve(zeros({2, 3}), ones({2})); }, {"(2, 3)"}));
}

BOOST_AUTO_TEST_CASE(solve_undoes_any_scaling_of_each_matrix) {
  const auto scales = [](std::uint64_t seed) { return exp(60 * random_normal({40, 8, 1}, seed)); };
  const Tensor rows = scales(1);
  const Tensor columns = scales(2);
  for (const DType dtype : {DType::float64, DType::complex128}) {
    const Tensor a = (random_normal({40, 8, 8}, 3, dtype) * (random_uniform({40, 8, 8}, 4) < 0.4)) +
                     (8 * eye(8));
    const Tensor x = 1 + random_uniform({40, 8, 2}, 5, dtype);
    BOOST_TEST(near(solve(a * rows * transpose(columns, {0, 2, 1}), matmul(a, x) * rows) * columns,
                    x, 1e-10));
  }
}

BOOST_AUTO_TEST_CASE(small_systems_of_every_order_need_pivots) {
  for (const DType dtype : {DType::float64, DType::complex128}) {
    for (Index n = 1; n <= 26; ++n) {
      BOOST_TEST_INFO_SCOPE(dtype << ' ' << n);
      const Tensor dominant = random_normal({5, n, n}, n, dtype) + (4 * n * eye(n));
      const Tensor a = take(dominant, argsort(random_normal({n}, n)), 1);
      const Tensor x = random_normal({5, n, 1 + (n % 3)}, 1, dtype);
      BOOST_TEST(near(solve(a, matmul(a, x)), x, 1e-14, 1));
    }
  }
  const Tensor many = random_normal({5000, 3, 3}, 1);
  BOOST_TEST(same_on_any_threads([&] { return solve(many, ones({3})); }));
}

BOOST_AUTO_TEST_CASE(a_nearly_singular_matrix_keeps_its_place_in_a_batch) {
  const Tensor close{{1.0, 1.0}, {1.0, 1 + 0x1p-45}};
  const Tensor a = stack({2 * eye(2), close, eye(2) * 0x1p-1060, close}, 0);
  const Tensor x = reshape(arange(8), {4, 2, 1}) * 1.0;
  BOOST_TEST(same(solve(a, matmul(a, x)), x));
}

BOOST_AUTO_TEST_CASE(solve_names_the_place_at_fault) {
  const Tensor a = eye(2) * reshape(Tensor{1, 1, 1, 1, 0, 1}, {2, 3, 1, 1});
  BOOST_TEST(throws<SingularError>([&] { solve(a, ones({2})); }, {"at index (1, 1) of the batch"}));
  BOOST_TEST(
      throws<SingularError>([&] { solve(select(a, 0, 1), ones({4, 3, 2, 1})); }, {"index (1) "}));
  BOOST_TEST(
      throws<ValueError>([&] { solve(log(a + (1 - eye(2))), ones({2})); }, {"at (1, 1, 0, 0)"}));
}

BOOST_AUTO_TEST_CASE(a_number_that_is_not_finite_is_refused_wherever_it_stands) {
  for (const DType dtype : {DType::float64, DType::complex128}) {
    for (const Index n : {1, 3, 5, 30}) {
      const Tensor a = eye(n, dtype);
      const Tensor b = ones({n, n}, dtype);
      for (Index place = 0; place < n * n; place += 1 + (n * n / 30)) {
        const Tensor is_here = reshape(equal(arange(n * n), place), {n, n});
        for (const double bad : {kInf, kNan}) {
          BOOST_TEST_INFO_SCOPE(dtype << ' ' << n << ' ' << place << ' ' << bad);
          BOOST_TEST(throws<ValueError>([&] { solve(where(is_here, bad, a), b); }, {"matrix"}));
          BOOST_TEST(throws<ValueError>([&] { solve(a, where(is_here, bad, b)); }, {"right-hand"}));
        }
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_cotangent_that_is_not_finite_spreads_through_solve) {
  const auto pullback = vjp([](const Tensor& a, const Tensor& b) { return solve(a, b); },
                            Tensor{{4.0, 1.0}, {1.0, 3.0}}, ones({2, 2}))
                            .second;
  const auto [by_a, by_b] = pullback(Tensor{{kNan, 5.0}, {1.0, 4.0}});
  BOOST_TEST(near(by_b, Tensor{{kNan, 1.0}, {kNan, 1.0}}, 1e-15));
  BOOST_TEST(same(by_a, full({2, 2}, kNan)));
  BOOST_TEST(near(std::get<1>(pullback(Tensor{{kInf, 5.0}, {1.0, 4.0}})),
                  Tensor{{kInf, 1.0}, {-kInf, 1.0}}, 1e-15));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
