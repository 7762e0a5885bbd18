// Shared tensors, caches and tapes under many threads, the caller's own TBB loops included.
#include <latch>
#include <mutex>
#include <thread>

#include <oneapi/tbb/parallel_for.h>

#include "core/parallel/appender.hpp"
#include "core/sanitizers.hpp"
#include "support/call_table.hpp"

namespace sparsor::test {
namespace {

constexpr int kThreads = 6;

/// Runs `f` on several threads that start together.
std::vector<Tensor> at_once(const std::function<Tensor()>& f) {
  std::vector<Tensor> results(kThreads);
  std::latch start(kThreads);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (Tensor& result : results) {
    threads.emplace_back([&] {
      start.arrive_and_wait();
      result = f();
    });
  }
  threads.clear();
  return results;
}

/// Builds each kind of cached index, takes pooled buffers, and runs a tape.
Tensor workload(const SparseTensor& a, const Tensor& x) {
  const auto loss = [](const SparseTensor& s, const Tensor& v) {
    return norm(matmul(tanh(s), v)) + sum(square(sum(s, 0)));
  };
  const auto [da, dx] = grad(loss)(a, x);
  Tensor own = x;
  own += dx;
  release_cached_memory();
  return concatenate({da.values(), own}, 0);
}

SparseTensor fresh_matrix() { return random_sparse({3000, 3000}, 40000, 1); }

}  // namespace

BOOST_AUTO_TEST_SUITE(concurrency_suite)

BOOST_AUTO_TEST_CASE(threads_share_tensors_and_fill_their_caches_together) {
  const Tensor x = random_normal({3000}, 2);
  const Tensor want = workload(fresh_matrix(), x);
  const SparseTensor a = fresh_matrix();
  for (const Tensor& got : at_once([&] { return workload(a, x); })) {
    BOOST_TEST(same_bits(got, want));
  }
}

BOOST_AUTO_TEST_CASE(threads_share_a_pullback) {
  const auto pullback = vjp([](const Tensor& x) { return x * x; }, Tensor{1.0, 2.0}).second;
  for (const Tensor& got : at_once([&] { return pullback(ones({2})); })) {
    BOOST_TEST(same(got, {2.0, 4.0}));
  }
}

BOOST_AUTO_TEST_CASE(threads_record_on_one_tape) {
  const auto f = [](const Tensor& x) {
    return sum(stack(at_once([&] {
                       Tensor total = x;
                       for (int step = 0; step < 200; ++step) {
                         total += grad([&](const Tensor& y) { return x * y; })(x);
                       }
                       return total;
                     }),
                     0));
  };
  BOOST_TEST(grad(f)(ones({})).item<double>() == kThreads * 201);
}

BOOST_AUTO_TEST_CASE(appended_outputs_follow_one_another) {
  detail::Appender::Tasks tasks(1000);
  std::vector<Index> places(1000);
  at_once([&] {
    detail::Appender appender(tasks);
    while (const auto task = appender.take_task()) places[*task] = appender.place(*task);
    return Tensor();
  });
  for (Index task = 0; task < 1000; ++task) BOOST_TEST(places[task] == task * (task - 1) / 2);
}

BOOST_AUTO_TEST_CASE(a_failed_task_keeps_none_waiting) {
  const auto work = [](detail::Appender& appender) {
    while (const auto task = appender.take_task()) {
      if (*task == 100) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        throw LimitError("no room");
      }
      appender.place(1);
    }
  };
  with_threads(4, [&] {
    BOOST_TEST(
        throws<LimitError>([&] { detail::parallel_append(1000, kHuge, work); }, {"no room"}));
  });
}

BOOST_AUTO_TEST_CASE(every_call_gives_the_same_bits_on_any_threads) {
  for (const Call& call : calls_on(150000)) {
    Tensor alone;
    with_threads(1, [&] { alone = call.run(); });
    with_threads(3, [&] { BOOST_TEST(same_bits(call.run(), alone), call.name); });
  }
}

BOOST_AUTO_TEST_CASE(calls_from_the_callers_own_loop) {
  if (detail::kThreadSanitizer) return;  // it cannot see how a prebuilt TBB synchronises
  const Tensor x = random_normal({3000}, 2);
  const Tensor want = workload(fresh_matrix(), x);
  const SparseTensor a = fresh_matrix();
  std::vector<Tensor> results(16);
  std::once_flag once;
  with_threads(4, [&] {
    tbb::parallel_for(0, 16, [&](int k) {
      std::call_once(once, [] { sum(exp(zeros({2000000}))); });  // hangs if a waiting thread steals
      results[k] = workload(a, x);
    });
  });
  for (const Tensor& got : results) BOOST_TEST(same_bits(got, want));
}

BOOST_AUTO_TEST_CASE(a_cancelled_caller_still_gets_whole_results) {
  Tensor total;
  tbb::task_group_context context;
  tbb::parallel_for(
      0, 1,
      [&](int) {
        context.cancel_group_execution();
        total = sum(arange(1000000));
      },
      context);
  BOOST_TEST(total.item<Index>() == Index{999999} * 500000);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
