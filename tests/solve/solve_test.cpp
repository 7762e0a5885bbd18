// Direct and iterative sparse solves, and their gradients.
#include <unistd.h>

#include <cstdio>
#include <thread>

#include <sparsor/solve.hpp>

#include "core/dtypes.hpp"
#include "core/meter.hpp"
#include "support/support.hpp"

namespace sparsor::test {
namespace {

constexpr std::array kDoubles{DType::float64, DType::complex128};

/// Diagonally dominant, so regular, and positive definite if it is made Hermitian.
SparseTensor regular(const Shape& shape, DType dtype, bool hermitian = false) {
  const Index n = std::max(shape[0], shape[1]);
  const SparseTensor noise = random_sparse({n, n}, 2 * n, 1, dtype);
  const SparseTensor a =
      (hermitian ? noise + conj(transpose(noise)) : noise) + (12 * sparse_eye(n, dtype));
  return slice(slice(a, 0, {0, shape[0]}), 1, {0, shape[1]});
}

/// What `f` writes to standard output and standard error.
std::string output_of(const std::function<void()>& f) {
  const Scratch files;
  std::FILE* capture = std::fopen(files.path("out").c_str(), "w");
  std::fflush(nullptr);
  const std::array saved{dup(STDOUT_FILENO), dup(STDERR_FILENO)};
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(fileno(capture), stream);
  f();
  std::fflush(nullptr);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    dup2(saved[stream - 1], stream);
    close(saved[stream - 1]);
  }
  std::fclose(capture);
  return files.read("out");
}

using Solver = std::function<Tensor(const SparseTensor&, const Tensor&)>;

void check_both_orders(const Solver& solver, const SparseTensor& a, const Tensor& b) {
  BOOST_TEST(gradient_error(solver, a, b) < 1e-8);
  const Solver gradient = [&](const SparseTensor& m, const Tensor& v) {
    const auto [by_m, by_v] = grad(
        Solver([&](const SparseTensor& s, const Tensor& t) { return norm(solver(s, t)); }))(m, v);
    return concatenate({by_m.values(), reshape(by_v, {-1})}, 0);
  };
  BOOST_TEST(gradient_error(gradient, a, b) < 1e-8);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(solve_suite)

BOOST_AUTO_TEST_CASE(every_method_dtype_and_side) {
  Rng rng(1);
  for (const DType dtype : {DType::float32, DType::float64, DType::complex64, DType::complex128}) {
    for (const Method method : {Method::automatic, Method::cholesky, Method::lu, Method::qr}) {
      const SparseTensor a = regular({300, 300}, dtype, method == Method::cholesky);
      for (const Tensor& x :
           {random_values(rng, {300}, dtype), random_values(rng, {300, 3}, DType::complex64)}) {
        const Tensor b = matmul(a, x);
        BOOST_TEST(near(solve(a, scrambled(rng, b), method), astype(x, b.dtype()),
                        32 * epsilon_of(b.dtype()), 1));
      }
    }
  }
  BOOST_TEST(same(solve(4 * sparse_eye(1, DType::int32), Tensor{2}), {0.5}));
  BOOST_TEST(solve(sparse_eye(0), zeros({0})).shape() == Shape{0});
  BOOST_TEST(solve(sparse_eye(2), zeros({2, 0})).shape() == Shape({2, 0}));
}

BOOST_AUTO_TEST_CASE(the_adjoint_is_solved_with_the_same_factors) {
  for (const DType dtype : kDoubles) {
    for (const Method method : {Method::cholesky, Method::lu, Method::qr}) {
      const SparseTensor a = regular({30, 30}, dtype, method == Method::cholesky);
      const Tensor x = random_normal({30, 2}, 1, DType::complex128);
      const Tensor b = matmul(conj(transpose(a)), x);
      BOOST_TEST(near(Factorization(a, method).solve_adjoint(b), x, 32 * epsilon_of(dtype), 1));
    }
    check_both_orders(
        [](const SparseTensor& m, const Tensor& v) { return Factorization(m).solve_adjoint(v); },
        regular({4, 4}, dtype), random_normal({4}, 1, dtype));
  }
  BOOST_TEST(throws<ShapeError>([] { Factorization(sparse_eye(2)).solve_adjoint(ones(3)); },
                                {"solve_adjoint"}));
}

BOOST_AUTO_TEST_CASE(cholesky_is_chosen_only_where_it_is_right) {
  const auto chosen = [](const SparseTensor& a) { return Factorization(a).method(); };
  const SparseTensor a = regular({9, 9}, DType::complex128, true);
  const SparseTensor indefinite = to_sparse(Tensor{{1.0, 2.0}, {2.0, 1.0}});
  BOOST_TEST((chosen(a) == Method::cholesky));
  BOOST_TEST((chosen(a * (1 + (4e-16 * random_uniform({9, 9}, 1)))) == Method::cholesky));
  BOOST_TEST((chosen(a * (1 + (1e-9 * random_uniform({9, 9}, 1)))) == Method::lu));
  BOOST_TEST((chosen(make_complex(real(a), abs(imag(a)))) == Method::lu));
  BOOST_TEST((chosen(indefinite) == Method::lu));
  BOOST_TEST(near(solve(indefinite, Tensor{3.0, 3.0}), ones({2}), 1e-15));
  BOOST_TEST(throws<ValueError>([&] { solve(indefinite, ones({2}), Method::cholesky); },
                                {"positive definite", "indefinite or singular"}));
  const auto refuses = [](const Tensor& matrix, std::string_view why) {
    return throws<ValueError>([&] { solve(to_sparse(matrix), ones({2}), Method::cholesky); },
                              {why});
  };
  BOOST_TEST(refuses(Tensor{{1.0, 0.5}, {0.25, 1.0}}, "differs from its adjoint by 0."));
  BOOST_TEST(refuses(Tensor{{1.0, 0.0}, {0.0, -1.0}}, "diagonal that is not positive"));
  // A Schur complement from two products is about this far from Hermitian.
  BOOST_TEST((chosen(to_sparse(Tensor{{1.0, 0.5 + 0x14p-52}, {0.5, 1.0}})) == Method::cholesky));
}

BOOST_AUTO_TEST_CASE(hermitian_to_within_rounding_is_enough_for_cholesky) {
  std::vector<SparseTensor> matrices{sparse_diag(Tensor{Complex(4, 1e-20), Complex(3)})};
  for (const DType dtype : kComplexDTypes) {
    for (const Index terms : {30, 30000}) {
      const SparseTensor s = random_sparse({20, terms}, 10 * terms, 1, dtype);
      const Tensor weights = real(random_uniform({terms}, 2, dtype));
      matrices.push_back(matmul(s * weights, conj(transpose(s))) + sparse_eye(20, dtype));
    }
  }
  for (const SparseTensor& a : matrices) {
    const Tensor x = ones({a.shape()[0]}, a.dtype());
    BOOST_TEST((Factorization(a).method() == Method::cholesky));
    BOOST_TEST(near(solve(a, matmul(a, x), Method::cholesky), x, 256 * epsilon_of(a.dtype())));
  }
}

BOOST_AUTO_TEST_CASE(singular_matrices_throw_and_print_nothing) {
  const SparseTensor noise = random_sparse({31, 31}, 300, 1);
  const std::vector<SparseTensor> singular{
      to_sparse(Tensor{{1.0, 0.0}, {0.0, 0.0}}),
      to_sparse(Tensor{{1.0, 1.0}, {0.0, 0.0}}),
      0 * sparse_eye(2),
      to_sparse(ones({3, 3})),
      to_sparse(Tensor{{5.0, 7.0, 12.0}, {7.0, 10.0, 17.0}, {12.0, 17.0, 29.0}}),
      noise - transpose(noise)};
  const std::string output = output_of([&] {
    for (const SparseTensor& a : singular) {
      const Tensor b = select(eye(a.shape()[0]), 0, -1);
      BOOST_TEST_INFO_SCOPE(a);
      BOOST_TEST(throws<SingularError>([&] { solve(a, b); }, {"singular"}));
      BOOST_TEST(throws<SingularError>([&] { solve(a, b, Method::qr); }));
      BOOST_TEST(throws<SingularError>([&] { lstsq(a, b); }));
    }
  });
  BOOST_TEST(output == "");
  BOOST_TEST(throws<SingularError>([] { Factorization(sparse_zeros({kHuge, kHuge})); }));
}

BOOST_AUTO_TEST_CASE(a_line_of_zeros_is_named) {
  const SparseTensor a = to_sparse(Tensor{{1.0, 2.0, 3.0}, {0.0, 0.0, 0.0}, {4.0, 5.0, 7.0}});
  BOOST_TEST(throws<SingularError>([&] { solve(a, ones(3)); }, {"solve:", "row 1 is all zeros"}));
  BOOST_TEST(throws<SingularError>([&] { Factorization(transpose(a), Method::qr); },
                                   {"Factorization:", "column 1"}));
  BOOST_TEST(throws<SingularError>([&] { lstsq(slice(a, {{0, 2}}), ones(2)); }, {"row 1"}));
  const SparseTensor tall = to_sparse(Tensor{{1.0, 0.0}, {0.0, 0.0}, {2.0, 0.0}});
  BOOST_TEST(throws<SingularError>([&] { lstsq(tall, ones(3)); }, {"column 1"}));
}

BOOST_AUTO_TEST_CASE(badly_scaled_matrices_are_solved) {
  BOOST_TEST(near(solve(to_sparse(Tensor{{1e-20, 1.0}, {1.0, 1e-20}}), Tensor{1.0, 2.0}),
                  {2.0, 1.0}, 1e-15));
  const Tensor rows = exp(40 * random_normal({200}, 1));
  const Tensor x = random_normal({200}, 3);
  for (const bool hermitian : {false, true}) {
    const Tensor columns = hermitian ? rows : exp(40 * random_normal({200}, 2));
    const SparseTensor a = regular({200, 200}, DType::float64, hermitian);
    BOOST_TEST(near(solve(a * expand_dims(rows, 1) * columns, matmul(a, x) * rows) * columns, x,
                    1e-12, 1));
    BOOST_TEST(near(lstsq(a * columns, matmul(a, x)) * columns, x, 1e-12, 1));
  }
}

BOOST_AUTO_TEST_CASE(lu_refines_what_weak_pivots_lose) {
  const SparseTensor line = sparse_diags(Tensor{-1.0, 2.0, -1.0}, {-1, 0, 1}, {60, 60});
  const SparseTensor grid = kron(line, sparse_eye(60)) + kron(sparse_eye(60), line);
  const SparseTensor waves = grid - (3.97 * sparse_eye(3600));
  const auto check = [](const SparseTensor& a, const Tensor& x, const Tensor& b) {
    const Tensor shares = abs(b - matmul(a, x)) / (matmul(abs(a), abs(x)) + abs(b));
    BOOST_TEST(max(shares).item<double>() <= 8 * epsilon_of(DType::float64));
  };
  for (const SparseTensor& a : {waves, waves + (Complex(0, 1e-3) * triu(grid))}) {
    const Factorization factors(a, Method::lu);
    const Tensor b = random_normal({3600, 2}, 1, a.dtype());
    check(a, factors.solve(b), b);
    check(conj(transpose(a)), factors.solve_adjoint(b), b);
  }
}

BOOST_AUTO_TEST_CASE(lstsq_matches_the_normal_equations) {
  Rng rng(2);
  for (const DType dtype : kDoubles) {
    const SparseTensor tall = regular({40, 25}, dtype);
    const SparseTensor wide = conj(transpose(tall));
    const Tensor gram = to_dense(matmul(wide, tall));
    const Tensor b = random_values(rng, {40, 2}, dtype);
    const Tensor c = random_values(rng, {25}, dtype);
    BOOST_TEST(near(lstsq(tall, b), solve(gram, matmul(wide, b)), 1e-14, 0.2));
    BOOST_TEST(near(lstsq(wide, c), matmul(tall, solve(gram, c)), 1e-14, 0.2));
  }
  BOOST_TEST(same(lstsq(sparse_zeros({0, 2}), zeros({0})), zeros({2})));
}

BOOST_AUTO_TEST_CASE(a_factorization_is_a_value) {
  const SparseTensor a = regular({50, 50}, DType::float64, true);
  const Tensor b = ones({50});
  for (const Method method : {Method::automatic, Method::lu, Method::qr}) {
    Factorization factors(a, method);
    const Factorization before = factors;
    const Tensor x = factors.solve(b);
    const auto pullback = vjp([&](const Tensor& v) { return factors.solve(v); }, b).second;
    factors.refactor(SparseTensor(a.indices(), a.values() * Complex(0, 2), a.shape()));
    BOOST_TEST(near(factors.solve(b), x / Complex(0, 2), 1e-14));
    BOOST_TEST(same_bits(before.solve(b), x));
    BOOST_TEST(near(pullback(b), x, 1e-14));
    BOOST_TEST(throws<SingularError>([&] { factors.refactor(0 * a); }));
    BOOST_TEST(throws<ValueError>([&] { factors.refactor(sparse_eye(50)); }, {"pattern"}));
    BOOST_TEST(near(factors.solve(b), x / Complex(0, 2), 1e-14));
  }
}

BOOST_AUTO_TEST_CASE(lu_shares_many_columns_between_threads) {
  const Factorization factors(regular({400, 400}, DType::float64), Method::lu);
  const Tensor b = random_normal({400, 60}, 1);
  BOOST_TEST(same_on_any_threads([&] { return factors.solve(b); }));
}

BOOST_AUTO_TEST_CASE(many_long_columns_are_solved_in_blocks) {
  constexpr Index kRows = 70'000;
  const SparseTensor a = sparse_diags(Tensor{-1.0, 4.0, -1.0}, {-1, 0, 1}, {kRows, kRows});
  const Factorization factors(a);
  for (const auto& [dtype, count] : {std::pair(DType::float64, 29), {DType::complex128, 17}}) {
    const Tensor x = random_normal({kRows, count}, 1, dtype);
    const Tensor b = matmul(a, x);
    const detail::Meter as_large_as_b(b.size() * detail::item_bytes(dtype));
    const Tensor solution = factors.solve(b);
    BOOST_TEST(as_large_as_b.bytes() == b.size() * detail::item_bytes(dtype));
    BOOST_TEST(allclose(solution, x, 0, 1e-14));
  }
}

BOOST_AUTO_TEST_CASE(threads_share_a_factorization) {
  const SparseTensor a = regular({400, 400}, DType::float64, true);
  for (const Method method : {Method::cholesky, Method::lu, Method::qr}) {
    const Factorization factors(a, method);
    std::vector<Tensor> answers(6);
    {
      std::vector<std::jthread> threads;
      threads.reserve(answers.size());
      for (std::size_t k = 0; k < answers.size(); ++k) {
        threads.emplace_back([&, k] {
          for (int round = 0; round < 20; ++round) {
            answers[k] = factors.solve(matmul(a, full({400}, k)));
          }
        });
      }
    }
    for (std::size_t k = 0; k < answers.size(); ++k) {
      BOOST_TEST(near(answers[k], full({400}, k), 1e-14));
    }
  }
}

BOOST_AUTO_TEST_CASE(gradients_at_first_and_second_order) {
  for (const DType dtype : kDoubles) {
    const Tensor b = random_normal({4, 2}, 1, DType::complex128);
    for (const bool hermitian : {false, true}) {
      const SparseTensor a = regular({4, 4}, dtype, hermitian);
      check_both_orders([](const SparseTensor& m, const Tensor& v) { return solve(m, v); }, a, b);
      check_both_orders([](const SparseTensor& m,
                           const Tensor& v) { return solve_iterative(m, v, {.tolerance = 1e-14}); },
                        a, real(b));
    }
    const Solver least_squares = [](const SparseTensor& m, const Tensor& v) { return lstsq(m, v); };
    check_both_orders(least_squares, regular({4, 3}, dtype), b);
    check_both_orders(least_squares, regular({4, 6}, dtype), b);
  }
}

BOOST_AUTO_TEST_CASE(a_cotangent_that_is_not_finite_reaches_the_gradient) {
  const SparseTensor a = to_sparse(Tensor{{4.0, 1.0}, {1.0, 3.0}});
  const std::vector<std::function<Tensor(const Tensor&)>> solvers{
      [&](const Tensor& b) { return solve(a, b); },
      [&](const Tensor& b) { return solve(a, b, Method::lu); },
      [&](const Tensor& b) { return lstsq(a, b); },
      [&](const Tensor& b) { return solve_iterative(a, b); }};
  for (const auto& solver : solvers) {
    BOOST_TEST(near(vjp(solver, ones({2, 2})).second(Tensor{{kNan, 5.0}, {1.0, 4.0}}),
                    Tensor{{kNan, 1.0}, {kNan, 1.0}}, 1e-10));
  }
}

BOOST_AUTO_TEST_CASE(iterative_solves_reach_their_tolerance) {
  for (const DType dtype : kDoubles) {
    for (const Iteration method : {Iteration::cg, Iteration::bicgstab}) {
      const SparseTensor a = regular({500, 500}, dtype, method == Iteration::cg);
      const Tensor b = random_normal({500, 3}, 1, dtype) * Tensor{1e-200, 0.0, 1e200};
      for (const auto preconditioner :
           {Preconditioner::none, Preconditioner::diagonal, Preconditioner::incomplete}) {
        const Tensor x = solve_iterative(a, b, {method, preconditioner});
        BOOST_TEST(all(norm(matmul(a, x) - b, 0) <= 1e-10 * norm(b, 0)).item<bool>());
      }
      BOOST_TEST(throws<ConvergenceError>(
          [&] { solve_iterative(a, b, {.method = method, .max_iterations = 2}); },
          {"2 iterations", "residual is"}));
    }
  }
  BOOST_TEST(
      throws<ConvergenceError>([] { solve_iterative(to_sparse(ones({2, 2})), Tensor{1.0, 0.0}); }));
  BOOST_TEST(throws<ValueError>(
      [] { solve_iterative(regular({9, 9}, DType::float64), ones({9}), {Iteration::cg}); },
      {"Hermitian"}));
}

BOOST_AUTO_TEST_CASE(misuse_throws) {
  const SparseTensor a = sparse_eye(2);
  BOOST_TEST(
      throws<ShapeError>([] { solve(sparse_zeros({2, 3}), ones({2})); }, {"square", "(2, 3)"}));
  BOOST_TEST(throws<ShapeError>([&] { solve(a, ones({3})); }, {"(2, 2)", "(3)"}));
  BOOST_TEST(throws<ValueError>([&] { solve(a * Tensor{kInf}, ones({2})); },
                                {"matrix has a NaN or an infinity, at (0, 0)"}));
  BOOST_TEST(throws<ValueError>([&] { lstsq(a, full({2}, kNan)); }, {"right-hand side"}));
  BOOST_TEST(throws<ValueError>([&] { solve(exp(a), ones({2})); }, {"fill"}));
  BOOST_TEST(throws<ValueError>([&] { solve_iterative(a, ones({2}), {.tolerance = 0}); }));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
