// The solvers, and the libraries under them, as guests.
#include <SuiteSparse_config.h>

#include <csignal>
#include <thread>

#include <sparsor/solve.hpp>

#include "support/call_table.hpp"
#include "support/patterns.hpp"

namespace sparsor::test {
namespace {

std::vector<Call> solves(Index side) {
  std::vector<Call> calls;
  for (const DType dtype : {DType::float64, DType::complex128}) {
    const SparseTensor a = astype(poisson({side, side, side}) / 3, dtype);
    const Tensor b = random_normal({a.shape()[0], 3}, 1, dtype) * Tensor{1.0, 1e-300, 1e-310};
    calls.insert(
        calls.end(),
        {{"cholesky", [=] { return solve(a, b, Method::cholesky); }},
         {"lu", [=] { return solve(a, b, Method::lu); }},
         {"qr", [=] { return solve(a, b, Method::qr); }},
         {"lstsq", [=] { return lstsq(a, b); }},
         {"cg", [=] { return solve_iterative(a, b, {Iteration::cg, Preconditioner::incomplete}); }},
         {"bicgstab", [=] { return solve_iterative(a, b); }}});
  }
  return calls;
}

std::atomic<int> signals_handled = 0;

void count_signal(int /*number*/, siginfo_t* /*info*/, void* /*context*/) { ++signals_handled; }

/// While it lives, SuiteSparse's allocations from `first` to before `last` fail.
class FailingAllocations {
 public:
  FailingAllocations(Index first, Index last) {
    failing = {first, last};
    asked = 0;
    allocate_with([](std::size_t bytes) {
      const Index number = asked++;
      // NOLINTNEXTLINE(cppcoreguidelines-no-malloc): SuiteSparse frees it
      return number >= failing.first && number < failing.second ? nullptr : std::malloc(bytes);
    });
  }
  FailingAllocations(const FailingAllocations&) = delete;
  FailingAllocations& operator=(const FailingAllocations&) = delete;
  ~FailingAllocations() { allocate_with(std::malloc); }

  static inline std::atomic<Index> asked = 0;

 private:
  static void allocate_with(void* (*allocator)(std::size_t)) {
#if SUITESPARSE_MAIN_VERSION >= 7
    SuiteSparse_config_malloc_func_set(allocator);
#else
    SuiteSparse_config.malloc_func = allocator;
#endif
  }

  static inline std::pair<Index, Index> failing;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(solve_host_suite)

// From a side of 30 on, CHOLMOD orders the grid by nested dissection, which calls METIS.
BOOST_AUTO_TEST_CASE(rand_and_signal_handlers_stay_the_hosts) {
  const SparseTensor a = poisson({30, 30, 30});
  struct sigaction own{};
  own.sa_sigaction = count_signal;
  own.sa_flags = SA_SIGINFO | SA_RESTART;
  std::map<int, struct sigaction> usual{{SIGTERM, {}}, {SIGABRT, {}}};
  for (auto& [number, action] : usual) sigaction(number, &own, &action);
  std::srand(1);
  const std::array drawn{std::rand(), std::rand()};
  std::srand(1);
  BOOST_TEST(std::rand() == drawn[0]);

  int sent = 0;
  {
    const std::jthread sender([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++sent) {
        std::raise(SIGTERM);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
    });
    BOOST_TEST(near(solve(a, matmul(a, ones({27000}))), ones({27000}), 1e-12));
  }
  BOOST_TEST(signals_handled == sent);
  BOOST_TEST(std::rand() == drawn[1]);
  for (const auto& [number, action] : usual) {
    struct sigaction after{};
    sigaction(number, &action, &after);
    BOOST_TEST((after.sa_sigaction == count_signal));
    BOOST_TEST((after.sa_flags & (SA_SIGINFO | SA_RESTART | SA_RESETHAND)) == own.sa_flags);
  }
}

// From a side of 9 on, the Cholesky factor is supernodal.
BOOST_AUTO_TEST_CASE(suitesparse_may_run_out_of_memory_anywhere) {
  for (const auto& [side, method] :
       {std::pair(3, Method::cholesky), {9, Method::cholesky}, {3, Method::lu}, {3, Method::qr}}) {
    const SparseTensor a = poisson({side, side, side});
    const Tensor x = random_normal({a.shape()[0], 3}, 1);
    const auto solve_failing = [&, how = method](Index first, Index last) {
      const FailingAllocations failing(first, last);
      return solve(a, matmul(a, x), how);
    };
    solve_failing(0, 0);
    const Index allocations = FailingAllocations::asked;
    BOOST_TEST(allocations > 10);
    for (Index k = 0; k < allocations; ++k) {
      BOOST_TEST(near(solve_failing(k, k + 1), x, 1e-12));  // by a second try
      BOOST_TEST(throws<LimitError>([&] { solve_failing(k, INT64_MAX); }, {"solve", "memory"}));
    }
  }
}

BOOST_AUTO_TEST_CASE(the_float_mode_changes_no_result) { check_in_every_float_mode(solves(5)); }

BOOST_AUTO_TEST_CASE(the_least_stack_is_enough) {
  std::vector<Call> calls = solves(12);
  calls.push_back(
      {"nested dissection", [a = poisson({30, 30, 30})] { return solve(a, ones({27000})); }});
  check_on_the_least_stack(calls);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
