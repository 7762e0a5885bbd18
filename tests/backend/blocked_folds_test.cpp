// Reductions, searches, segment sums and copies at the sizes where they work a block at a time.
#include "dense/fusion/defer.hpp"
#include "support/support.hpp"

namespace sparsor::test {

BOOST_AUTO_TEST_SUITE(blocked_folds_suite)

BOOST_AUTO_TEST_CASE(chained_reductions_match_their_definitions) {
  for (const Shape& shape : {Shape{90001, 3}, Shape{301, 911}}) {
    const Tensor x = random_normal(shape, 1) + 5;
    BOOST_TEST_REQUIRE(x.size() >= detail::kLeastOutOfCache);
    for (const Axes& axes : {Axes{0}, Axes{1}, Axes{1, 0}}) {
      BOOST_TEST(near(norm(x, axes), sqrt(sum(square(x), axes)), 1e-14));
      BOOST_TEST(near(logsumexp(x, axes), log(sum(exp(x), axes)), 1e-14));
      BOOST_TEST(
          near(variance(x, axes), mean(square(x - mean(x, axes, KeepDims::yes)), axes), 1e-14));
      BOOST_TEST(near(norm(x * 1e-200, axes), norm(x, axes) * 1e-200, 1e-14));
      BOOST_TEST(same_on_any_threads([&] { return variance(x, axes); }));
    }
    BOOST_TEST(near(softmax(x, 1), exp(x) / sum(exp(x), 1, KeepDims::yes), 1e-14));
  }
}

BOOST_AUTO_TEST_CASE(the_first_extreme_is_found_in_lines_of_any_length) {
  Rng rng(1);
  for (const Index length : {1, 3, 64, 65, 512, 513, 70001}) {
    const Index lines = 2 + (2000 / length);
    std::vector<double> values =
        floor(random_uniform({lines, length}, length) * 5).to_vector<double>();
    std::vector<Index> firsts(lines);
    for (Index line = 0; line < lines; ++line) {
      firsts[line] = below(rng, length);
      for (const Index at : {firsts[line], length - 1})
        values[(line * length) + at] = line % 2 == 0 ? 9 : kNan;
    }
    const Tensor x(values, {lines, length});
    BOOST_TEST(same(argmax(x, 1), Tensor(firsts)));
    BOOST_TEST(same(argmin(-transpose(x), 0), Tensor(firsts)));
  }
}

BOOST_AUTO_TEST_CASE(unsorted_segment_sums_lose_nothing_in_long_runs) {
  const Index rows = 300000;
  const Tensor ids = mod(arange(rows), 3);
  for (const Index width : {1, 2, 7}) {
    const Tensor tenths = full({rows, width}, 0.1);
    BOOST_TEST(near(segment_sum(tenths, ids, 3), full({3, width}, 1e4), 4e-15));
    const Tensor x = random_normal({rows, width}, 1, DType::complex64);
    BOOST_TEST(near(segment_sum(x, ids, 3), sum(reshape(x, {-1, 3, width}), 0), 1e-5, 300));
    BOOST_TEST(same_on_any_threads([&] { return segment_sum(x, ids, 3); }));
  }
  BOOST_TEST(same_bits(segment_sum(Tensor{kInf, -0.0, 1.0, 1e308, 1e308, kInf, -kInf},
                                   Tensor{2, 0, 2, 3, 3, 4, 4}, 5),
                       {-0.0, 0.0, kInf, kInf, kNan}));
}

BOOST_AUTO_TEST_CASE(a_transposed_copy_puts_each_element_in_its_place) {
  for (const Shape& shape : {Shape{1, 4101, 131}, Shape{3, 20001, 3}, Shape{300, 17, 13}}) {
    const Index size = shape[0] * shape[1] * shape[2];
    const Tensor rows = expand_dims(arange(shape[2]), 1) + (arange(shape[1]) * shape[2]);
    const Tensor want = rows + reshape(arange(shape[0]) * shape[1] * shape[2], {-1, 1, 1});
    BOOST_TEST(same(copy(transpose(reshape(arange(size), shape), {0, 2, 1})), want));
  }
}

BOOST_AUTO_TEST_CASE(a_take_along_an_inner_axis_is_shared_in_the_middle_of_rows) {
  for (const Shape& shape : {Shape{301, 250, 1}, Shape{30001, 5, 1}, Shape{3, 4000, 7}}) {
    const Tensor x = reshape(arange(shape[0] * shape[1] * shape[2]), shape);
    const Tensor places = astype(shape[1] * random_uniform({shape[1] - 2}, 1), DType::int64);
    const Tensor want = slice(x, 1, {0, 1}) + expand_dims(places * shape[2], 1);
    BOOST_TEST(splits_between_threads(3, [&] { BOOST_TEST(same(take(x, places, 1), want)); }));
    const auto traced = vjp([&](const Tensor& v) { return take(v, places, 1); }, x * 1.0);
    BOOST_TEST(same(traced.first, want * 1.0));
    const Tensor counts = segment_sum(ones(places.shape()), places, shape[1]);
    BOOST_TEST(
        same(traced.second(ones(want.shape())), broadcast_to(expand_dims(counts, 1), shape)));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
