// A checkpoint changes what a gradient saves, and nothing else.
#include <future>

#include "autodiff/forward.hpp"
#include "support/support.hpp"

namespace sparsor::test {

using detail::Leaves;

BOOST_AUTO_TEST_SUITE(checkpoint_suite)

BOOST_AUTO_TEST_CASE(captured_tensors_get_their_gradients_though_they_are_gone) {
  int calls = 0;
  const auto loss = [&](bool saves_all) {
    return [&calls, saves_all](const Tensor& start, const Tensor& x) {
      Tensor rate = exp(x);
      Tensor total = zeros({});
      int k = 0;
      const auto step = [&](const Tensor& u) {
        ++calls;
        total += sum(u * rate);
        return sin(u * rate) + k;
      };
      Tensor u = start;
      for (; k < 3; ++k, rate = rate / 2) u = saves_all ? step(u) : checkpoint(step)(u);
      return total + sum(u);
    };
  };
  const Tensor u = random_normal(5, 1);
  const Tensor x = random_normal(5, 2);
  const auto [du, dx] = grad(loss(false))(u, x);
  BOOST_TEST(calls == 3);
  BOOST_TEST(same_bits(du, std::get<0>(grad(loss(true))(u, x))));
  BOOST_TEST(same_bits(dx, std::get<1>(grad(loss(true))(u, x))));
  const auto pullback = vjp(loss(false), u, x).second;
  auto other = std::async([&] { return pullback(ones({})); });
  BOOST_TEST(same_bits(std::get<1>(pullback(ones({}))), dx));
  BOOST_TEST(same_bits(std::get<1>(other.get()), dx));
}

BOOST_AUTO_TEST_CASE(edits_in_place_are_not_made_twice) {
  const auto f = [](const Tensor& x) {
    Tensor y = 2 * x;
    checkpoint([&] { y = square(scatter_add(std::move(y), {1}, 0, 10)); })();
    return sum(y);
  };
  BOOST_TEST(same(grad(f)(ones(9)), put(full(9, 8), {1}, 0, 48)));
}

BOOST_AUTO_TEST_CASE(it_nests_with_itself_with_grad_and_with_fuse) {
  const Tensor x = random_normal(40000, 1);
  const auto cube = checkpoint([](const Tensor& v) { return v * checkpoint(square<Tensor>)(v); });
  const auto total = [&](const Tensor& v) { return sum(cube(v)); };
  const auto slope = checkpoint([&](const Tensor& v) { return sum(grad(total)(v)); });
  BOOST_TEST(near(grad(slope)(x), 6 * x, 1e-15));
  BOOST_TEST(near(grad(fuse(slope))(x), 6 * x, 1e-15));
  BOOST_TEST(near(jvp(cube, x, x).second, 3 * cube(x), 1e-15));
  BOOST_TEST(checkpoint([](const Tensor& v) { return v.item<double>(); })(ones({})) == 1);
}

BOOST_AUTO_TEST_CASE(a_long_forward_derivative_goes_in_stages_to_the_same_answer) {
  constexpr Index kLength = 1 << 16;
  const auto run = [](bool saves_all) {
    return [saves_all](const Tensor& rates, const Tensor& start) {
      Tensor u = start;
      Tensor early;
      Leaves probes;
      for (Index block = 0; block < 12; ++block) {
        const auto advance = [&](Tensor v) {
          for (int step = 0; step < 8; ++step) v = sin(v) + select(rates, 0, block) * roll(v, 0, 1);
          return v;
        };
        u = saves_all ? advance(u) : checkpoint(advance)(u);
        if (block == 0) early = u;
        probes.push_back(sum(u));
        log(u - u);  // unused, so its infinite slope must not matter
      }
      return Leaves{u * early, early, stack(probes, 0), start, early, arange(2)};
    };
  };
  const std::tuple at{random_uniform(12, 1) / 4, random_normal(kLength, 2)};
  const std::tuple along{random_normal(12, 3), random_normal(kLength, 4)};
  const detail::Tape tape("test", [&](const Leaves& x) { return run(false)(x[0], x[1]); },
                          {std::get<0>(at), std::get<1>(at)});
  BOOST_TEST_REQUIRE(detail::Forward("test", tape).has_stages());
  const Leaves got = jvp(run(false), at, along).second;
  const Leaves want = jvp(run(true), at, along).second;
  for (std::size_t k = 0; k < want.size(); ++k) BOOST_TEST(near(got[k], want[k], 1e-13));
  const auto curvature = [&](bool saves_all) {
    return grad([&](const Tensor& rates) {
      return sum(jvp(run(saves_all), std::tuple{rates, std::get<1>(at)}, along).second[2]);
    })(std::get<0>(at));
  };
  BOOST_TEST(near(curvature(false), curvature(true), 1e-12));
}

BOOST_AUTO_TEST_CASE(an_exception_ends_it) {
  const auto f = [](const Tensor& x) {
    Tensor y = x;
    BOOST_TEST(throws<ShapeError>(checkpoint([&] { (y = exp(y)) + ones(3); })));
    BOOST_TEST(detail::CheckpointScope::outermost_from(0) == 0);
    return sum(y);
  };
  BOOST_TEST(same(grad(f)(ones(2)), exp(ones(2))));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
