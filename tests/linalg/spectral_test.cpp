// eigsh, svds and expm_multiply, against closed forms and the dense calls.
#include <numbers>

#include "support/gradients.hpp"
#include "support/patterns.hpp"

namespace sparsor::test {
namespace {

constexpr std::array kEnds{Which::smallest, Which::largest, Which::largest_magnitude};

template <AnyTensor T>
T adjoint(const T& x) {
  return conj(transpose(x));
}

Check has_orthonormal_columns(const Tensor& q) {
  return near(matmul(adjoint(q), q), eye(q.shape()[1], q.dtype()), 1e-13, 1);
}

/// `all` are the matrix's eigenvalues.
void check_eigsh(const SparseTensor& a, const Tensor& all, Index k, Which which) {
  BOOST_TEST_INFO_SCOPE(k << " of " << a.shape() << ", which " << static_cast<int>(which));
  const auto [values, vectors] = eigsh(a, k, {which});
  const auto merit = [&](const Tensor& x) {
    return which == Which::largest ? x : which == Which::smallest ? -x : abs(x);
  };
  BOOST_TEST(near(sort(merit(values)), sort(top_k(merit(all), k).values), 1e-10, largest(all)));
  BOOST_TEST(same(values, sort(values)));
  BOOST_TEST(has_orthonormal_columns(vectors));
  BOOST_TEST(max(norm(matmul(a, vectors) - (vectors * values), 0)).item<double>() <=
             1e-10 * largest(all));
}

void check_svds(const Tensor& a, Index k) {
  BOOST_TEST_INFO_SCOPE(k << " of " << a.shape());
  const auto [u, s, vh] = svds(a, k);
  const Tensor all = svd(a).s;
  BOOST_TEST(near(s, slice(all, 0, {0, k}), 1e-10, largest(all)));
  BOOST_TEST(has_orthonormal_columns(u));
  BOOST_TEST(has_orthonormal_columns(adjoint(vh)));
  BOOST_TEST(near(matmul(a, adjoint(vh)), u * s, 1e-10, largest(all)));
  BOOST_TEST(near(matmul(adjoint(a), u), adjoint(vh) * s, 1e-10, largest(all)));
}

Tensor line_values(Index n) {
  return 2 - (2 * cos(arange(1, n + 1) * (std::numbers::pi / (n + 1))));
}

LinearOperator as_function(const SparseTensor& a) {
  return {a.shape(), a.dtype(), [a](const Tensor& x) { return matmul(a, x); }};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(spectral_suite)

BOOST_AUTO_TEST_CASE(eigsh_finds_each_repeat) {
  const Tensor line = line_values(8);
  const Tensor cube = reshape(reshape(line, {8, 1, 1}) + reshape(line, {8, 1}) + line, {-1});
  const Tensor steps = floor_div(arange(200), 50) - 1.0;
  for (const Which which : kEnds) {
    for (const Index k : {1, 4, 11})
      check_eigsh(poisson({8, 8, 8}) - (5 * sparse_eye(512)), cube - 5, k, which);
    check_eigsh(kron(sparse_eye(5), poisson({30})), kron(ones(5), line_values(30)), 7, which);
    for (const Tensor& values : {steps, ones(200), zeros(200), steps * 1e-200, steps * 1e200})
      check_eigsh(sparse_diag(values), values, 6, which);
  }
}

BOOST_AUTO_TEST_CASE(eigsh_agrees_with_eigh) {
  for (const DType dtype : kDoubles) {
    for (const auto& [n, k] :
         {std::pair<Index, Index>{1, 1}, {9, 9}, {34, 1}, {50, 13}, {150, 5}}) {
      const SparseTensor half = random_sparse({n, n}, std::min(n * n, 3 * n), n, dtype);
      const SparseTensor a = half + adjoint(half) - sparse_eye(n);
      for (const Which which : kEnds) check_eigsh(a, eigh(to_dense(a)).values, k, which);
      BOOST_TEST(same_bits(eigsh(as_function(a), k).vectors, eigsh(a, k).vectors));
    }
  }
  // One end converges at once, and the other is a little farther out.
  const Tensor lopsided = concatenate({linspace(-1.0001, 0, 300), ones(1)}, 0);
  check_eigsh(sparse_diag(lopsided), lopsided, 1, Which::largest_magnitude);
  BOOST_TEST(eigsh(eye(3, DType::complex64), 0).vectors.shape() == Shape({3, 0}));
  BOOST_TEST(eigsh(eye(3, DType::complex64), 1).values.dtype() == DType::float32);
}

BOOST_AUTO_TEST_CASE(a_dominant_value_does_not_swamp_the_others) {
  const Tensor even = linspace(0, 1, 300);
  for (const double outlier : {1e5, 1e11, 1e14}) {
    const Tensor values = put(even, {0, 1}, 0, Tensor{outlier, outlier / 1e4});
    BOOST_TEST(near(eigsh(sparse_diag(values), 5).values, slice(sort(values), 0, {-5}), 1e-10));
    BOOST_TEST(near(eigsh(sparse_diag(1 - values), 4, {Which::smallest}).values,
                    slice(sort(1 - values), 0, {0, 4}), 1e-10, 1));
  }
  // A boundary that is held by a penalty.
  const SparseTensor held = poisson({60}) + sparse_diag(put(zeros(60), {0}, 0, 1e9));
  BOOST_TEST(
      near(eigsh(held, 2, {Which::smallest}).values, slice(line_values(59), 0, {0, 2}), 1e-3));
  const Tensor low_rank = random_normal({90, 2}, 1);
  BOOST_TEST(near(eigsh(matmul(low_rank, transpose(low_rank)), 4).values,
                  pad(flip(square(svd(low_rank).s), 0), 0, 2, 0), 1e-12, 1));
}

BOOST_AUTO_TEST_CASE(expm_multiply_has_gradients_by_time_and_by_any_operator) {
  const Tensor b = random_normal(300, 1);
  const SparseTensor a = poisson({300}) * Complex(-0.1, 1);
  const auto by_time = [&](const Leaves& x) { return slice(expm_multiply(a, b, x[0]), 0, {0, 3}); };
  const auto by_operator = [&](const Leaves& x) {
    return slice(expm_multiply(a * x[0], b), 0, {0, 3});
  };
  check_both_orders(by_time, {scalar(1.5)});
  check_both_orders(by_operator, {scalar(1.5)});
  BOOST_TEST(near(by_operator({scalar(1.5)}), by_time({scalar(1.5)}), 1e-13));
  const auto stiff_cost = [](double rate) {
    const Tensor rates{{-rate, 1.0}, {rate, -1.0}};
    return cost_of([&] {
      grad([&](const Tensor& s) { return norm(expm_multiply(rates * s, ones(2))); })(1.0);
    });
  };
  BOOST_TEST(costs_at_most(4, stiff_cost(1e2), stiff_cost(1e6)));
}

// The exponential of [a 0; change a] holds the derivative below its diagonal.
BOOST_AUTO_TEST_CASE(expm_multiply_has_the_derivative_of_the_block_matrix_on_any_field_of_values) {
  const Index n = 2100;  // past the dense exponential
  const SparseTensor line = poisson({n});
  const SparseTensor change = random_sparse({n, n}, 2 * n, 1) / 10;
  const Tensor b = random_normal(n, 2);
  const auto banded = [&](const Tensor& values) {
    return sparse_diags(values, {-1, 0, 1}, {n, n});
  };
  const SparseTensor spike = line + sparse_diag(put(zeros(n), {7}, 0, 20.0));
  for (const auto& [a, t] : std::vector<std::pair<SparseTensor, Scalar>>{
           {line, -50},
           {line, 1e-9},
           {line, 3},
           {line + (3 * sparse_eye(n)), -20},
           {line + (100 * sparse_eye(n)), Complex(-0.01, 20)},
           {spike, Complex(0, 4)},
           {banded({1.0, -1.0, 0.0}), 30},
           {banded({1.0, 0.0, -1.0}), 20},
           {banded({0.0, 0.0, 1.0}) * Complex(0.6, 0.8), 8},
           {0 * line, 1}}) {
    BOOST_TEST_INFO_SCOPE("t = " << t);
    const Tensor want =
        expm_multiply(sparse_block({{a, std::nullopt}, {change, a}}), pad(b, 0, 0, n), t);
    const auto moved = [&](const Tensor& p) { return expm_multiply(a + (change * p), b, t); };
    const auto [y, slope] = jvp(moved, scalar(0.0), scalar(1.0));
    BOOST_TEST(near(y, slice(want, {{0, n}}), 1e-11, largest(y)));
    BOOST_TEST(near(slope, slice(want, {{n}}), 1e-11, largest(slope)));
  }
}

BOOST_AUTO_TEST_CASE(svds_agrees_with_svd) {
  for (const DType dtype : kDoubles) {
    for (const Shape& shape : {Shape{120, 70}, Shape{70, 120}, Shape{300, 5}})
      check_svds(random_normal(shape, 1, dtype), 5);
    const Tensor left = qr(random_normal({110, 80}, 2, dtype)).q;
    const Tensor right = qr(random_normal({80, 80}, 3, dtype)).q;
    for (const Tensor& values :
         {pow(0.03, arange(80)), (arange(80) < 3) * 1.0, 1.0 / (1 + floor_div(arange(80), 3)),
          zeros(80), linspace(1e-200, 2e-200, 80)})
      check_svds(matmul(left * values, right), 6);
    const SparseTensor a = random_sparse({60, 90}, 400, 4, dtype);
    BOOST_TEST(near(svds(as_function(a), 3).s, svds(a, 3).s, 1e-12));
  }
  BOOST_TEST(svds(ones({3, 2}), 0).vh.shape() == Shape({0, 2}));
}

BOOST_AUTO_TEST_CASE(expm_multiply_keeps_its_bound) {
  const Index n = 150;
  const Tensor modes =
      sin(expand_dims(arange(1, n + 1), 1) * arange(1, n + 1) * (std::numbers::pi / (n + 1))) *
      std::sqrt(2.0 / (n + 1));
  const Tensor b = random_normal(n, 1);
  for (const Complex t : {Complex(0), Complex(-1e-9), Complex(-1), Complex(-3000), Complex(0, 2),
                          Complex(-0.1, -200)}) {
    const Tensor want = matmul(modes, exp(t * line_values(n)) * matmul(modes, b));
    const double bound = 0x1p-44 * (1 + (4 * std::abs(t))) * norm(b).item<double>();
    BOOST_TEST(norm(expm_multiply(poisson({n}), b, t) - want).item<double>() <= bound, "t = " << t);
  }
  for (const DType dtype : kDoubles) {
    const Tensor columns = random_normal({60, 2}, 2, dtype) * Tensor{1.0, 0.0};
    const SparseTensor wind = sparse_diags(Tensor{1.9, -2.0, 0.1}, {-1, 0, 1}, {60, 60});
    for (const SparseTensor& a :
         {random_sparse({60, 60}, 300, 3, dtype), 9 * wind,
          triu(random_sparse({60, 60}, 300, 3), 1), sparse_zeros({60, 60}), sparse_eye(60)}) {
      const Tensor want = matmul(expm(2 * to_dense(a)), columns);
      BOOST_TEST(near(expm_multiply(a, columns, 2), want, 1e-12, largest(want)));
      BOOST_TEST(
          near(expm_multiply(as_function(a * 1e200), columns, 2e-200), want, 1e-12, largest(want)));
    }
  }
  BOOST_TEST(same(expm_multiply(-1e9 * sparse_eye(2), ones(2)), zeros(2)));
  BOOST_TEST(
      expm_multiply(eye(2, DType::float32), ones(2, DType::float32), Complex(0, 1)).dtype() ==
      DType::complex64);
}

BOOST_AUTO_TEST_CASE(gradients_at_first_and_second_order) {
  for (const DType dtype : kDoubles) {
    for (const Index n : {4, 40}) {
      BOOST_TEST_INFO_SCOPE(dtype << ' ' << n);
      const SparseTensor noise = random_sparse({n, n}, 2 * n, 1, dtype);
      const Tensor base = pow(0.7, arange(n));
      const auto matrix = [&](const Tensor& x) { return (noise * x * 0.05) + sparse_diag(base); };
      const auto spread = [&](const Leaves& x) { return take(x[0], mod(arange(n), 2), 0); };
      const Leaves at{random_normal(2, 2, dtype)};
      const EigenOptions tight{.tolerance = 1e-13};
      check_both_orders(
          [&](const Leaves& x) {
            const SparseTensor half = matrix(spread(x));
            const auto [values, vectors] = eigsh(half + adjoint(half), 2, tight);
            return matmul(vectors * square(values), select(adjoint(vectors), 1, 0));
          },
          at);
      check_both_orders(
          [&](const Leaves& x) {
            const auto a = std::make_unique<SparseTensor>(slice(matrix(spread(x)), 0, {0, n - 1}));
            const auto [u, s, vh] =
                svds({a->shape(), dtype, [&](const Tensor& v) { return matmul(*a, v); }}, 2, tight);
            return matmul(u * square(s), select(vh, 1, 0));
          },
          at);
      if (n > 4) continue;
      const Tensor b = random_normal(n, 3);
      check_both_orders(
          [&](const Leaves& x) { return expm_multiply(matrix(spread(x)), x[1], Complex(0.2, -6)); },
          {at[0], b});
      check_both_orders(
          [&](const Leaves& x) {
            return expm_multiply(as_function(matrix(base)), x[0], Complex(0.2, -6));
          },
          {b});
    }
  }
}

BOOST_AUTO_TEST_CASE(a_sparse_gradient_is_the_dense_one_on_the_pattern) {
  const SparseTensor a = poisson({7, 7});
  const Tensor weights = random_normal(49, 1);
  // The second and third values repeat, and the loss takes in both.
  const auto loss = [&](const Tensor& values, const Tensor& vectors) {
    return sum(square(values)) + sum(square(matmul(weights, vectors)));
  };
  const SparseTensor got = grad([&](const SparseTensor& m) {
    const auto [values, vectors] = eigsh(m, 3, {Which::smallest});
    return loss(values, vectors);
  })(a);
  const Tensor want = grad([&](const Tensor& m) {
    const auto [values, vectors] = eigh(m);
    return loss(slice(values, 0, {0, 3}), slice(vectors, 1, {0, 3}));
  })(to_dense(a));
  BOOST_TEST(shares_pattern(got, a));
  BOOST_TEST(near(to_dense(got), want * not_equal(to_dense(a), 0), 1e-8, 1));
}

BOOST_AUTO_TEST_CASE(misuse_throws) {
  const SparseTensor a = poisson({200});
  BOOST_TEST(
      throws<ValueError>([&] { eigsh(triu(a), 2); }, {"eigsh", "Hermitian", "are not those"}));
  BOOST_TEST(throws<ValueError>([&] { eigsh(as_function(a * Complex(0, 1)), 2); }, {"Hermitian"}));
  BOOST_TEST(throws<ValueError>([&] { eigsh(a + sparse_diags(Tensor{1e-6}, {199}, a.shape()), 2); },
                                {"Hermitian"}));
  BOOST_TEST(throws<ValueError>([&] { eigsh(a, 201); }, {"k is 201", "200"}));
  BOOST_TEST(throws<ValueError>([&] { svds(slice(a, 0, {0, 3}), 4); }, {"k is 4", "(3, 200)"}));
  BOOST_TEST(throws<ValueError>([&] { svds(a, 1, {Which::smallest}); }, {"largest"}));
  BOOST_TEST(throws<ValueError>([&] { eigsh(a, 1, {.tolerance = 0}); }, {"tolerance"}));
  BOOST_TEST(throws<ValueError>([&] { svds(exp(a), 1); }, {"fill"}));
  BOOST_TEST(throws<ValueError>([&] { eigsh(a * full(1, kNan), 1); }, {"NaN"}));
  BOOST_TEST(throws<ValueError>([&] { expm_multiply(a, ones(200), kInf); }, {"finite"}));
  BOOST_TEST(
      throws<ValueError>([&] { expm_multiply(a, random_normal(200, 1), 300); }, {"overflows"}));
  BOOST_TEST(throws<LimitError>([&] { expm_multiply(a, ones(200), Complex(0, 1e12)); }, {"steps"}));
  const auto shifted = [](const Tensor& v) { return 1 - v; };
  const auto rolled = [](const Tensor& v) { return roll(v, 0, 1); };
  BOOST_TEST(throws<ValueError>([&] { expm_multiply({{3, 3}, DType::float64, shifted}, ones(3)); },
                                {"not linear"}));
  BOOST_TEST(throws<ValueError>([&] { svds({{3, 3}, DType::float64, rolled, rolled}, 1); },
                                {"conjugate transpose"}));
  BOOST_TEST(throws<ShapeError>([&] { expm_multiply(a, ones(200), ones(2)); }, {"one number"}));
  BOOST_TEST(throws<ShapeError>([&] { eigsh(slice(a, 0, {0, 3}), 1); }, {"square"}));
  BOOST_TEST(throws<ShapeError>([&] { expm_multiply(a, ones(3)); }, {"(200, 200)", "(3)"}));
  BOOST_TEST(throws<ConvergenceError>([&] { eigsh(a, 2, {.max_products = 50}); },
                                      {"50 products", "max_products"}));
  BOOST_TEST(throws<ConvergenceError>([&] { svds(a, 2, {.max_products = 50}); }, {"svds"}));
  BOOST_TEST(throws<ConvergenceError>([&] { eigsh(a, 2, {.tolerance = 1e-18}); }, {"residual"}));
}

BOOST_AUTO_TEST_CASE(a_gradient_that_cuts_through_a_repeat_gives_up_soon) {
  const Tensor spread = exp(-linspace(0, 30, 500));
  const auto slope = [&](double gap) {
    const SparseTensor twins = sparse_diag(concatenate({spread, spread * (1 - gap)}, 0));
    const Tensor weights = random_normal({1000, 1}, 1);
    return grad([&](const SparseTensor& a) { return square(dot(eigsh(a, 1).vectors, weights)); })(
        twins);
  };
  try {
    slope(0);
    BOOST_ERROR("it has no gradient");
  } catch (const ConvergenceError& error) {
    const std::string message = error.what();
    BOOST_TEST(message.find("raise k") != std::string::npos);
    BOOST_TEST(std::stoi(message.substr(message.find("after ") + 6)) < 200, message);
  }
  // The vectors of a diagonal matrix do not move with its diagonal.
  BOOST_TEST(norm(slope(1e-6)).item<double>() < 1e-2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
