// sort, top_k, unique and searchsorted, against the standard library's algorithms.
#include <algorithm>
#include <numeric>

#include "support/support.hpp"

namespace sparsor::test {
namespace {

bool is_before(double a, double b) { return std::isnan(b) ? !std::isnan(a) : a < b; }

/// With many ties, and NaNs if the dtype has them.
Tensor tied(Rng& rng, const Shape& shape, DType dtype, double spread = 4) {
  const Tensor x = round(spread * random_normal(shape, rng()));
  return astype(where(random_uniform(shape, rng()) < 0.3 / spread, kNan, x), dtype);
}

/// The positions in order, with ties as they came.
std::vector<Index> order_of(const Tensor& x, bool descends) {
  const std::vector<double> line = x.to_vector<double>();
  std::vector<Index> order(line.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](Index a, Index b) {
    const bool is_less = is_before(line[a], line[b]);
    return is_less || is_before(line[b], line[a]) ? is_less != descends : a < b;
  });
  return order;
}

/// Of each row of a matrix.
Tensor positions_of_greatest(const Tensor& x, Index k) {
  std::vector<Index> found;
  for (Index row = 0; row < x.shape()[0]; ++row) {
    const std::vector<Index> order = order_of(select(x, 0, row), true);
    found.insert(found.end(), order.begin(), order.begin() + k);
  }
  return {found, {x.shape()[0], k}};
}

DType ordered_dtype(int trial) { return kAllDTypes[trial % 6]; }

}  // namespace

BOOST_AUTO_TEST_SUITE(order_suite)

BOOST_AUTO_TEST_CASE(top_k_by_each_of_its_methods) {
  Rng rng(1);
  for (int trial = 0; const auto& [length, k] : {std::pair<Index, Index>{0, 0},
                                                 {5, 0},
                                                 {1, 1},
                                                 {7, 7},
                                                 {33, 5},
                                                 {64, 64},
                                                 {65, 5},
                                                 {600, 24},
                                                 {600, 25},
                                                 {600, 300},
                                                 {140001, 3},
                                                 {140001, 900},
                                                 {9, 2},
                                                 {1500, 60}}) {
    BOOST_TEST_INFO_SCOPE(k << " of " << length);
    const Tensor x =
        tied(rng, {length > 9999 ? 1 : 9, length}, ordered_dtype(trial++), length > 999 ? 5000 : 4);
    const Tensor want = positions_of_greatest(x, k);
    const auto [values, positions] = top_k(scrambled(rng, x), k);
    BOOST_TEST(same(positions, want));
    BOOST_TEST(same_bits(values, take_along_axis(x, want, 1)));
    BOOST_TEST(same(top_k(transpose(x), k, 0).positions, transpose(want)));
  }
  const Tensor x = tied(rng, {140001}, DType::float32, 9000);
  BOOST_TEST(same_on_any_threads([&] { return top_k(x, 50).positions; }));
  BOOST_TEST(same(top_k(Tensor{INT64_MIN, INT64_MAX, INT64_MAX - 1, INT64_MAX}, 4).positions,
                  astype(Tensor{1, 3, 2, 0}, DType::int64)));
  BOOST_TEST(throws<ValueError>([] { top_k(ones(3), 4); }, {"top_k", "(3)", "4"}));
  BOOST_TEST(throws<DTypeError>([] { top_k(ones(3, DType::complex64), 1); }, {"top_k"}));
}

BOOST_AUTO_TEST_CASE(stored_top_k_counts_entries_alone) {
  const SparseTensor s = to_sparse(Tensor{{-1, 0, -3, -2}, {5, 5, 0, 5}, {0, 7, 0, 0}});
  BOOST_TEST(
      same_bits(stored_top_k(s, 2), to_sparse(Tensor{{-1, 0, 0, -2}, {5, 5, 0, 0}, {0, 7, 0, 0}})));
  BOOST_TEST(same_bits(stored_top_k(s, 1, 0),
                       to_sparse(Tensor{{0, 0, -3, 0}, {5, 0, 0, 5}, {0, 7, 0, 0}})));
  BOOST_TEST(stored_top_k(s, 0).nnz() == 0);
  BOOST_TEST(shares_pattern(stored_top_k(s, kHuge), s));
  const SparseTensor large = random_sparse({900, 300}, 70000, 1);
  BOOST_TEST(same(sum(top_k(to_dense(large), 30).values, 1),
                  sum(top_k(to_dense(stored_top_k(large, 30)), 30).values, 1)));
  BOOST_TEST(same_on_any_threads([&] { return stored_top_k(large, 3, 0).values(); }));
  BOOST_TEST(throws<ValueError>([&] { stored_top_k(s, -1); }, {"stored_top_k"}));
}

BOOST_AUTO_TEST_CASE(sort_unique_and_searchsorted) {
  Rng rng(2);
  for (int trial = 0; trial < 36; ++trial) {
    const Tensor x =
        tied(rng, trial < 6 ? Shape{201, 203} : random_shape(rng, 0, 3), ordered_dtype(trial));
    BOOST_TEST_INFO_SCOPE("trial " << trial);
    const Tensor sorted = take(reshape(x, {-1}), order_of(x, false), 0);
    std::vector<double> listed = sorted.to_vector<double>();
    BOOST_TEST(same_bits(sort(reshape(x, {-1})), sorted));
    if (x.rank() > 0)
      BOOST_TEST(same_bits(sort(scrambled(rng, x), 0), take_along_axis(x, argsort(x, 0), 0)));

    const Tensor sought = tied(rng, {3, trial < 6 ? 999 : 7}, DType::float64) / 2;
    std::vector<Index> places;
    for (const double value : sought.to_vector<double>())
      places.push_back(std::ranges::lower_bound(listed, value, is_before) - listed.begin());
    BOOST_TEST(same(searchsorted(sorted, sought), Tensor(places, sought.shape())));

    listed.erase(std::ranges::unique(listed, std::not_fn(is_before)).begin(), listed.end());
    const auto [values, inverse, counts] = unique(scrambled(rng, x));
    BOOST_TEST(same(values, astype(Tensor(listed), x.dtype())));
    BOOST_TEST(same(take(values, inverse, 0), x));
    BOOST_TEST(same(
        counts, segment_sum(ones(x.size(), DType::int64), reshape(inverse, {-1}), values.size())));
  }
  BOOST_TEST(searchsorted(Tensor{INT64_MAX - 1, INT64_MAX}, scalar(INT64_MAX)).item<Index>() == 1);
  BOOST_TEST(throws<ShapeError>([] { searchsorted(eye(2), ones(1)); }, {"searchsorted"}));
  BOOST_TEST(throws<DTypeError>([] { unique(ones(2, DType::complex64)); }, {"unique"}));
}

BOOST_AUTO_TEST_CASE(sort_keeps_the_bits_of_zeros_and_infinities) {
  Rng rng(4);
  for (int trial = 0; const Shape& shape : {Shape{2, 140001}, Shape{300, 129}, Shape{900, 64}}) {
    for (const DType dtype : {DType::float64, ordered_dtype(trial++ + 2)}) {
      const Tensor x =
          astype(9 / tied(rng, shape, DType::float64, 1) * tied(rng, shape, DType::float64), dtype);
      BOOST_TEST(same_bits(sort(x), take_along_axis(x, argsort(x, 1), 1)));
    }
  }
  BOOST_TEST(same_on_any_threads([] { return sort(random_normal(140001, 1)); }));
}

BOOST_AUTO_TEST_CASE(medians) {
  const Tensor x{{7, 1, 4, 2}, {0, 9, 9, 3}, {5, 5, 8, 6}};
  BOOST_TEST(same(median(x), scalar(5.0)));
  BOOST_TEST(same(median(x, 0), {5.0, 5.0, 8.0, 3.0}));
  BOOST_TEST(same(median(x, -1), {3.0, 6.0, 5.5}));
  BOOST_TEST(same(median(Tensor{{1.0, kNan, 2.0}, {1.0, kInf, 2.0}}, 1), {kNan, 2.0}));
  BOOST_TEST(same(median(zeros({0}, DType::float32)), scalar(kNan, DType::float32)));
  BOOST_TEST(same(grad([](const Tensor& v) { return median(v); })(Tensor{7.0, 1.0, 4.0, 2.0}),
                  {0.0, 0.0, 0.5, 0.5}));
  BOOST_TEST(throws<DTypeError>([] { median(ones({2}, DType::complex64)); }, {"median"}));
}

BOOST_AUTO_TEST_CASE(count_nonzero_of_long_lines) {
  Rng rng(3);
  for (const DType dtype : kAllDTypes) {
    const Tensor x = scrambled(rng, tied(rng, {3, 2, 25001}, dtype, 1));
    const Tensor ones_where_set = astype(not_equal(x, 0), DType::int64);
    BOOST_TEST(same(count_nonzero(x), sum(ones_where_set)));
    BOOST_TEST(same(count_nonzero(x, {2, 1}), sum(ones_where_set, {1, 2})));
    BOOST_TEST(same(count_nonzero(x, {0, 2}), sum(ones_where_set, {0, 2})));
  }
  BOOST_TEST(same_on_any_threads([] { return count_nonzero(ones(300001, DType::boolean)); }));
}

BOOST_AUTO_TEST_CASE(scatter_add_sums_many_repeats_pairwise) {
  // A plain float32 sum stops growing at 2^24, and here it starts there.
  const Tensor positions = concatenate({zeros(20000, DType::int64), arange(1, 60000)}, 0);
  const auto added = [&] {
    return scatter_add(full(60000, 0x1p24, DType::float32), positions, 0, 1);
  };
  BOOST_TEST(std::abs(added().at<double>({0}) - 0x1p24 - 20000) <= 16);
  BOOST_TEST(same_on_any_threads(added));
  const Tensor rows = random_integers({5000, 3}, -9, 9, 1);
  const Tensor ids = floor_div(square(random_integers({5000}, 0, 4000, 2)), 4000);
  BOOST_TEST(same(scatter_add(ones({4000, 3}, DType::int64), ids, 0, rows),
                  1 + segment_sum(rows, ids, 4000)));
}

BOOST_AUTO_TEST_CASE(index_of_finds_the_first_of_each_id) {
  constexpr Index kId = (Index{1} << 53) + 1;
  const Tensor keys{kId, Index{7}, kId - 1, Index{7}};
  BOOST_TEST(same(index_of(keys, Tensor({Index{7}, kId - 1, kId, Index{7}}, {2, 2})),
                  astype(Tensor{{1, 2}, {0, 1}}, DType::int64)));
  BOOST_TEST(index_of(keys, Tensor{kNan, 7.0, 1e30, -1.0}, 4).to_vector<int>() ==
             std::vector({4, 1, 4, 4}));
  BOOST_TEST(index_of(zeros(0), ones(2), -1).to_vector<int>() == std::vector({-1, -1}));
  BOOST_TEST(index_of(zeros(0), zeros({0, 3})).shape() == Shape({0, 3}));
  const Tensor shuffled = random_permutation(100003, 1);
  BOOST_TEST(same(index_of(shuffled, arange(100003)), argsort(shuffled)));
  BOOST_TEST(throws<IndexError>([&] { index_of(keys, Tensor{kId, kId + 1}); },
                                {"index_of", "9007199254740994"}));
  BOOST_TEST(throws<ShapeError>([] { index_of(eye(2), ones(1)); }, {"index_of", "(2, 2)"}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
