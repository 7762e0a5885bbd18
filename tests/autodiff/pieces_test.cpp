// Gradients of pieces that are read through chains of views.
#include "support/patterns.hpp"

namespace sparsor::test {
namespace {

/// A few random views and takes, the same for the same seed.
Tensor piece_of(Tensor x, std::uint64_t seed) {
  Rng rng(seed);
  for (Index steps = 1 + below(rng, 4); steps > 0 && x.rank() > 0 && x.size() > 0; --steps) {
    const int axis = static_cast<int>(below(rng, x.rank()));
    const Index extent = x.shape()[axis];
    const auto position = [&] { return below(rng, extent); };
    std::vector<Index> repeated(x.shape().begin(), x.shape().end());
    repeated.insert(repeated.begin() + axis, 9);
    switch (below(rng, 8)) {
      case 0: x = select(x, axis, position()); break;
      case 1: x = slice(x, axis, {position(), {}, std::array{1, 2, -1, -3}[below(rng, 4)]}); break;
      case 2: x = transpose(x); break;
      case 3: x = reshape(x, {extent, -1}); break;
      case 4: x = broadcast_to(expand_dims(x, axis), repeated); break;
      case 5: x = x.rank() > 1 ? diagonal(x) : x; break;
      default: x = take(x, Tensor{extent - 1, position(), extent - 1}, axis);
    }
  }
  return x;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(pieces_suite)

BOOST_AUTO_TEST_CASE(pieces_add_up_to_the_whole_gradient_at_three_orders) {
  Rng rng(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Shape shape = std::array{Shape{40}, Shape{20, 18}, Shape{17, 3, 16}}[trial % 3];
    const Tensor x = scrambled(rng, small_numbers(rng, shape));
    const std::array seeds{rng(), rng(), rng()};
    const bool reads_all = trial % 4 == 0;
    Tensor reads = full({x.size()}, reads_all ? 1 : 0);
    for (const std::uint64_t seed : seeds) {
      const Tensor ids = reshape(piece_of(reshape(arange(x.size()), shape), seed), {-1});
      reads += segment_sum(ones(ids.shape()), ids, x.size());
    }
    using Function = std::function<Tensor(const Tensor&)>;
    Function f = [&](const Tensor& y) {
      Tensor total = zeros({});
      for (const std::uint64_t seed : seeds) total += sum(square(square(piece_of(y, seed))));
      return reads_all ? total + sum(square(square(y))) : total;
    };
    const Tensor times = reshape(reads, shape);
    BOOST_TEST_INFO_SCOPE("trial " << trial);
    for (const Tensor& want : {4 * x * x * x, 12 * x * x, 24 * x}) {
      BOOST_TEST(same(grad(f)(x), times * want));
      f = [inner = f](const Tensor& y) { return sum(grad(inner)(y)); };
    }
  }
}

BOOST_AUTO_TEST_CASE(adding_a_piece_leaves_shared_cotangents_alone) {
  for (const DType dtype : {DType::float16, DType::float32, DType::complex128}) {
    const Tensor x = zeros({8, 2}, dtype);
    const auto f = [](const Tensor& a, const Tensor& b) {
      const Tensor row = select(broadcast_to(a, {3, 8, 2}), 1, 5);
      return (a + b) + sum(row, 0);
    };
    const Tensor cotangent = ones({8, 2}, dtype);
    const auto [y, pullback] = vjp(f, x, x);
    for (int k = 0; k < 2; ++k) {
      const auto [da, db] = pullback(cotangent);
      BOOST_TEST(
          same(da, cotangent * where(equal(expand_dims(arange(8), 1), 5), full({}, 25, dtype), 1)));
      BOOST_TEST(same(db, ones({8, 2}, dtype)));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_view_that_becomes_an_argument_is_its_own_base) {
  const auto inner = grad([](const Tensor& view) { return sum(square(select(view, 0, 1))); });
  const auto outer = [&](const Tensor& v) {
    const Tensor gradient = inner(broadcast_to(v, {3, 2}));
    BOOST_TEST(same(stop_gradient(gradient), Tensor{{0.0, 0.0}, {2.0, 4.0}, {0.0, 0.0}}));
    return sum(square(gradient));
  };
  BOOST_TEST(same(grad(outer)(Tensor{1.0, 2.0}), Tensor{8.0, 16.0}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
