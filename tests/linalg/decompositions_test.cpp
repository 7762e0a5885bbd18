// Dense factorisations and matrix functions, against their defining equations and closed forms.
#include <numbers>

#include "support/gradients.hpp"

namespace sparsor::test {
namespace {

Tensor adjoint(const Tensor& x) { return conj(matrix_transpose(x)); }
Tensor hermitian(const Tensor& x) { return x + adjoint(x); }
Tensor definite(const Tensor& x) { return matmul(x, adjoint(x)) + eye(x.shape()[-2], x.dtype()); }
Tensor with_columns_scaled(const Tensor& x, const Tensor& s) { return x * expand_dims(s, -2); }

/// To within rounding of the largest element, which grows a little with the order.
Check agrees(const Tensor& got, const Tensor& want, double roundings = 200) {
  return near(got, broadcast_to(astype(want, got.dtype()), got.shape()),
              roundings * epsilon_of(got.dtype()), largest(want));
}

Check has_orthonormal_columns(const Tensor& q) {
  return agrees(matmul(adjoint(q), q), eye(q.shape()[-1]));
}

void check_qr_and_svd(const Tensor& a) {
  const auto [q, r] = qr(a);
  BOOST_TEST(has_orthonormal_columns(q));
  BOOST_TEST(same(r, triu(r)));
  BOOST_TEST(agrees(matmul(q, r), a));
  const auto [u, s, vh] = svd(a);
  BOOST_TEST(has_orthonormal_columns(u));
  BOOST_TEST(has_orthonormal_columns(adjoint(vh)));
  BOOST_TEST(same(s, flip(sort(abs(s)), -1)));
  BOOST_TEST(agrees(matmul(with_columns_scaled(u, s), vh), a));
}

void check_eigh(const Tensor& a) {
  const auto [values, vectors] = eigh(a);
  BOOST_TEST(has_orthonormal_columns(vectors));
  BOOST_TEST(same(values, sort(values)));
  BOOST_TEST(agrees(matmul(with_columns_scaled(vectors, values), adjoint(vectors)), a));
}

/// On both sides of each limit between Sparsor's own loops and LAPACK.
constexpr std::array<Index, 9> kOrders{1, 2, 3, 4, 12, 13, 32, 33, 70};
constexpr std::array kFloats{DType::float32, DType::float64, DType::complex64, DType::complex128};

}  // namespace

BOOST_AUTO_TEST_SUITE(decompositions_suite)

BOOST_AUTO_TEST_CASE(factors_rebuild_their_matrix) {
  Rng rng(1);
  for (const DType dtype : kFloats) {
    for (const Index n : kOrders) {
      BOOST_TEST_INFO_SCOPE(dtype << ' ' << n);
      const Tensor a = scrambled(rng, random_normal({2, n, n}, rng(), dtype));
      for (const Tensor& x :
           {a, random_normal({n + 3, n}, 1, dtype), random_normal({2, 1, n, n + 3}, 2, dtype)})
        check_qr_and_svd(x);
      check_eigh(hermitian(a));
      const Tensor l = cholesky(definite(a));
      BOOST_TEST(same(l, tril(l)));
      BOOST_TEST(agrees(matmul(l, adjoint(l)), definite(a)));
      BOOST_TEST(agrees(matmul(inv(l), l), eye(n)));
      const auto [sign, log_abs] = slogdet(l);
      BOOST_TEST(agrees(log_abs, sum(log(real(matrix_diagonal(l))), -1)));
      BOOST_TEST(agrees(sign, ones({})));
      BOOST_TEST(agrees(det(flip(l, -1) / std::sqrt(n)),
                        prod(matrix_diagonal(l) / std::sqrt(n), -1) * (n / 2 % 2 == 0 ? 1 : -1),
                        2000));
    }
  }
}

BOOST_AUTO_TEST_CASE(low_rank_repeats_and_the_ends_of_the_range) {
  for (const DType dtype : kDoubles) {
    for (const Index n : {2, 3, 5, 40}) {
      const Tensor column = random_normal({n, 1}, 1, dtype);
      const Tensor full_rank = hermitian(random_normal({n, n}, 2, dtype));
      for (int k = 0; const Tensor& a : {zeros({n, n}, dtype), ones({n, n}, dtype), eye(n, dtype),
                                         matmul(column, adjoint(column)), flip(eye(n, dtype), 0),
                                         full_rank * 1e-290, full_rank * 1e290}) {
        BOOST_TEST_INFO_SCOPE(dtype << ' ' << n << " matrix " << k++);
        check_qr_and_svd(a);
        check_qr_and_svd(slice(a, 0, {1}));
        check_eigh(a);
      }
    }
  }
  const Tensor wide_range = to_dense(sparse_diag(Tensor{1e200, -1e200, 1e-200, 1e-200}));
  BOOST_TEST(near(det(wide_range), scalar(-1.0), 1e-15));
  BOOST_TEST(near(slogdet(1e300 * eye(50)).log_abs, scalar(15000 * std::numbers::ln10), 1e-15));
  BOOST_TEST(same(slogdet(ones({2, 2})).sign, scalar(0.0)));
  BOOST_TEST(same(slogdet(ones({2, 2})).log_abs, scalar(-kInf)));
}

BOOST_AUTO_TEST_CASE(closed_forms) {
  BOOST_TEST(near(det(Tensor{{1, 2}, {3, 4}}), scalar(-2.0), 1e-15));
  BOOST_TEST(near(qr(Tensor{{3.0, 1.0}, {4.0, 2.0}}).r, Tensor{{-5.0, -2.2}, {0.0, 0.4}}, 1e-15));
  for (const Index n : kOrders) {
    const Tensor line = to_dense(sparse_diags(Tensor{-1.0, 2.0, -1.0}, {-1, 0, 1}, {n, n}));
    BOOST_TEST(
        agrees(eigh(line).values, 2 - (2 * cos(arange(1, n + 1) * (std::numbers::pi / (n + 1))))));
    BOOST_TEST(agrees(det(line), scalar(n + 1.0)));
  }
  const Tensor angles{0.0, 1e-9, 1.0, 300.0};
  const Tensor turns = expm(reshape(angles, {4, 1, 1}) * Tensor{{0.0, -1.0}, {1.0, 0.0}});
  BOOST_TEST(agrees(select(turns, 2, 0), stack({cos(angles), sin(angles)}, 1), 600));
  const double e = std::numbers::e;
  BOOST_TEST(near(expm(Tensor{{1.0, 1e8}, {0.0, -1.0}}),
                  Tensor{{e, 1e8 * std::sinh(1)}, {0.0, 1 / e}}, 1e-13));
  BOOST_TEST(same(expm(-1e300 * eye(2)), zeros({2, 2})));
  const Tensor h = hermitian(random_normal({40, 40}, 1, DType::complex128));
  const auto [values, vectors] = eigh(h);
  BOOST_TEST(agrees(expm(h * Complex(0, 1)),
                    matmul(vectors * exp(values * Complex(0, 1)), adjoint(vectors))));
}

BOOST_AUTO_TEST_CASE(triangular_and_least_squares_solves) {
  Rng rng(2);
  for (const DType dtype : kFloats) {
    for (const Index n : kOrders) {
      BOOST_TEST_INFO_SCOPE(dtype << ' ' << n);
      const Tensor a = random_normal({n, n}, 1, dtype) + (eye(n, dtype) * (n + 4));
      for (const Tensor& x :
           {random_normal(n, 2, dtype), random_normal({2, n, 3}, 3, DType::complex64)}) {
        BOOST_TEST(
            agrees(solve_triangular(a, scrambled(rng, matmul(tril(a), x)), Triangle::lower), x));
        BOOST_TEST(agrees(solve_triangular(a, matmul(triu(a), x), Triangle::upper), x));
        const Tensor tall = concatenate({a, random_normal({5, n}, 4, dtype)}, 0);
        BOOST_TEST(agrees(lstsq(tall, matmul(tall, x)), x));
        const Tensor gram = matmul(adjoint(tall), tall);
        BOOST_TEST(agrees(lstsq(adjoint(tall), x), matmul(tall, solve(gram, x))));
      }
      const SparseTensor s = to_sparse(a * (abs(a) > 0.7));
      const Tensor x = random_normal({n, 2}, 5, DType::complex64);
      BOOST_TEST(agrees(solve_triangular(s, matmul(tril(s), x), Triangle::lower), x));
      BOOST_TEST(agrees(solve_triangular(s, matmul(triu(s), x), Triangle::upper), x));
    }
  }
  const Tensor design{{1e-150, 0.0}, {1e-150, 1e150}, {1e-150, 2e150}};
  BOOST_TEST(near(lstsq(design, Tensor{6.0, 0.0, 0.0}), Tensor{5e150, -3e-150}, 1e-14));
  BOOST_TEST(
      same(solve_triangular(Tensor{{2.0, kNan}, {1.0, 1.0}}, Tensor{2.0, 3.0}, Triangle::lower),
           Tensor{1.0, 2.0}));
}

BOOST_AUTO_TEST_CASE(empty_matrices_and_other_dtypes) {
  for (const Shape& shape : {Shape{0, 0}, Shape{0, 3, 3}, Shape{2, 0, 0}}) {
    const Tensor a = zeros(shape);
    for (const Tensor& result : {cholesky(a), inv(a), expm(a), eigh(a).vectors, qr(a).q, svd(a).vh})
      BOOST_TEST(result.shape() == shape);
    BOOST_TEST(all(equal(det(a), 1)).item<bool>());
    BOOST_TEST(all(equal(slogdet(a).log_abs, 0)).item<bool>());
  }
  BOOST_TEST(svd(zeros({4, 0})).u.shape() == Shape({4, 0}));
  BOOST_TEST(same(lstsq(zeros({0, 2}), zeros({0})), zeros({2})));
  BOOST_TEST(same(cholesky(4 * eye(2, DType::int32)), 2 * eye(2)));
  BOOST_TEST(same(inv(2 * eye(2, DType::float16)), eye(2, DType::float16) / 2));
  BOOST_TEST(eigh(eye(2, DType::complex64)).values.dtype() == DType::float32);
}

BOOST_AUTO_TEST_CASE(small_batches_are_shared_between_threads) {
  const Tensor a = definite(random_normal({3000, 3, 3}, 1));
  const auto all_calls = [&] {
    return stack(
        {cholesky(a), qr(a).q, svd(a).u, eigh(a).vectors, inv(a), expm(a),
         a * reshape(det(a), {-1, 1, 1}), solve_triangular(a, a, Triangle::upper), lstsq(a, a)},
        0);
  };
  BOOST_TEST(same_on_any_threads(all_calls));
  BOOST_TEST(same_bits(expm(select(a, 0, 7)), select(expm(a), 0, 7)));
}

BOOST_AUTO_TEST_CASE(gradients_at_first_and_second_order) {
  const auto joined = [](Leaves parts) {
    for (Tensor& part : parts) part = reshape(part, {-1});
    return concatenate(parts, 0);
  };
  for (const DType dtype : kDoubles) {
    const Tensor a = random_normal({2, 3, 3}, 1, dtype) + (2 * eye(3));
    const Tensor b = random_normal({3, 2}, 2, DType::complex128);
    const std::vector<Function> functions{
        [](const Leaves& x) { return cholesky(definite(x[0])); },
        [](const Leaves& x) { return inv(x[0]); },
        [](const Leaves& x) { return det(x[0]); },
        [](const Leaves& x) { return slogdet(x[0]).sign + slogdet(x[0]).log_abs; },
        [](const Leaves& x) {
          return expm((x[0] - adjoint(x[0])) * reshape(Tensor{6.0, 0.5}, {2, 1, 1}) + (x[0] / 9));
        },
        [](const Leaves& x) { return eigh(hermitian(x[0])).values; },
        [](const Leaves& x) {
          const Tensor v = eigh(hermitian(x[0])).vectors;
          return matmul(v * Tensor{1.0, 3.0, -2.0}, adjoint(v));
        }};
    for (std::size_t k = 0; k < functions.size(); ++k) {
      BOOST_TEST_INFO_SCOPE(dtype << " function " << k);
      check_both_orders(functions[k], {a});
    }
    for (const Shape& shape : {Shape{3, 3}, Shape{3, 2}, Shape{3, 4}}) {
      BOOST_TEST_INFO_SCOPE(dtype << ' ' << shape);
      const Tensor m = random_normal(shape, 3, dtype);
      check_both_orders([&](const Leaves& x) { return joined({qr(x[0]).q, qr(x[0]).r}); }, {m});
      check_both_orders([](const Leaves& x) { return lstsq(x[0], x[1]); }, {m, b});
      check_both_orders([](const Leaves& x) { return svd(x[0]).s; }, {m});
      check_both_orders(
          [&](const Leaves& x) {
            const auto [u, s, vh] = svd(x[0]);
            return joined({matmul(u * arange(s.size()), vh), abs(u)});
          },
          {m});
    }
    const SparseTensor s = random_sparse({3, 3}, 6, 4, dtype) + sparse_eye(3);
    for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
      check_both_orders([=](const Leaves& x) { return solve_triangular(x[0], x[1], triangle); },
                        {a, b});
      check_both_orders(
          [&](const Leaves& x) { return solve_triangular(s.with_values(x[0]), x[1], triangle); },
          {s.values(), b});
    }
  }
}

BOOST_AUTO_TEST_CASE(gradients_where_the_factors_are_not_unique) {
  const auto slope = grad([](const Tensor& m) { return sum(det(m)); });
  BOOST_TEST(agrees(slope(Tensor{{1.0, 2.0}, {2.0, 4.0}}), Tensor{{4.0, -2.0}, {-2.0, 1.0}}));
  BOOST_TEST(near(slope(1e-200 * eye(2)), 1e-200 * eye(2), 1e-15));
  for (const DType dtype : kDoubles) {
    for (const Index rank : {0, 1, 2}) {
      BOOST_TEST_INFO_SCOPE(dtype << " rank " << rank);
      const Tensor singular =
          matmul(random_normal({3, rank}, 1, dtype), random_normal({rank, 3}, 2, dtype));
      check_both_orders([](const Leaves& x) { return det(x[0]); },
                        {stack({singular, eye(3, dtype)}, 0)});
    }
  }
  const Tensor repeated = to_dense(sparse_diag(Tensor{2.0, 2.0, 5.0}));
  BOOST_TEST(agrees(grad([](const Tensor& m) { return sum(square(eigh(m).values)); })(repeated),
                    2 * repeated));
  BOOST_TEST(
      agrees(grad([](const Tensor& m) { return sum(square(svd(m).s)); })(repeated), 2 * repeated));
  BOOST_TEST(gradient_error(
                 [](const Tensor& m) { return square(select(eigh(hermitian(m)).vectors, 1, 2)); },
                 repeated) < 1e-8);
  BOOST_TEST(gradient_error(
                 [](const Tensor& m) {
                   const auto [u, s, vh] = svd(m);
                   return matmul(u, vh);
                 },
                 repeated) < 1e-8);
}

BOOST_AUTO_TEST_CASE(misuse_throws) {
  const Tensor batch = stack(
      {eye(2), Tensor{{1.0, 2.0}, {2.0, 1.0}}, ones({2, 2}), Tensor{{1.0, 0.0}, {1.0, 0.0}}}, 0);
  const Tensor hermitians = slice(batch, 0, {0, 3});
  BOOST_TEST(throws<ValueError>([&] { eigh(batch); }, {"eigh", "index (3)", "not Hermitian"}));
  BOOST_TEST(
      throws<ValueError>([] { cholesky(eye(40) + triu(ones({40, 40}), 39)); }, {"not Hermitian"}));
  BOOST_TEST(throws<ValueError>([&] { cholesky(hermitians); },
                                {"cholesky", "index (1)", "positive definite"}));
  BOOST_TEST(throws<ValueError>([] { cholesky(-eye(40)); }, {"positive definite"}));
  BOOST_TEST(throws<SingularError>([&] { inv(batch); }, {"inv:", "index (2)"}));
  BOOST_TEST(throws<SingularError>([&] { lstsq(batch, ones(2)); }, {"lstsq", "index (2)", "rank"}));
  BOOST_TEST(throws<SingularError>([&] { solve_triangular(batch, ones(2), Triangle::lower); },
                                   {"index (3)", "row 1"}));
  BOOST_TEST(throws<SingularError>(
      [&] { solve_triangular(to_sparse(select(batch, 0, 3)), ones(2), Triangle::lower); },
      {"row 1"}));
  BOOST_TEST(throws<ShapeError>([] { det(ones({2, 3})); }, {"det", "square", "(2, 3)"}));
  BOOST_TEST(throws<ShapeError>([] { svd(ones(3)); }, {"svd", "(3)"}));
  BOOST_TEST(throws<ShapeError>([] { lstsq(ones({3, 2}), ones(2)); }, {"lstsq", "(3, 2)", "(2)"}));
  const Tensor spoilt{{1.0, 0.0}, {kInf, 1.0}};
  const std::vector<std::function<void()>> calls{
      [&] { cholesky(spoilt); },
      [&] { qr(spoilt); },
      [&] { svd(spoilt); },
      [&] { eigh(spoilt); },
      [&] { inv(spoilt); },
      [&] { det(spoilt); },
      [&] { slogdet(spoilt); },
      [&] { expm(spoilt); },
      [&] { lstsq(spoilt, ones(2)); },
      [&] { solve_triangular(spoilt, ones(2), Triangle::lower); }};
  for (const auto& call : calls) BOOST_TEST(throws<ValueError>(call, {"infinity, at (1, 0)"}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
