// Scans, segment reductions and searches against serial references.
#include <algorithm>
#include <numeric>

#include "support/support.hpp"

namespace sparsor::test {
namespace {

using Line = std::vector<Exact>;

/// Applies `f` to each line along an axis.
Tensor by_lines(const Tensor& x, int axis, DType dtype, const std::function<Line(const Line&)>& f) {
  std::vector<int> swap(x.rank());
  std::iota(swap.begin(), swap.end(), 0);
  std::swap(swap[axis], swap.back());
  const Tensor lines = transpose(x, swap);
  const Line values = exact_values(lines);
  Line results;
  for (auto first = values.begin(); first != values.end(); first += x.shape()[axis]) {
    std::ranges::copy(f(Line(first, first + x.shape()[axis])), std::back_inserter(results));
  }
  return transpose(tensor_of(results, lines.shape(), dtype), swap);
}

Line running(Line line, bool multiplies, ScanOptions options) {
  if (options.reverse) std::ranges::reverse(line);
  Exact total = multiplies ? 1 : 0;
  for (Exact& item : line) {
    const Exact before = std::exchange(total, multiplies ? total * item : total + item);
    item = options.exclusive ? before : total;
  }
  if (options.reverse) std::ranges::reverse(line);
  return line;
}

Line sorting_order(const Line& line) {
  std::vector<Index> order(line.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index i) { return std::pair(line[i].real(), i); });
  return {order.begin(), order.end()};
}

Shape small_or_large(Rng& rng, int trial) {
  const std::vector<Shape> large{{70001}, {9001, 5}, {5, 9001}, {3, 50, 301}};
  return trial < 12 ? large[trial % 4] : random_shape(rng, 1, 4);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(scans_suite)

BOOST_AUTO_TEST_CASE(scans_in_every_direction) {
  Rng rng(1);
  for (int trial = 0; trial < 150; ++trial) {
    const Tensor x = random_values(rng, small_or_large(rng, trial), random_dtype(rng));
    const auto axis = static_cast<int>(below(rng, x.rank()));
    const ScanOptions options{below(rng, 2) == 0, below(rng, 2) == 0};
    const bool multiplies = trial >= 12 && trial % 2 == 0;
    const Tensor got = (multiplies ? cumprod : cumsum)(scrambled(rng, x), axis, options);
    const auto reference = [&](const Line& line) { return running(line, multiplies, options); };
    const Tensor want =
        by_lines(x, axis, is_whole(x.dtype()) ? DType::int64 : x.dtype(), reference);
    BOOST_TEST(near(got, want, 32 * epsilon_of(got.dtype()), multiplies ? 0 : largest(want)));
  }
  BOOST_TEST(cumsum(there(ones({1 << 25}, DType::float32)), 0).at<Index>({-1}) == 1 << 25);
  BOOST_TEST(same(cumprod(Tensor{0.0, 1e300, 1e300}, 0), zeros({3})));
  BOOST_TEST(cumsum(zeros({2, 0}), 1).shape() == Shape({2, 0}));
}

BOOST_AUTO_TEST_CASE(running_sums_of_exponentials) {
  Rng rng(7);
  for (int trial = 0; trial < 60; ++trial) {
    const DType dtype = std::array{DType::float64, DType::float32, DType::float16}[trial % 3];
    const Tensor x = random_values(rng, small_or_large(rng, trial + 9), dtype);
    const auto axis = static_cast<int>(below(rng, x.rank()));
    const ScanOptions options{below(rng, 2) == 0, below(rng, 2) == 0};
    const Tensor want = by_lines(x, axis, dtype, [&](Line line) {
      for (Exact& term : line) term = std::exp(term);
      line = running(line, false, options);
      for (Exact& total : line) total = std::log(total.real());
      return line;
    });
    BOOST_TEST(
        near(logcumsumexp(scrambled(rng, x), axis, options), want, 8 * epsilon_of(dtype), 1));
  }
  const Tensor far = there(Tensor{-kInf, -2000.0, -2000.0, 0.0, 3000.0});
  BOOST_TEST(
      near(logcumsumexp(far, 0), Tensor{-kInf, -2000.0, std::log(2) - 2000, 0.0, 3000.0}, 1e-15));
  const auto last_totals = [](const Tensor& x) { return sum(slice(logcumsumexp(x, 0), 0, {2})); };
  BOOST_TEST(near(grad(last_totals)(far), Tensor{0.0, 0.5, 0.5, 1.0, 1.0}, 1e-12));
  BOOST_TEST(same(grad(last_totals)(there(full(3, -kInf))), zeros(3)));
  const auto reversed = [](const Tensor& x) { return logcumsumexp(x, 1, {.reverse = true}); };
  BOOST_TEST(gradient_error(reversed, there(random_normal({2, 11}, 1))) < 1e-7);
  BOOST_TEST(logcumsumexp(zeros({2, 0}, DType::int32), 1).dtype() == DType::float64);
  BOOST_TEST(throws<DTypeError>([] { logcumsumexp(ones(2, DType::complex64), 0); }, {"order"}));
}

BOOST_AUTO_TEST_CASE(sorting_and_searching) {
  Rng rng(2);
  for (int trial = 0; trial < 100; ++trial) {
    const Tensor x = random_values(rng, small_or_large(rng, trial), kAllDTypes[below(rng, 6)]);
    const auto axis = static_cast<int>(below(rng, x.rank()));
    const Tensor order = by_lines(x, axis, DType::int64, sorting_order);
    if (is_on_host()) BOOST_TEST(same(argsort(scrambled(rng, x), axis), order));
    BOOST_TEST(same(argmin(scrambled(rng, x), axis), select(order, axis, 0)));
    BOOST_TEST(same(argmax(-astype(x, DType::float64), axis), select(order, axis, 0)));
  }
  BOOST_TEST(argsort(Tensor{kNan, 0.0, -0.0, -kInf, -kNan, kInf}).to_vector<int>() ==
             std::vector({3, 1, 2, 5, 0, 4}));
  BOOST_TEST(nonzero(Tensor{0.0, kNan, -0.0, 2.0}).to_vector<int>() == std::vector({1, 3}));
  const Tensor turned = transpose(Tensor{{2, 7, 7}, {1, 3, 1}});
  BOOST_TEST(same(argmax(turned), scalar(Index{2})));
  BOOST_TEST(same(argmin(turned), scalar(Index{1})));
  BOOST_TEST(throws<ShapeError>([] { argmax(zeros({0}), 0); }));
  BOOST_TEST(throws<ShapeError>([] { nonzero(zeros({2, 2})); }, {"indices()"}));
  BOOST_TEST(throws<DTypeError>([] { argsort(Tensor{Complex()}); }));
}

BOOST_AUTO_TEST_CASE(segments_match_reductions_of_the_chosen_rows) {
  Rng rng(3);
  for (const Shape& shape :
       {Shape{40}, Shape{40, 3, 2}, Shape{90000}, Shape{900, 70}, Shape{9000, 5}}) {
    const Tensor x = random_values(rng, shape, DType::float64);
    const Tensor factors = sign(x);
    const Tensor ids = abs(random_values(rng, {shape[0]}, DType::int32));
    for (const Index id : {0, 1, 2, 3}) {
      const Tensor rows = nonzero(equal(ids, id));
      BOOST_TEST(near(select(segment_sum(x, ids, 5), 0, id), sum(take(x, rows, 0), 0), 1e-13, 1));
      BOOST_TEST(
          same(select(segment_prod(factors, ids, 5), 0, id), prod(take(factors, rows, 0), 0)));
      BOOST_TEST(same(select(segment_min(x, ids, 5), 0, id), min(take(x, rows, 0), 0)));
      BOOST_TEST(same(select(segment_max(x, ids, 5), 0, id), max(take(x, rows, 0), 0)));
    }
    if (shape[0] > 40) BOOST_TEST(same_on_any_threads([&] { return segment_sum(x, ids, 5); }));
  }
}

BOOST_AUTO_TEST_CASE(empty_segments_hold_the_identity) {
  const Tensor ids{1};
  BOOST_TEST(same(segment_sum(there(Tensor{5}), ids, 2), {Index{0}, Index{5}}));
  BOOST_TEST(same(segment_prod(there(Tensor{5.0}), ids, 2), {1.0, 5.0}));
  BOOST_TEST(same(segment_max(there(Tensor{5.0}), ids, 2), {-kInf, 5.0}));
  BOOST_TEST(same(segment_min(there(Tensor{5}), ids, 2), {INT32_MAX, 5}));
  BOOST_TEST(throws<IndexError>([&] { segment_sum(ones({1}), ids, 1); }, {"segment id 1"}));
  BOOST_TEST(throws<IndexError>([&] { segment_sum(ones({1}), -ids, 3); }));
  BOOST_TEST(throws<ShapeError>([&] { segment_sum(ones({2}), ids, 2); }, {"(2)", "(1)"}));
  BOOST_TEST(throws<DTypeError>([] { segment_sum(ones({1}), ones({1}), 2); }));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
