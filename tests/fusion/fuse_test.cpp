// What fusing saves, and what a fused function may do meanwhile.
#include <future>

#include "core/meter.hpp"
#include "dense/fusion/defer.hpp"
#include "dense/fusion/node.hpp"
#include "support/call_table.hpp"
#include "support/patterns.hpp"

namespace sparsor::test {
namespace {

struct Operands {
  Tensor x = random_normal({1201, 500}, 1);
  Tensor y = random_normal({1201, 500}, 2);

  /// What f allocates, in multiples of x. Blocks of scratch, at under a tenth of x, do not count.
  double arrays_of(const std::function<void()>& f) const {
    const Index bytes = 8 * x.size();
    const detail::Meter meter(bytes / 10);
    f();
    return static_cast<double>(meter.bytes()) / static_cast<double>(bytes);
  }

  /// The fused f gives the eager bits, and allocates no more than this.
  void check_writes(double arrays, const std::function<Tensor()>& f) const {
    Tensor got;
    BOOST_TEST(arrays_of([&] { got = fuse(f)(); }) <= arrays);
    BOOST_TEST(same_bits(got, f()));
  }
};

void check_as_eager(const std::function<Tensor()>& f) { BOOST_TEST(same_bits(fuse(f)(), f())); }

Tensor fresh_vector(std::uint64_t seed = 3) {
  return random_normal({detail::kLeastDeferred + 1}, seed);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(fuse_suite, Operands)

BOOST_AUTO_TEST_CASE(a_chain_writes_only_its_results) {
  check_writes(1, [&] { return exp(-square(x)) * y + where(x > y, x, 2) / clip(y, 1, 2); });
  check_writes(0.5,
               [&] { return astype(abs(make_complex(x, y)) + select(y, 0, 0), DType::float32); });
  check_writes(1, [&] {
    const auto rows = [&](Index first) { return slice(x, 0, {first, first + 1199}); };
    return rows(0) - 2 * rows(1) + rows(2);
  });
  check_writes(1, [&] { return 2 * transpose(x) + square(transpose(y)); });
  const auto both = [&] { return std::pair(x * y + 1, sin(x * y)); };
  std::pair<Tensor, Tensor> got;
  BOOST_TEST(arrays_of([&] { got = fuse(both)(); }) == 2);
  BOOST_TEST(same_bits(got.first, both().first));
  BOOST_TEST(same_bits(got.second, both().second));
}

BOOST_AUTO_TEST_CASE(an_update_takes_the_memory_of_what_it_replaces) {
  const auto step = [&](Tensor& place, Tensor& speed) {
    place = place + 0.1 * speed;
    speed = 0.9 * speed - y * select(y, 0, 0);
  };
  Tensor place = copy(x);
  Tensor speed = copy(y);
  Tensor eager_place = x;
  Tensor eager_speed = y;
  for (int turn = 0; turn < 2; ++turn) {
    BOOST_TEST(arrays_of([&] { fuse(step)(place, speed); }) == 0);
    step(eager_place, eager_speed);
  }
  BOOST_TEST(same_bits(place, eager_place));
  BOOST_TEST(same_bits(speed, eager_speed));
}

BOOST_AUTO_TEST_CASE(an_input_that_is_still_needed_is_not_overwritten) {
  using Chain = std::function<Tensor(const Tensor&)>;
  const std::vector<Chain> readers{[](const Tensor& v) { return v * 3; },
                                   [](const Tensor& v) { return slice(v, 0, {.step = -1}) * 3; },
                                   [](const Tensor& v) { return v + select(v, 0, 0); },
                                   [](const Tensor& v) { return v - sum(v * v, 1, KeepDims::yes); },
                                   [](const Tensor& v) { return cumsum(v, 1) * 3; },
                                   [](const Tensor& v) { return sum(v); },
                                   [](const Tensor& v) { return v; }};
  for (const Chain& read : readers) {
    for (const bool reads_first : {false, true}) {
      const auto both = [&] {
        const Tensor own = copy(x);
        const Tensor early = reads_first ? read(own) : Tensor();
        const Tensor sum = own + 1;
        return std::pair(sum, reads_first ? early : read(own));
      };
      const auto [sum, other] = fuse(both)();
      BOOST_TEST(same_bits(sum, x + 1));
      BOOST_TEST(same_bits(other, read(x)));
    }
  }
  const auto scaled = [&](const Tensor& v) { return sin(copy(y) * 2) * v; };
  BOOST_TEST(same_bits(vjp(fuse(scaled), x).second(x), sin(y * 2) * x));
}

BOOST_AUTO_TEST_CASE(a_reduction_closes_a_chain) {
  check_writes(0, [&] { return sum(square(x - y)); });
  check_writes(0, [&] { return max(abs(x - y), 1); });
  check_writes(0, [&] { return mean(x * y, 0); });
  check_writes(0, [&] { return sum(x * y) / sum(x * x); });
  check_writes(0, [&] { return full({}, sum(square(x - y)).item<double>()); });
  check_writes(1, [&] { return x * rsqrt(mean(square(x), 1, KeepDims::yes)); });
}

BOOST_AUTO_TEST_CASE(the_library_fuses_its_own_chains) {
  BOOST_TEST(arrays_of([&] { variance(x); }) == 0);
  BOOST_TEST(arrays_of([&] { variance(x, 0); }) == 0);
  BOOST_TEST(arrays_of([&] { logsumexp(x, 1); }) == 0);
  BOOST_TEST(arrays_of([&] { softmax(x, 1); }) == 1);
  const auto pullback = vjp([](const Tensor& v) { return asinh(v); }, x).second;
  BOOST_TEST(arrays_of([&] { pullback(y); }) == 1);
}

BOOST_AUTO_TEST_CASE(a_value_used_twice_is_computed_once) {
  const auto doubled = [&] {
    Tensor v = x;
    for (int k = 0; k < 30; ++k) v = v + v;
    return v;
  };
  check_writes(1, doubled);
  BOOST_TEST(cost_of(fuse(doubled)).steps < 32 * x.size());
}

BOOST_AUTO_TEST_CASE(a_loop_that_reads_a_number_at_each_step_does_no_step_again) {
  const auto iterate = [&] {
    Tensor u = x;
    for (int step = 0; step < 20; ++step) {
      u = tanh(u + y);
      u = u / norm(u);
    }
    return u;
  };
  check_as_eager(iterate);
  BOOST_TEST(cost_of(fuse(iterate)).steps < 5 * 20 * x.size());
}

BOOST_AUTO_TEST_CASE(sparse_operands_fuse_over_their_values_and_fills) {
  const SparseTensor s = to_sparse(x);
  const SparseTensor t = s.with_values(reshape(y, {-1}));
  const auto f = [](const SparseTensor& a, const SparseTensor& b) { return cos(a) * (b + 2) - a; };
  const SparseTensor got = fuse(f)(s, t);
  BOOST_TEST(shares_pattern(got, s));
  BOOST_TEST(same_bits(got, f(s, t)));
  check_writes(1, [&] { return f(s, t).values(); });
  check_writes(0, [&] { return sum(square(s - t)); });
}

BOOST_AUTO_TEST_CASE(a_fused_gradient_saves_no_intermediate) {
  const auto loss = [&](const Tensor& v) { return sum(log1p(exp(-y * v))); };
  check_writes(1, [&] { return grad(loss)(x); });
  BOOST_TEST(arrays_of([&] { grad(fuse(loss))(x); }) == 1);
  BOOST_TEST(near(grad(fuse(loss))(x), -y * sigmoid(-y * x), 1e-14));
  const auto [value, pullback] = vjp(fuse([](const Tensor& v) { return sin(exp(v)); }), x);
  BOOST_TEST(same_bits(value, sin(exp(x))));
  for (int k = 1; k < 5; ++k)
    BOOST_TEST(near(pullback(k * y), k * y * cos(exp(x)) * exp(x), 1e-14));
}

BOOST_AUTO_TEST_CASE(higher_derivatives) {
  const Tensor v = fresh_vector();
  const auto f = fuse([](const Tensor& u) { return sum(sin(2 * u)); });
  const auto second = grad(fuse([&](const Tensor& u) { return sum(grad(f)(u)); }));
  const auto third = fuse(grad([&](const Tensor& u) { return sum(second(u)); }));
  BOOST_TEST(near(second(v), -4 * sin(2 * v), 1e-14));
  BOOST_TEST(near(third(v), -8 * cos(2 * v), 1e-14));
  BOOST_TEST(near(jvp(grad(f), v, v).second, -4 * sin(2 * v) * v, 1e-14));
}

BOOST_AUTO_TEST_CASE(any_callable_and_any_result) {
  int calls = 0;
  Tensor kept;
  fuse([&calls, &kept](const Tensor& v, int power) { kept = pow(v, power) + ++calls; })(x, 2);
  BOOST_TEST(calls == 1);
  BOOST_TEST(detail::pending_node(kept) == nullptr);
  BOOST_TEST(same_bits(kept, pow(x, 2) + 1));
  Tensor& same_object = fuse([](Tensor& v) -> Tensor& { return v *= 2; })(kept);
  BOOST_TEST(&same_object == &kept);
  const auto counter = fuse([count = std::make_unique<int>()]() mutable { return ++*count; });
  counter();
  BOOST_TEST(counter() == 2);
  BOOST_TEST(fuse([&] { return printed(x + 1); })() == printed(x + 1));
}

BOOST_AUTO_TEST_CASE(a_result_is_a_tensor_like_any_other) {
  Tensor result = fuse([&] { return x + y; })();
  const Tensor twin = result;
  const double* address = twin.data<double>().data();
  result.mutable_data<double>()[0] = 7;
  BOOST_TEST(result.at<double>({0, 0}) == 7);
  BOOST_TEST(twin.data<double>().data() == address);
  BOOST_TEST(same_bits(twin, x + y));
  BOOST_TEST(arrays_of([&] { result = fuse([&] { return x + y; })() * 2; }) == 1);
}

BOOST_AUTO_TEST_CASE(an_op_sees_its_operands_as_they_were_at_the_call) {
  check_as_eager([] {
    Tensor v = fresh_vector();
    const Tensor before = v + 1;
    const std::span<double> numbers = v.mutable_data<double>();
    numbers[0] = 5;
    const Tensor between = v + 1;
    numbers[1] = 6;
    v += 1;
    return before * between * v;
  });
  for (const std::launch thread : {std::launch::deferred, std::launch::async}) {
    check_as_eager([=] {
      std::vector<double> numbers = fresh_vector().to_vector<double>();
      const auto borrow = [&] { return Tensor::borrow(numbers.data(), {std::ssize(numbers)}); };
      Tensor result = exp(std::async(thread, borrow).get()) + 1;
      std::ranges::fill(numbers, 0);
      return result;
    });
  }
}

BOOST_AUTO_TEST_CASE(a_pullback_does_not_read_borrowed_memory_again) {
  std::vector<double> numbers = fresh_vector().to_vector<double>();
  const Tensor borrowed = Tensor::borrow(numbers.data(), {std::ssize(numbers)});
  const Tensor want = exp(borrowed);
  const auto f = fuse([&](const Tensor& v) { return sum(v * exp(borrowed)); });
  const auto pullback = vjp(f, fresh_vector()).second;
  std::ranges::fill(numbers, 0);
  BOOST_TEST(same_bits(pullback(ones({})), want));
}

BOOST_AUTO_TEST_CASE(errors_come_at_the_call_and_lose_nothing) {
  Tensor kept;
  const auto failing = [&](const std::function<void()>& fault) {
    return fuse([&, fault] {
      kept = x + 1;
      fault();
      kept = Tensor();
    });
  };
  const Tensor whole = astype(x, DType::int64);
  BOOST_TEST(throws<ShapeError>(failing([&] { kept + transpose(y); })));
  BOOST_TEST(throws<ValueError>(failing([&] { pow(whole, whole - 1); })));
  BOOST_CHECK_THROW(failing([] { throw std::out_of_range("own"); })(), std::out_of_range);
  BOOST_TEST(detail::pending_node(kept) == nullptr);
  BOOST_TEST(same_bits(kept, x + 1));
  BOOST_TEST(!detail::is_deferred(x + 1));
}

BOOST_AUTO_TEST_CASE(a_result_that_no_machine_holds_is_a_limit_error) {
  const Tensor wide = broadcast_to(ones({}), {kHuge});
  BOOST_TEST(throws<LimitError>([&] { fuse([&] { return wide + 1 + wide; })(); }));
  check_as_eager([&] { return x + 1 + y; });
}

BOOST_AUTO_TEST_CASE(threads_inside_read_what_is_pending) {
  check_as_eager([&] {
    const Tensor shared = exp(x) - y;
    std::vector<std::future<Tensor>> parts;
    for (int k = 0; k < 4; ++k) {
      const auto part = [k, own = shared * k, &shared] { return sum(own + shared) + k; };
      parts.push_back(k < 2 ? std::async(part) : std::async(fuse(part)));
    }
    Tensor total = sum(shared);
    for (std::future<Tensor>& part : parts) total += part.get();
    return total;
  });
}

BOOST_AUTO_TEST_CASE(every_kind_of_call_gives_its_bits) {
  for (const Call& call : calls_on(detail::kLeastDeferred + 1000)) {
    BOOST_TEST_INFO(call.name);
    check_as_eager(call.run);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
