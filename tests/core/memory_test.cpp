// Running out of memory, and holding it steady.
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include <sparsor/eigen.hpp>

#include "dense/fusion/defer.hpp"
#include "support/support.hpp"

namespace sparsor::test {
namespace {

constexpr Index kMiB = 1 << 20;

Index mapped_bytes() {
  Index pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  if (pages * getpagesize() > kHuge) skip_suite("a sanitizer manages the memory");
  return pages * getpagesize();
}

/// While it lives, the process can map only this much more.
class Cap {
 public:
  explicit Cap(Index room) {
    sum(ones({kMiB}));  // starts the threads, which need room of their own
    release_cached_memory();
    getrlimit(RLIMIT_AS, &usual_);
    const rlimit capped{static_cast<rlim_t>(mapped_bytes() + room), usual_.rlim_max};
    setrlimit(RLIMIT_AS, &capped);
  }
  Cap(const Cap&) = delete;
  Cap& operator=(const Cap&) = delete;
  ~Cap() { setrlimit(RLIMIT_AS, &usual_); }

 private:
  rlimit usual_{};
};

Tensor of_mebibytes(Index size) { return ones({size * kMiB / 8}); }

}  // namespace

BOOST_AUTO_TEST_SUITE(memory_suite)

BOOST_AUTO_TEST_CASE(a_failed_allocation_throws_and_the_library_goes_on) {
  const Cap cap(400 * kMiB);
  Tensor kept = of_mebibytes(256);
  BOOST_TEST(throws<LimitError>([&] { kept + 1; }, {"out of memory"}));
  BOOST_TEST(throws<LimitError>([&] { kept.to_vector<double>(); }));
  BOOST_TEST(throws<LimitError>([&] { argsort(kept); }));
  BOOST_TEST(throws<LimitError>([&] { to_sparse(kept); }));
  BOOST_TEST(throws<LimitError>([&] { grad([](const Tensor& x) { return sum(exp(x)); })(kept); }));
  kept += 1;
  BOOST_TEST(sum(kept).item<Index>() == 2 * kept.size());
}

BOOST_AUTO_TEST_CASE(an_op_may_run_out_at_any_of_its_allocations) {
  const SparseTensor a = random_sparse({100000, 100000}, 300000, 1);
  const SparseTensor b = random_sparse(a.shape(), 300000, 2);
  const Tensor x = random_normal({100000}, 3);
  const Scratch scratch;
  save(scratch.path("a.mtx"), a);
  const auto loss = [&](const SparseTensor& s) { return norm(matmul(x, tanh(s) + b)); };
  const std::vector<std::function<void()>> calls{
      [&] { SparseTensor(slice(a.indices(), 0, {.step = -1}), a.values(), a.shape()); },
      [&] { matmul(a, b); },
      [&] { max(a + b, 0); },
      [&] { grad(loss)(a); },
      [&] { fuse([&] { return softmax(x * x, 0) + cumsum(x, 0); })(); },
      [&] { load_sparse(scratch.path("a.mtx")); }};
  for (const auto& call : calls) {
    int refusals = 0;
    for (Index room = kMiB / 4;; room += room / 4) {
      const Cap cap(room);
      try {
        call();
        break;
      } catch (const LimitError&) {
        ++refusals;
      }
    }
    BOOST_TEST(refusals > 0);
  }
}

BOOST_AUTO_TEST_CASE(cached_memory_makes_way) {
  const Cap cap(400 * kMiB);
  for (const Index size : {200, 240, 280}) {
    BOOST_TEST(sum(of_mebibytes(size)).item<Index>() == size * kMiB / 8);
  }
}

BOOST_AUTO_TEST_CASE(cached_memory_makes_way_outside_the_pool) {
  const Tensor kept = of_mebibytes(128);
  const std::vector<std::function<Index()>> calls{
      [&] { return std::ssize(kept.to_vector<double>()); },
      [&] { return to_eigen<Eigen::VectorXd>(kept).size(); }};
  for (const auto& call : calls) {
    const Cap cap(200 * kMiB);
    of_mebibytes(160);
    BOOST_TEST(call() == kept.size());
  }
}

BOOST_AUTO_TEST_CASE(a_pipeline_keeps_no_blocks_of_its_earlier_sizes_but_a_loop_does) {
  const auto stages = [] {
    for (const Index size : {24, 40, 32, 16})
      BOOST_TEST(sum(of_mebibytes(size)).item<Index>() == size * kMiB / 8);
  };
  sum(of_mebibytes(8));  // starts the threads
  release_cached_memory();
  const Index before = mapped_bytes();
  stages();
  BOOST_TEST(mapped_bytes() - before < 48 * kMiB);
  stages();
  BOOST_TEST(mapped_bytes() - before < 80 * kMiB);
  for (int round = 0; round < 2; ++round) stages();
  BOOST_TEST(mapped_bytes() - before >= (24 + 40 + 32 + 16) * kMiB);
}

BOOST_AUTO_TEST_CASE(a_long_loop_of_transposes_holds_steady) {
  const SparseTensor a = random_sparse({4, 4}, 7, 1);
  for (const bool keeps_the_first : {true, false}) {
    SparseTensor b = keeps_the_first ? a : random_sparse({4, 4}, 7, 1);
    const Index before = mapped_bytes();
    for (int step = 0; step < 300000; ++step) b = transpose(b);
    BOOST_TEST(mapped_bytes() - before < kMiB);
    BOOST_TEST(same_bits(b, a));
  }
}

BOOST_AUTO_TEST_CASE(a_long_fused_loop_holds_steady) {
  const auto count_up = fuse([](Tensor x, int steps, const std::function<Tensor()>& one) {
    for (int step = 0; step < steps; ++step) x = x + one();
    return min(x).item<Index>();
  });
  const Cap cap(48 * kMiB);
  const Tensor few = zeros({detail::kLeastDeferred}, DType::int32);
  BOOST_TEST(count_up(few, 100000, [] { return ones({}, DType::int32); }) == 100000);
  BOOST_TEST(count_up(sum(few), 100000, [] { return ones({}); }) == 100000);
  BOOST_TEST(count_up(zeros({}), 200, [] { return of_mebibytes(4); }) == 200);
}

BOOST_AUTO_TEST_CASE(checkpoints_bound_the_memory_of_a_long_gradient) {
  const auto loss = [](const Tensor& start, const Tensor& rate) {
    const auto advance = checkpoint([&](Tensor u) {
      for (int step = 0; step < 20; ++step) u = u + rate * (roll(u, 0, 1) - u);
      return u;
    });
    Tensor u = start;
    for (int block = 0; block < 20; ++block) u = advance(u);
    return sum(u);
  };
  const Tensor start = random_uniform(kMiB / 16, 1);
  const Cap cap(50 * kMiB);  // all 400 steps would take 200
  BOOST_TEST(allclose(std::get<0>(grad(loss)(start, 0.5)), ones_like(start)));
}

BOOST_AUTO_TEST_CASE(checkpoints_bound_the_memory_of_other_derivatives) {
  const Tensor start = random_uniform(kMiB / 32, 1);
  const auto first = [&](Index count) {
    return [&start, count](const Tensor& rates) {
      const auto advance = checkpoint([&](Tensor u) {
        for (int step = 0; step < 20; ++step) u = u * sum(rates);
        return u;
      });
      Tensor u = start;
      for (int block = 0; block < 40; ++block) u = advance(u);
      return slice(u, {{0, count}});
    };
  };
  const Tensor rates{0.5, 0.25, 0.25};
  const Cap cap(100 * kMiB);  // all 800 steps would take 200
  BOOST_TEST(allclose(jvp(first(9), rates, ones(3)).second, 2400 * slice(start, {{0, 9}})));
  const auto gradient = grad([&](const Tensor& x) { return sum(first(1)(x)); });
  BOOST_TEST(allclose(jacobian(gradient, rates), 800 * 799 * select(start, 0, 0) * ones({3, 3})));
  for (const Index count : {3, 9}) {
    BOOST_TEST(allclose(jacobian(first(count), rates),
                        800 * expand_dims(slice(start, {{0, count}}), 1) * ones(3)));
  }
}

BOOST_AUTO_TEST_CASE(a_long_loop_of_varied_sizes_holds_steady) {
  Rng rng(1);
  const auto churn = [&] {
    for (int step = 0; step < 1000; ++step) {
      const Index n = 1 + below(rng, Index{1} << below(rng, 17));
      const SparseTensor a = sparse_diag(ones({n}));
      grad([&](const Tensor& x) { return sum(matmul(transpose(a), x * x)); })(ones({n}));
    }
  };
  churn();
  const Index settled = mapped_bytes();
  for (int round = 0; round < 4; ++round) churn();
  BOOST_TEST(mapped_bytes() - settled < 16 * kMiB);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
