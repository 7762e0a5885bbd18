// The Krylov solvers, their preconditioners and their gradients.
#include <numbers>

#include "support/gradients.hpp"
#include "support/patterns.hpp"

namespace sparsor::test {
namespace {

constexpr std::array kMethods{Iteration::cg, Iteration::bicgstab, Iteration::gmres,
                              Iteration::minres};
constexpr std::array kGeneral{Preconditioner::none, Preconditioner::diagonal,
                              Preconditioner::incomplete};

bool is_for_hermitian(Iteration method) {
  return method == Iteration::cg || method == Iteration::minres;
}

/// D^H a D, for a diagonal D.
SparseTensor congruent(const SparseTensor& a, const Tensor& d) {
  return a * d * expand_dims(conj(d), 1);
}
Tensor random_phases(Index n) { return exp(random_normal(n, 1) * Complex(0, 9)); }

/// -div(k grad u) on a square grid, with a k for each cell and a factor for the links along rows.
SparseTensor diffusion(const Tensor& k, double along_rows) {
  const Index side = k.shape()[0];
  const SparseTensor steps = sparse_diags(Tensor{-1.0, 1.0}, {-1, 0}, {side + 1, side});
  SparseTensor total = sparse_zeros({k.size(), k.size()});
  for (const bool is_row : {false, true}) {
    const SparseTensor d = is_row ? kron(sparse_eye(side), steps) : kron(steps, sparse_eye(side));
    const Tensor links = 1 / matmul(abs(d), 1 / reshape(k, {-1}));
    total += matmul(transpose(d) * links, d) * (is_row ? along_rows : 1);
  }
  return total;
}

Index multigrid_iterations(const SparseTensor& a) {
  const Tensor b = matmul(a, random_normal(a.shape()[0], 1));
  const IterativeResult result =
      IterativeSolver(a, {Iteration::cg, Preconditioner::multigrid, 1e-8}).solve(b);
  BOOST_TEST(norm(matmul(a, result.x) - b).item<double>() <= 1e-8 * norm(b).item<double>());
  return result.iterations;
}

LinearOperator as_function(const SparseTensor& a) {
  return {a.shape(), a.dtype(), [a](const Tensor& x) { return matmul(a, x); }};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(iterative_suite)

BOOST_AUTO_TEST_CASE(every_method_and_preconditioner_reaches_its_tolerance) {
  const SparseTensor grid = poisson({17, 15});
  const SparseTensor wind = sparse_diags(Tensor{-0.4, 0.4}, {-1, 1}, grid.shape());
  const Tensor b = random_normal({255, 3}, 1, DType::complex128) * Tensor{1e-200, 0.0, 1e200};
  for (const SparseTensor& definite : {grid, congruent(grid, random_phases(255))}) {
    for (const Iteration method : kMethods) {
      std::vector<Index> counts;
      for (const auto kind : {Preconditioner::none, Preconditioner::diagonal,
                              Preconditioner::incomplete, Preconditioner::multigrid}) {
        BOOST_TEST_INFO_SCOPE(definite.dtype()
                              << ' ' << static_cast<int>(method) << ' ' << static_cast<int>(kind));
        const SparseTensor a = is_for_hermitian(method) || kind == Preconditioner::multigrid
                                   ? definite
                                   : definite + (wind / 4);
        const auto [x, iterations, residual, converged] =
            IterativeSolver(a, {method, kind}).solve(b);
        const Tensor misses = norm(matmul(a, x) - b, 0) / maximum(norm(b, 0), 1e-300);
        BOOST_TEST((converged && residual <= 1e-10));
        BOOST_TEST(std::abs(max(misses).item<double>() - residual) < 1e-14);
        counts.push_back(iterations);
      }
      BOOST_TEST((counts[3] < counts[2] && counts[2] < counts[1] && counts[0] < 300));
    }
  }
}

BOOST_AUTO_TEST_CASE(minres_takes_an_indefinite_matrix) {
  const SparseTensor a = poisson({12, 11}) - (0.7 * sparse_eye(132));
  const Tensor x = random_normal(132, 1);
  for (const Preconditioner kind : kGeneral)
    BOOST_TEST(near(solve_iterative(a, matmul(a, x), {Iteration::minres, kind}), x, 1e-7, 1));
  BOOST_TEST(near(solve_iterative(-poisson({132}), matmul(-poisson({132}), x), {Iteration::cg}), x,
                  1e-7, 1));
}

BOOST_AUTO_TEST_CASE(unstable_incomplete_factors_are_shifted) {
  for (const double wind : {3.0, 30.0}) {
    const SparseTensor line = sparse_diags(Tensor{-1 - wind, 2.0, wind - 1}, {-1, 0, 1}, {40, 40});
    const IterativeSolver solver(
        kron(line, sparse_eye(40)) + kron(sparse_eye(40), line),
        {.preconditioner = Preconditioner::incomplete, .max_iterations = 120});
    BOOST_TEST(solver.solve(ones(1600)).converged);
  }
}

BOOST_AUTO_TEST_CASE(breakdowns_are_recovered_from) {
  const std::vector<std::array<Tensor, 3>> systems{
      {Tensor{{1.0, 2.0}, {-4.0, 1.0}}, Tensor{3.0, -3.0}, Tensor{1.0, 1.0}},
      {Tensor{{0.0, 1.0}, {1.0, 0.0}}, Tensor{1.0, 0.0}, Tensor{0.0, 1.0}},
      {Tensor{{0.0, 1.0}, {-1.0, 0.0}}, Tensor{1.0, 0.0}, Tensor{0.0, 1.0}},
      {Tensor{{1.0, -2.0}, {0.0, 1.0}}, Tensor{1.0, 1.0}, Tensor{3.0, 1.0}},
      {Tensor{{2.0, 0.0, 1.0}, {0.0, 2.0, 1.0}, {1.0, 1.0, 0.0}}, Tensor{0.0, 0.0, 2.0},
       Tensor{1.0, 1.0, -2.0}},
      {Tensor{{4.0, 1.0}, {1.0, 3.0}} * 1e-170, Tensor{5.0, 4.0} * 1e-170, Tensor{1.0, 1.0}},
      {Tensor{{4.0, 1.0}, {1.0, 3.0}} * 1e170, Tensor{5.0, 4.0} * 1e170, Tensor{1.0, 1.0}}};
  for (const auto& [a, b, x] : systems) {
    for (const Iteration method : kMethods) {
      if (is_for_hermitian(method) && !allclose(a, transpose(a))) continue;
      for (const Preconditioner kind : kGeneral) {
        if (method == Iteration::cg && kind == Preconditioner::incomplete && !all(diagonal(a)))
          continue;
        BOOST_TEST_INFO_SCOPE(a << ' ' << static_cast<int>(method) << ' '
                                << static_cast<int>(kind));
        BOOST_TEST(near(solve_iterative(to_sparse(a), b, {method, kind}), x, 1e-9, 1));
      }
      BOOST_TEST(near(solve_iterative(as_function(to_sparse(a)), b, {method}), x, 1e-9, 1));
    }
  }
}

BOOST_AUTO_TEST_CASE(small_whole_number_systems_all_converge) {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    const Index n = 2 + (seed % 4);
    const Tensor a = random_integers({n, n}, -2, 3, seed);
    if (abs(det(a)) < 0.5) continue;
    const Tensor x = random_integers(n, -2, 3, seed + 1000);
    BOOST_TEST_INFO_SCOPE(a << x);
    BOOST_TEST(
        near(solve_iterative(to_sparse(a), matmul(a, x), {.preconditioner = kGeneral[seed % 3]}),
             x * 1.0, 1e-7, 1));
  }
}

BOOST_AUTO_TEST_CASE(guesses_limits_and_the_callers_own_operators) {
  const SparseTensor a = poisson({20, 20});
  const Tensor b = ones(400);
  const IterativeSolver solver(a, {Iteration::cg});
  const IterativeResult cold = solver.solve(b);
  BOOST_TEST(solver.solve(b, cold.x).iterations == 0);
  BOOST_TEST(solver.solve(b, cold.x * (1 + 1e-7)).iterations < cold.iterations * 2 / 3);
  BOOST_TEST(same_bits(solve_iterative(as_function(a), b, {Iteration::cg}),
                       solve_iterative(a, b, {Iteration::cg, Preconditioner::none})));
  BOOST_TEST(near(solve_iterative(to_dense(a), b, {.preconditioner = Preconditioner::incomplete}),
                  cold.x, 1e-9));
  BOOST_TEST(IterativeSolver(as_function(a), inv(to_dense(a))).solve(b).iterations == 1);
  BOOST_TEST(
      IterativeSolver(a, [&](const Tensor& v) { return solver.solve(v).x; }, {.tolerance = 1e-8})
          .solve(b)
          .iterations == 1);
  BOOST_TEST(
      near(matmul(poisson({100}), solve_iterative(poisson({100}), ones(100), {Iteration::gmres})),
           ones(100), 1e-8));
  BOOST_TEST(throws<ConvergenceError>([&] { solve_iterative(a, b, {.max_iterations = 3}); },
                                      {"raise max_iterations"}));
  BOOST_TEST(throws<ConvergenceError>(
      [&] { solve_iterative(a, b, {.tolerance = 1e-17, .max_iterations = 9999}); }, {"rounding"}));
  const auto gmres_steps = [&](Index restart) {
    return IterativeSolver(a, {.method = Iteration::gmres, .restart = restart}).solve(b).iterations;
  };
  BOOST_TEST((gmres_steps(400) <= cold.iterations && gmres_steps(10) > 2 * cold.iterations));

  for (const Iteration method : kMethods) {
    const IterativeSolver hasty(a, {.method = method, .max_iterations = 15});
    const IterativeResult best = hasty.solve(b);
    BOOST_TEST((!best.converged && best.iterations == 15 && best.residual < 1));
    BOOST_TEST(near(norm(matmul(a, best.x) - b) / 20, scalar(best.residual), 1e-9));
    BOOST_TEST(throws<ConvergenceError>(
        [&] { grad([&](const Tensor& v) { return sum(hasty.solve(v).x); })(b); }, {"no gradient"}));
    const IterativeResult stuck =
        IterativeSolver(a, {.method = method, .tolerance = 1e-30, .max_iterations = 1500}).solve(b);
    BOOST_TEST((!stuck.converged && stuck.residual < 1e-13));
  }
  BOOST_TEST(solve_iterative(astype(a, DType::float32), ones(400, DType::float32)).dtype() ==
             DType::float32);
  BOOST_TEST(solve_iterative(sparse_eye(0), zeros(0)).shape() == Shape{0});
  BOOST_TEST(solver.solve(zeros({400, 0})).x.shape() == Shape({400, 0}));
}

BOOST_AUTO_TEST_CASE(multigrid_iterations_barely_depend_on_the_problem) {
  BOOST_TEST(multigrid_iterations(poisson({160, 160})) <=
             multigrid_iterations(poisson({20, 20})) + 3);
  const SparseTensor grid = poisson({60, 60});
  const Tensor squares = kron(pow(1e4, random_integers({6, 6}, 0, 2, 1)), ones({10, 10}));
  const SparseTensor links = grid - (4 * sparse_eye(3600));
  Rng rng(1);
  const SparseTensor edges = with_hub(rng, 3000);
  const SparseTensor hub = edges + transpose(edges);
  for (int k = 0; const SparseTensor& a :
                  {poisson({15, 15, 15}), poisson({5000}), diffusion(ones({60, 60}), 1e-3),
                   diffusion(squares, 1), congruent(grid, random_phases(3600)),
                   congruent(grid, exp(random_normal(3600, 2))),
                   links - sparse_diag(to_dense(sum(links, 1))), abs(grid) + (4 * sparse_eye(3600)),
                   sparse_diag(to_dense(sum(hub, 1)) + 1e-3) - hub, sparse_eye(999)}) {
    BOOST_TEST_INFO_SCOPE("matrix " << k++);
    BOOST_TEST(multigrid_iterations(a) <= 16);
  }
}

BOOST_AUTO_TEST_CASE(multigrid_does_not_fill_a_random_graph) {
  const auto cost = [](const SparseTensor& a) {
    return cost_of([&] { IterativeSolver(a, {Iteration::cg, Preconditioner::multigrid}); });
  };
  const SparseTensor half = random_sparse({20000, 20000}, 80000, 1);
  const SparseTensor links = abs(half) + transpose(abs(half));
  const SparseTensor graph = sparse_diag(to_dense(sum(links, 1)) + 0.01) - links;
  BOOST_TEST(costs_at_most(2, cost(poisson({30, 30, 30})), cost(graph)));
  BOOST_TEST(multigrid_iterations(graph) <= 20);
}

BOOST_AUTO_TEST_CASE(set_up_follows_the_entries) {
  const auto cost = [](const SparseTensor& a, Iteration method, Preconditioner kind) {
    return cost_of([&] { IterativeSolver(a, {method, kind}); });
  };
  const auto definite_arrow = [](Index n) {
    Rng rng(1);
    const SparseTensor half = arrow(rng, n);
    const SparseTensor both = half + transpose(half);
    return sparse_diag(to_dense(sum(both, 1)) + 1) - both;
  };
  for (const auto& [method, kind] : {std::pair(Iteration::bicgstab, Preconditioner::incomplete),
                                     {Iteration::cg, Preconditioner::incomplete},
                                     {Iteration::cg, Preconditioner::multigrid}}) {
    BOOST_TEST(costs_at_most(15, cost(definite_arrow(1000), method, kind),
                             cost(definite_arrow(10000), method, kind)));
    BOOST_TEST(costs_at_most(15, cost(poisson({10, 10, 10}), method, kind),
                             cost(poisson({20, 20, 25}), method, kind)));
  }
}

BOOST_AUTO_TEST_CASE(gradients_by_matrices_and_by_what_a_function_captures) {
  for (const DType dtype : kDoubles) {
    const SparseTensor noise = random_sparse({4, 4}, 7, 1, dtype);
    const Leaves at{noise.values(), random_normal(4, 2, DType::complex128)};
    for (const Iteration method : kMethods) {
      BOOST_TEST_INFO_SCOPE(dtype << ' ' << static_cast<int>(method));
      const auto matrix = [&](const Tensor& values) {
        const SparseTensor s = noise.with_values(values);
        return (is_for_hermitian(method) ? s + conj(transpose(s)) : s) + (5 * sparse_eye(4));
      };
      const IterativeOptions options{method, Preconditioner::incomplete, 1e-14};
      check_both_orders(
          [&](const Leaves& x) { return solve_iterative(matrix(x[0]), x[1], options); }, at);
      if (method != Iteration::cg && method != Iteration::gmres) continue;
      // The functions capture by reference what is gone when the backward pass runs.
      check_both_orders(
          [&](const Leaves& x) {
            const auto a = std::make_unique<Tensor>(to_dense(matrix(x[0])));
            const LinearOperator product({4, 4}, dtype,
                                         [&](const Tensor& v) { return matmul(*a, v); });
            const LinearOperator near({4, 4}, dtype,
                                      [&](const Tensor& v) { return v / real(diagonal(*a)); });
            return IterativeSolver(product, near, options).solve(x[1]).x;
          },
          at);
    }
  }
  // x = 1 / c, whose third derivative is -6 / c^4.
  const auto inverse = [](const Tensor& c) {
    return sum(solve_iterative(sparse_eye(1) * c, ones(1)));
  };
  BOOST_TEST(near(grad(grad(grad(inverse)))(2.0), scalar(-0.375), 1e-12));
  BOOST_TEST(near(jvp(inverse, scalar(2.0), scalar(1.0)).second, scalar(-0.25), 1e-12));
}

BOOST_AUTO_TEST_CASE(a_function_that_reads_numbers_needs_its_adjoint) {
  const Tensor a{{3.0, 1.0}, {0.0, 2.0}};
  const auto opaque = [](const Tensor& m) {
    return [m](const Tensor& v) { return matmul(m, Tensor(v.to_vector<double>())); };
  };
  const auto slope = [](const LinearOperator& op) {
    return grad([&](const Tensor& b) { return sum(solve_iterative(op, b)); })(ones(2));
  };
  BOOST_TEST(near(slope({{2, 2}, DType::float64, opaque(a), opaque(transpose(a))}),
                  solve(transpose(a), ones(2)), 1e-9));
  BOOST_TEST(throws<ValueError>([&] { slope({{2, 2}, DType::float64, opaque(a)}); }, {"adjoint"}));
  BOOST_TEST(throws<ValueError>(
      [&] {
        slope(
            {{2, 2}, DType::float64, [&](const Tensor& v) { return matmul(a, stop_gradient(v)); }});
      },
      {"adjoint"}));

  const Tensor near_inverse = inv(a + 0.1);
  const auto slope_with = [&](const LinearOperator& preconditioner) {
    const IterativeSolver solver(a, preconditioner);
    return grad([&](const Tensor& b) { return sum(solver.solve(b).x); })(ones(2));
  };
  BOOST_TEST(near(
      slope_with({{2, 2}, DType::float64, opaque(near_inverse), opaque(transpose(near_inverse))}),
      solve(transpose(a), ones(2)), 1e-9));
  BOOST_TEST(throws<ValueError>([&] { slope_with({{2, 2}, DType::float64, opaque(near_inverse)}); },
                                {"preconditioner", "adjoint"}));
}

BOOST_AUTO_TEST_CASE(a_tape_keeps_nothing_of_the_iterations) {
  const SparseTensor a = poisson({300});
  const auto shift = std::make_shared<int>();
  long most_held = 0;
  // Each recorded product would keep a copy of this rule.
  const auto doubled =
      custom_vjp([](const Tensor& x) { return 2 * x; },
                 [shift](const Tensor& g, const Tensor&, const Tensor&) { return 2 * g; });
  grad([&](const Tensor& c) {
    const LinearOperator op(a.shape(), a.dtype(),
                            [&](const Tensor& v) { return matmul(a, v) + doubled(c * v); });
    const IterativeResult result = IterativeSolver(op, {Iteration::cg}).solve(ones(300));
    BOOST_TEST(result.iterations > 100);
    most_held = shift.use_count();
    return sum(result.x);
  })(1e-6);
  BOOST_TEST(most_held < 12);
}

BOOST_AUTO_TEST_CASE(unknowns_in_no_equation_stay_zero) {
  const SparseTensor pair = to_sparse(pad(pad(Tensor{{1.0, -1.0}, {-1.0, 1.0}}, 0, 0, 3), 1, 0, 3));
  const Tensor x{-0.5, 0.5, 0.0, 0.0, 0.0};
  BOOST_TEST(allclose(solve_iterative(pair, matmul(pair, x), {Iteration::cg}), x));
  const auto total = [&](const Tensor& b) {
    return sum(solve_iterative(pair, b, {Iteration::cg}));
  };
  BOOST_TEST(
      throws<ConvergenceError>([&] { grad(total)(matmul(pair, x)); }, {"gradient", "singular"}));
  BOOST_TEST(throws<SingularError>([&] { solve_iterative(pair, ones(5)); }, {"only 4 entries"}));
  BOOST_TEST(throws<ValueError>(
      [&] { IterativeSolver(pair, {Iteration::cg, Preconditioner::multigrid}); }, {"row 2"}));
}

BOOST_AUTO_TEST_CASE(misuse_throws) {
  const SparseTensor a = poisson({3});
  const Tensor b = ones(3);
  const auto returning = [&](const Tensor& y) {
    return LinearOperator({3, 3}, DType::float64, [y](const Tensor&) { return y; });
  };
  BOOST_TEST(throws<ValueError>([&] { solve_iterative(triu(a), b, {Iteration::minres}); },
                                {"minres", "Hermitian"}));
  BOOST_TEST(throws<ValueError>(
      [&] { solve_iterative(triu(a), b, {.preconditioner = Preconditioner::multigrid}); },
      {"multigrid", "Hermitian"}));
  BOOST_TEST(throws<ValueError>(
      [&] { solve_iterative(-a, b, {Iteration::cg, Preconditioner::multigrid}); }, {"positive"}));
  BOOST_TEST(throws<ValueError>(
      [&] {
        solve_iterative(a - (1.5 * sparse_eye(3)), b, {Iteration::cg, Preconditioner::multigrid});
      },
      {"positive definite"}));
  BOOST_TEST(throws<ValueError>(
      [&] { solve_iterative(as_function(a), b, {.preconditioner = Preconditioner::incomplete}); },
      {"needs a matrix"}));
  BOOST_TEST(throws<ValueError>([&] { solve_iterative(a, b, {.restart = 0}); }, {"restart"}));
  BOOST_TEST(throws<ValueError>([&] { solve_iterative(returning(b * kNan), b); }, {"NaN"}));
  BOOST_TEST(throws<ValueError>([&] { IterativeSolver(a).solve(b, b * kInf); }, {"guess"}));
  BOOST_TEST(
      throws<ShapeError>([&] { IterativeSolver(a).solve(b, ones(2)); }, {"guess", "(3)", "(2)"}));
  BOOST_TEST(throws<ShapeError>([&] { solve_iterative(returning(ones(2)), b); },
                                {"LinearOperator", "(3)", "(2)"}));
  BOOST_TEST(throws<ShapeError>([&] { IterativeSolver(a, eye(2)); }, {"preconditioner", "(2, 2)"}));
  BOOST_TEST(throws<ShapeError>([&] { LinearOperator{b}; }, {"(3)"}));
  BOOST_TEST(
      throws<DTypeError>([&] { solve_iterative(returning(b * Complex(0, 1)), b); }, {"complex"}));
  BOOST_TEST(throws<SingularError>([] { solve_iterative(sparse_zeros({3, 3}), ones(3)); }));
  BOOST_TEST(same(as_function(a)(eye(3)), to_dense(a)));
}

BOOST_AUTO_TEST_CASE(a_function_that_is_not_linear_is_named) {
  const Tensor z = random_normal(50, 1, DType::complex128);
  const LinearOperator hessian({50, 50}, z.dtype(),
                               [&](const Tensor& v) { return 3 * v + z * conj(v); });
  BOOST_TEST(throws<ValueError>([&] { solve_iterative(hessian, z, {Iteration::cg}); },
                                {"imaginary parts"}));
  BOOST_TEST(throws<ValueError>([&] { eigsh(hessian, 1); }, {"imaginary parts"}));
  BOOST_TEST(throws<ConvergenceError>([&] { solve_iterative(hessian, z, {.max_iterations = 2}); },
                                      {"imaginary parts"}));
  const LinearOperator affine({50, 50}, DType::float64,
                              [&](const Tensor& v) { return v + imag(z); });
  BOOST_TEST(throws<ValueError>([&] { solve_iterative(affine, real(z), {Iteration::cg}); },
                                {"not linear"}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
