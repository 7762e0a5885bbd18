// Linear algebra as a guest: on other threads, stacks and floating-point modes, and inside `fuse`.
#include <thread>

#include "support/call_table.hpp"
#include "support/patterns.hpp"

namespace sparsor::test {
namespace {

std::vector<Call> dense_calls(Index n) {
  std::vector<Call> calls;
  for (const DType dtype : {DType::float64, DType::complex128}) {
    const Tensor x = random_normal({n, n}, 1, dtype) / n;
    const Tensor a = x + conj(transpose(x)) + (3 * eye(n));
    const auto by_eigh = [=] {
      const auto [values, vectors] = eigh(a);
      return matmul(vectors * values, conj(transpose(vectors)));
    };
    calls.insert(calls.end(),
                 {{"cholesky", [=] { return cholesky(a); }},
                  {"qr", [=] { return qr(a).q; }},
                  {"svd", [=] { return svd(a).s; }},
                  {"eigh", by_eigh},
                  {"inv", [=] { return inv(a); }},
                  {"slogdet", [=] { return slogdet(a).log_abs; }},
                  {"expm", [=] { return expm(x); }},
                  {"lstsq", [=] { return lstsq(a, x); }},
                  {"solve_triangular", [=] { return solve_triangular(a, x, Triangle::upper); }}});
  }
  return calls;
}

/// Each converges in a few iterations.
std::vector<Call> krylov_calls(Index side) {
  const Index n = side * side;
  const SparseTensor a = poisson({side, side}) + (20 * sparse_eye(n));
  const SparseTensor spiked = (a / 99) + sparse_diag(pow(0.5, arange(n) * 1.0) * 99);
  const Tensor b = random_normal(n, 1);
  std::vector<Call> calls{
      {"eigsh", [=] { return eigsh(spiked, 2).vectors; }},
      {"svds", [=] { return svds(spiked, 2).u; }},
      {"expm_multiply", [=] { return expm_multiply(a, b, Complex(0, 0.1)); }},
      {"gradient", [=] {
         return grad([&](const SparseTensor& m) { return norm(solve_iterative(m, b)); })(a)
             .values();
       }}};
  for (const Iteration method :
       {Iteration::cg, Iteration::bicgstab, Iteration::gmres, Iteration::minres})
    calls.push_back({"solve", [=] {
                       return solve_iterative(
                           a, b,
                           {method, static_cast<Preconditioner>(3 - static_cast<int>(method))});
                     }});
  return calls;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(linalg_host_suite)

BOOST_AUTO_TEST_CASE(the_float_mode_changes_no_result) {
  for (const Index n : {3, 40}) check_in_every_float_mode(dense_calls(n));
  check_in_every_float_mode(krylov_calls(16));
}

BOOST_AUTO_TEST_CASE(the_least_stack_is_enough) {
  check_on_the_least_stack(dense_calls(200));
  check_on_the_least_stack(krylov_calls(16));
}

BOOST_AUTO_TEST_CASE(the_same_bits_on_any_threads_and_fused) {
  for (const Call& call : krylov_calls(185)) {
    BOOST_TEST_INFO_SCOPE(call.name);
    Tensor want;
    with_threads(1, [&] { want = call.run(); });
    BOOST_TEST(splits_between_threads(3, [&] { BOOST_TEST(same_bits(fuse(call.run)(), want)); }));
  }
}

BOOST_AUTO_TEST_CASE(threads_share_a_solver) {
  for (const Preconditioner kind : {Preconditioner::incomplete, Preconditioner::multigrid}) {
    const IterativeSolver solver(poisson({20, 20}), {Iteration::cg, kind});
    std::vector<Tensor> answers(4);
    {
      std::vector<std::jthread> threads;
      threads.reserve(answers.size());
      for (Tensor& answer : answers)
        threads.emplace_back([&] { answer = solver.solve(ones(400)).x; });
    }
    for (const Tensor& answer : answers) BOOST_TEST(same_bits(answer, solver.solve(ones(400)).x));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
