// What goes wrong on one rank throws the same error on all, after which they go on in step.
#include "ranks.hpp"

using namespace sparsor;
using namespace sparsor::test;

namespace {

bool is_last() { return own_rank() == rank_count() - 1; }

struct InStep {
  static void teardown() { BOOST_TEST(sum(mpi::shard(ones(5), MPI_COMM_WORLD)).item<int>() == 5); }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(errors_suite, InStep)

BOOST_AUTO_TEST_CASE(ranks_that_disagree, *several_ranks()) {
  const auto join = [](const auto& part) { return [part] { mpi::Sharded(part, MPI_COMM_WORLD); }; };
  BOOST_TEST(throws<ShapeError>(join(ones({2, is_last() ? 3 : 4})),
                                {"rows of shape (3)", "rows of shape (4)"}));
  BOOST_TEST(throws<ShapeError>(join(is_last() ? ones(3) : ones({3, 4})), {"rows of shape ()"}));
  BOOST_TEST(throws<ShapeError>(join(is_last() ? scalar(1) : ones(2)), {"no rows", "on rank"}));
  BOOST_TEST(
      throws<DTypeError>(join(ones(2, is_last() ? DType::int32 : DType::float64)), {"int32"}));
  BOOST_TEST(throws<ValueError>(join(sparse_eye(2) + (is_last() ? 1 : 0)), {"fill 1"}));
  BOOST_TEST(throws<ShapeError>([] { mpi::shard(ones(is_last() ? 3 : 4), MPI_COMM_WORLD); }));
  BOOST_TEST(throws<ValueError>(
      [] { mpi::shard(is_last() ? sparse_zeros({4, 4}) : sparse_eye(4), MPI_COMM_WORLD); },
      {"assemble"}));
  const auto x = mpi::shard(ones({8, 2}), MPI_COMM_WORLD);
  BOOST_TEST(
      throws<ValueError>([&] { is_last() ? sum(x) : norm(x); }, {"sum", "norm", "same calls"}));
  BOOST_TEST(throws<ShapeError>([&] { matmul(transpose(x), ones({8, is_last() ? 1 : 2})); }));
}

BOOST_AUTO_TEST_CASE(any_difference_in_one_extent_is_found, *several_ranks()) {
  for (const int axis : {1, 2}) {
    for (Index other = 0; other < 10; ++other) {
      if (other == 4) continue;
      BOOST_TEST_INFO_SCOPE("axis " << axis << ", extent " << other);
      const Index own = is_last() ? other : 4;
      const Shape shape{4, axis == 1 ? own : 4, axis == 2 ? own : 4};
      BOOST_TEST(throws<ShapeError>([&] { mpi::Sharded(ones(shape), MPI_COMM_WORLD); }));
      BOOST_TEST(throws<ShapeError>([&] { mpi::shard(sparse_zeros(shape), MPI_COMM_WORLD); }));
      BOOST_TEST(throws<ShapeError>(
          [&] { mpi::assemble(zeros({0, 3}, DType::int64), zeros(0), shape, MPI_COMM_WORLD); }));
    }
  }
}

BOOST_AUTO_TEST_CASE(an_argument_that_is_wrong_on_one_rank, *several_ranks()) {
  const auto a = mpi::shard(sparse_eye(8), MPI_COMM_WORLD);
  const auto x = mpi::shard(ones(8), MPI_COMM_WORLD);
  const Tensor whole = ones(is_last() ? 7 : 8);
  const int axis = is_last() ? 5 : 1;
  BOOST_TEST(throws<ShapeError>([&] { sum(x + whole); }, {"add", "(7)"}));
  BOOST_TEST(throws<ShapeError>([&] { matmul(a, whole); }, {"(7)", "on rank"}));
  BOOST_TEST(throws<ShapeError>([&] { einsum("ij,j->i", a, whole); }, {"on rank"}));
  BOOST_TEST(throws<ShapeError>([&] { dot(x, whole); }, {"(7)", "on rank"}));
  BOOST_TEST(throws<ShapeError>([&] { solve_iterative(a, whole); }, {"(7)", "on rank"}));
  BOOST_TEST(throws<Error>([&] { sum(sum(a, axis)); }, {"axis 5"}));
  BOOST_TEST(throws<Error>([&] { sum(argmax(a, axis)); }, {"axis 5"}));
  BOOST_TEST(throws<Error>([&] { sum(transpose(a, {0, axis})); }, {"axis 5"}));
  BOOST_TEST(throws<Error>([&] { sum(expand_dims(x, axis)); }, {"axis 5"}));
  const Tensor factor = ones(8, is_last() ? DType::complex128 : DType::float64);
  BOOST_TEST(throws<DTypeError>([&] { sum(floor(x * factor)); }, {"floor"}));
}

BOOST_AUTO_TEST_CASE(an_op_that_does_not_communicate_waits_for_no_one, *several_ranks()) {
  const auto x = mpi::shard(ones(8), MPI_COMM_WORLD);
  const auto add = [&] { return x + ones(is_last() ? 7 : 8); };
  if (is_last()) {
    const Traffic traffic = traffic_of([&] { BOOST_TEST(throws<ShapeError>(add, {"(7)"})); });
    BOOST_TEST(traffic.calls == 0);
  } else {
    BOOST_TEST(throws<ShapeError>([&] { sum(add()); }, {"(7)", "on rank"}));
  }
  BOOST_TEST(sum(x).item<int>() == 8);
  BOOST_TEST(throws<ShapeError>([&] { mpi::together(MPI_COMM_WORLD, add); }, {"(7)", "on rank"}));
  MPI_Barrier(MPI_COMM_WORLD);
}

BOOST_AUTO_TEST_CASE(arguments_that_differ_though_each_is_valid, *several_ranks()) {
  const auto a = mpi::shard(sparse_eye(8), MPI_COMM_WORLD);
  const auto x = mpi::shard(ones({8, 8}), MPI_COMM_WORLD);
  const Tensor whole = ones({8, is_last() ? 3 : 2});
  BOOST_TEST(throws<ShapeError>([&] { matmul(a, whole); }, {"matmul", "(8, 8) with (8, 3)"}));
  BOOST_TEST(throws<ShapeError>([&] { sum(expand_dims(sum(x, 1), 1) * whole); }, {"(8, 3)"}));
  BOOST_TEST(throws<DTypeError>(
      [&] { matmul(a, ones(8, is_last() ? DType::float32 : DType::float64)); }, {"float32"}));
  BOOST_TEST(throws<ValueError>([&] { einsum(is_last() ? "ij,jk->ik" : "ij,ik->ik", a, x); },
                                {"subscripts ij,jk->ik"}));
  BOOST_TEST(throws<ValueError>([&] { sum(x, is_last() ? Axes{0, 1} : Axes{0}); }, {"(0, 1)"}));
  BOOST_TEST(throws<ValueError>(
      [&] { solve_iterative(a, x, {is_last() ? Iteration::cg : Iteration::gmres}); },
      {"options {cg, diagonal, 1e-10", "options {gmres"}));
}

BOOST_AUTO_TEST_CASE(a_fill_is_refused_with_the_shape_of_the_whole) {
  const auto a = mpi::shard(exp(sparse_eye(8)), MPI_COMM_WORLD);
  const auto x = mpi::shard(ones(8), MPI_COMM_WORLD);
  BOOST_TEST(throws<ValueError>([&] { matmul(a, x); }, {"fill", "(8, 8)"}));
  BOOST_TEST(throws<ValueError>([&] { einsum("ij,i->j", a, x); }, {"fill", "(8, 8)"}));
  BOOST_TEST(throws<ValueError>([&] { solve_iterative(a, x); }, {"fill", "(8, 8)"}));
  BOOST_TEST(throws<ValueError>([&] { mpi::save("unwritten.mtx", a); }, {"fill", "(8, 8)"}));
  const auto all_stored = mpi::shard(to_sparse(ones({8, 8})) + 1, MPI_COMM_WORLD);
  BOOST_TEST(agrees(matmul(all_stored, x), 16 * ones(8)));
}

BOOST_AUTO_TEST_CASE(a_mistake_that_every_rank_sees_is_thrown_at_once) {
  const auto x = mpi::shard(ones(1, DType::complex128), MPI_COMM_WORLD);
  BOOST_TEST(throws<DTypeError>([&] { floor(x); }, {"floor"}));
  BOOST_TEST(
      throws<ShapeError>([&] { mpi::shard(ones(8), MPI_COMM_WORLD) + ones(9); }, {"(8)", "(9)"}));
  BOOST_TEST(throws<ShapeError>([&] { mpi::shard_like(ones(2), x); }, {"(2)", "(1)"}));
  BOOST_TEST(throws<ValueError>([&] { mpi::shard(ones(2), MPI_COMM_NULL); }));
}

BOOST_AUTO_TEST_CASE(a_bad_value_travels_to_the_next_call_that_communicates) {
  const auto quotients = abs(floor_div(6, mpi::shard(7 - arange(8), MPI_COMM_WORLD))) * 0.5;
  BOOST_TEST(quotients.dtype() == DType::float64);
  BOOST_TEST(throws<ValueError>([&] { sum(quotients); }, {"floor_div"}));
  BOOST_TEST(throws<ValueError>([&] { mpi::gather(quotients); }, {"floor_div"}));
  BOOST_TEST(throws<ValueError>([&] { grad([](const auto& y) { return norm(y); })(quotients); }));
  if (is_last()) BOOST_TEST(throws<ValueError>([&] { quotients.local(); }, {"floor_div"}));
  const Tensor places = Tensor{{Index{0}, Index{is_last() ? 9 : 0}}};
  BOOST_TEST(throws<IndexError>([&] { mpi::assemble(places, ones(1), {2, 2}, MPI_COMM_WORLD); }));
}

BOOST_AUTO_TEST_CASE(an_exhausted_rank) {
  const mpi::Sharded s(sparse_zeros({is_last() ? kHuge : 1, 2}), MPI_COMM_WORLD);
  BOOST_TEST(throws<LimitError>([&] { sum(exp(to_dense(s))); }));
  BOOST_TEST(throws<LimitError>([&] { matmul(s, ones(2)); }));
  const mpi::Sharded wide(broadcast_to(ones(1), {is_last() ? kHuge : 1}), MPI_COMM_WORLD);
  const auto fused = fuse([&] { return tanh(wide) + 1; })();
  BOOST_TEST(throws<LimitError>([&] { sum(fused); }));
  const auto a = mpi::shard(roll(sparse_eye(8), 1, 4), MPI_COMM_WORLD);
  const auto failing_back = custom_vjp([](const Tensor& y) { return y; },
                                       [](const Tensor& g, const auto&...) {
                                         if (is_last()) throw std::bad_alloc();
                                         return g;
                                       });
  const auto loss = [&](const mpi::Sharded<Tensor>& x) {
    return sum(mpi::Sharded(failing_back(matmul(a, x).local()), MPI_COMM_WORLD));
  };
  if (rank_count() > 1)
    BOOST_TEST(throws<LimitError>([&] { grad(loss)(mpi::shard(ones(8), MPI_COMM_WORLD)); }));
}

BOOST_AUTO_TEST_CASE(the_callers_own_failure, *several_ranks()) {
  const auto x = mpi::shard(ones(8), MPI_COMM_WORLD);
  const auto work = [&] {
    if (is_last()) throw std::runtime_error("no such mesh");
    sum(x);
  };
  BOOST_TEST(
      throws<Error>([&] { mpi::together(MPI_COMM_WORLD, work); }, {"no such mesh (on rank"}));
}

BOOST_AUTO_TEST_CASE(solves_that_cannot_be_done) {
  const auto solve = [](const SparseTensor& a, const Tensor& b, const IterativeOptions& options) {
    return [=] { solve_iterative(mpi::shard(a, MPI_COMM_WORLD), b, options); };
  };
  const SparseTensor lopsided = (2 * sparse_eye(8)) + roll(sparse_eye(8), 1, 2);
  const Tensor b = arange(8);
  BOOST_TEST(throws<ValueError>(solve(lopsided, b, {Iteration::cg}), {"Hermitian", "(8, 8)"}));
  BOOST_TEST(throws<ConvergenceError>(solve(lopsided, b, {.max_iterations = 1}),
                                      {"raise max_iterations"}));
  BOOST_TEST(throws<ValueError>(solve(sparse_diag(1 / (7.0 - b)), b, {}), {"(7, 7)"}));
  BOOST_TEST(throws<ValueError>(solve(lopsided, 1 / (7.0 - b), {}), {"right-hand side", "at (7)"}));
  BOOST_TEST(throws<ShapeError>(solve(lopsided, ones(7), {}), {"(8, 8)", "(7)"}));
}

BOOST_AUTO_TEST_SUITE_END()
