// Sparse tensors as values: construction, access, conversion and printing.
#include <map>

#include "support/support.hpp"

namespace sparsor::test {
namespace {

/// Builds from random entries, many of them repeated, and compares with a std::map.
void check_construction(Rng& rng, const Shape& shape, Index count, Index spread) {
  BOOST_TEST_INFO_SCOPE(shape << ' ' << count << ' ' << spread);
  std::vector<Index> indices;
  std::vector<Index> values;
  std::map<std::vector<Index>, Index> sums;
  for (Index entry = 0; entry < count; ++entry) {
    std::vector<Index> at;
    for (const Index extent : shape) {
      const Index offset = below(rng, std::min(extent, below(rng, 9) == 0 ? extent : spread));
      at.push_back(extent - 1 - offset);
    }
    indices.insert(indices.end(), at.begin(), at.end());
    values.push_back(below(rng, 100));
    sums[at] += values.back();
  }
  const SparseTensor x(Tensor(indices, {count, shape.size()}), Tensor(values), shape);
  indices.clear();
  values.clear();
  for (const auto& [at, total] : sums) {
    indices.insert(indices.end(), at.begin(), at.end());
    values.push_back(total);
  }
  BOOST_TEST(same(x.indices(), Tensor(indices, {sums.size(), shape.size()})));
  BOOST_TEST(same(x.values(), Tensor(values)));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(sparse_tensor_suite)

BOOST_AUTO_TEST_CASE(construction_sorts_and_sums_duplicates) {
  Rng rng(1);
  for (int trial = 0; trial < 50; ++trial) {
    check_construction(rng, random_shape(rng, 0, 5), below(rng, 90), 9);
  }
  check_construction(rng, {3000, 5000}, 90000, 5000);
  check_construction(rng, {1 << 30, 1 << 30}, 90000, 200);
  check_construction(rng, {kHuge}, 90000, 1);
  check_construction(rng, {kHuge, 3, kHuge, kHuge}, 40000, 5);
}

BOOST_AUTO_TEST_CASE(duplicates_are_summed_accurately_on_any_threads) {
  const Index count = Index{1} << 25;
  const int zero = 0;
  const SparseTensor x(Tensor::borrow(&zero, {count, 1}, {0, 0}), ones({count}, DType::float32),
                       {1});
  BOOST_TEST(x.at<Index>({0}) == count);

  Rng rng(2);
  const Tensor indices = abs(random_values(rng, {100000, 1}, DType::int32));
  const Tensor values = random_values(rng, {100000}, DType::float32);
  BOOST_TEST(same_on_any_threads([&] { return SparseTensor(indices, values, {4}).values(); }));
}

BOOST_AUTO_TEST_CASE(an_entry_with_no_duplicate_keeps_its_bits) {
  const auto x = SparseTensor::from_entries<double>({{{2}, 1}, {{0}, -0.0}, {{2}, -1}}, {3});
  BOOST_TEST(same_bits(x.values(), {-0.0, 0.0}));
}

BOOST_AUTO_TEST_CASE(every_dtype_goes_to_sparse_and_back) {
  Rng rng(3);
  for (const DType dtype : kAllDTypes) {
    const Tensor x = astype(random_values(rng, {40, 30, 41}, DType::int32), dtype);
    const SparseTensor s = to_sparse(scrambled(rng, x));
    BOOST_TEST(s.nnz() == x.size() - std::ranges::count(x.to_vector<Complex>(), Complex()));
    BOOST_TEST(same(to_dense(s), x));
  }
}

BOOST_AUTO_TEST_CASE(borrowed_input_is_copied) {
  std::vector<double> values{1, 2};
  const Tensor borrowed = Tensor::borrow(values.data(), {2});
  const SparseTensor built(Tensor({0, 1}, {2, 1}), borrowed, {2});
  const SparseTensor refilled = built.with_values(borrowed);
  values[0] = 9;
  BOOST_TEST(built.at<double>({0}) == 1);
  BOOST_TEST(refilled.at<double>({0}) == 1);
}

BOOST_AUTO_TEST_CASE(bad_construction_and_access_throw) {
  const Tensor at({0, 1, 2, 4}, {2, 2});
  BOOST_TEST(throws<IndexError>([&] { SparseTensor(at, ones({2}), {3, 4}); },
                                {"(2, 4)", "entry 1", "(3, 4)"}));
  BOOST_TEST(throws<IndexError>([] { SparseTensor::from_entries<double>({{{-1}, 1}}, {3}); }));
  BOOST_TEST(throws<ShapeError>([&] { SparseTensor(at, ones({3}), {3, 5}); }));
  BOOST_TEST(throws<ShapeError>([&] { SparseTensor(at, ones({2}), {3}); }));
  BOOST_TEST(throws<ShapeError>(
      [&] { SparseTensor(zeros({2, 3}, DType::int64), ones({3}), {3, 5}); }, {"transpose"}));
  BOOST_TEST(throws<ShapeError>([] { SparseTensor::from_entries<double>({{{0}, 1}}, {3, 3}); }));
  BOOST_TEST(throws<DTypeError>([] { SparseTensor(zeros({1, 1}), ones({1}), {3}); }));
  BOOST_TEST(throws<ValueError>([&] { SparseTensor(at, Tensor{1, 2}, {3, 5}, 0.5); },
                                {"fill", "hold 0.5"}));
  BOOST_TEST(throws<LimitError>([] { sparse_zeros({Index{1} << 62}); }));
  BOOST_TEST(throws<LimitError>([] { to_dense(sparse_zeros({kHuge})); }, {"to_dense", "GiB"}));
  BOOST_TEST(throws<IndexError>([] { sparse_eye(2).at<double>({0, 2}); }));
  BOOST_TEST(throws<ShapeError>([] { sparse_eye(2).with_values(ones({3})); }));
}

BOOST_AUTO_TEST_CASE(the_fill_stands_for_unstored_elements) {
  const SparseTensor x(Tensor({1}, {1, 1}), Tensor{2.5F}, {3}, 7);
  BOOST_TEST(same(to_dense(x), {7.0F, 2.5F, 7.0F}));
  BOOST_TEST(x.at<int>({-1}) == 7);
  BOOST_TEST(same(to_dense(astype(x, DType::int32)), {7, 2, 7}));
  BOOST_TEST(
      same(to_dense(x.with_values({Complex(0, 1)})), {Complex(7), Complex(0, 1), Complex(7)}));
}

BOOST_AUTO_TEST_CASE(prune_drops_entries_near_the_fill) {
  const SparseTensor x(Tensor({0, 1, 2, 3}, {4, 1}), Tensor{1.0, 1.25, kNan, 0.0}, {5}, 1);
  BOOST_TEST(same(prune(x).values(), {1.25, kNan, 0.0}));
  BOOST_TEST(same(prune(x, 0.25).indices(), Tensor({Index{2}, Index{3}}, {2, 1})));
  BOOST_TEST(prune(SparseTensor(x.indices(), x.values(), {5}, kNan)).nnz() == 3);
  BOOST_TEST(throws<ValueError>([&] { prune(x, -1); }));
}

BOOST_AUTO_TEST_CASE(csr_goes_in_and_out) {
  const SparseTensor x = from_csr({{0, 3, 3, 4}, {2, 0, 2, 1}, {1.0, 2.0, 3.0, 4.0}}, {3, 3});
  BOOST_TEST(same(to_dense(x), Tensor{{2.0, 0.0, 4.0}, {0.0, 0.0, 0.0}, {0.0, 4.0, 0.0}}));
  const Csr csr = to_csr(x, DType::int32);
  BOOST_TEST(same(csr.row_starts, {0, 2, 2, 3}));
  BOOST_TEST(same(csr.columns, {0, 2, 1}));
  const SparseTensor large = random_sparse({50000, 300}, 90000, 1);
  BOOST_TEST(same_bits(from_csr(to_csr(large), large.shape()), large));
}

BOOST_AUTO_TEST_CASE(bad_csr_throws) {
  BOOST_TEST(throws<ValueError>([] { from_csr({{0, 2, 1}, {0}, {1.0}}, {2, 2}); }, {"falls"}));
  BOOST_TEST(throws<ValueError>([] { from_csr({{1, 1, 1}, {0}, {1.0}}, {2, 2}); }));
  BOOST_TEST(throws<IndexError>([] { from_csr({{0, 1, 1}, {2}, {1.0}}, {2, 2}); }));
  BOOST_TEST(throws<ShapeError>([] { from_csr({{0, 1}, {0}, {1.0}}, {2, 2}); }));
  BOOST_TEST(throws<ValueError>([] { to_csr(exp(sparse_eye(2))); }, {"fill"}));
  BOOST_TEST(throws<LimitError>([] { to_csr(sparse_zeros({2, kHuge}), DType::int32); }));
}

BOOST_AUTO_TEST_CASE(allclose_compares_values_not_storage) {
  for (const Index extent : {Index{3}, kHuge}) {
    const auto a = SparseTensor::from_entries<double>({{{0, 0}, 0}, {{1, 2}, 5}}, {extent, extent});
    const auto b =
        SparseTensor::from_entries<double>({{{1, 2}, 5}, {{2, 2}, 1e-9}}, {extent, extent});
    BOOST_TEST(allclose(a, b));
    BOOST_TEST(!allclose(a, b, 0, 0));
    BOOST_TEST(!allclose(a, SparseTensor(a.indices(), a.values(), a.shape(), 1)));
  }
}

BOOST_AUTO_TEST_CASE(random_patterns_have_exactly_the_entries_asked_for) {
  for (const Index nnz : {0, 20, 25, 70, 100}) {
    BOOST_TEST(random_sparse({10, 10}, nnz, 1).nnz() == nnz);
  }
  BOOST_TEST(random_sparse({kHuge, kHuge, kHuge}, 1000, 1).nnz() == 1000);
  BOOST_TEST(same_on_any_threads([] { return random_sparse({900, 900}, 100000, 1).indices(); }));
  BOOST_TEST(throws<ValueError>([] { random_sparse({2, 2}, 5, 1); }));
}

BOOST_AUTO_TEST_CASE(printing_lists_entries) {
  BOOST_TEST(
      printed(exp(sparse_eye(2))) ==
      "SparseTensor float64 (2, 2), 2 entries, fill 1\n  (0, 0): 2.71828\n  (1, 1): 2.71828");
  BOOST_TEST(printed(sparse_eye(99)).find("(2, 2): 1\n  ...\n  (96, 96): 1") != std::string::npos);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
