// Corners of the unary ops, and map.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/unary_table.hpp"

namespace sparsor::test {

BOOST_AUTO_TEST_SUITE(unary_cases_suite)

BOOST_AUTO_TEST_CASE(duplicates_are_summed_before_an_op_sees_them) {
  const auto x = SparseTensor::from_entries<double>({{{0}, 3}, {{0}, -4}}, {2});
  BOOST_TEST(same(to_dense(abs(x)), {1.0, 0.0}));
  BOOST_TEST(same(to_dense(sign(x)), {-1.0, 0.0}));
  BOOST_TEST(same(to_dense(square(x)), {1.0, 0.0}));
}

BOOST_AUTO_TEST_CASE(an_int64_rounds_once_to_the_nearest_float64) {
  std::vector<Index> wide{0, -1, INT64_MIN, INT64_MAX, (Index{1} << 53) + 1, -(Index{1} << 53) - 3};
  const auto drawn = random_integers({500}, INT64_MIN, INT64_MAX, 1).to_vector<Index>();
  for (std::size_t k = 0; k < drawn.size(); ++k) wide.push_back(drawn[k] >> (k % 64));
  BOOST_TEST(same_bits(astype(Tensor(wide), DType::float64),
                       Tensor(std::vector<double>(wide.begin(), wide.end()))));
}

BOOST_AUTO_TEST_CASE(exp_stays_sparse_with_a_fill_of_one) {
  const SparseTensor y = exp(SparseTensor::from_entries<double>({{{1}, 1}}, {2}));
  BOOST_TEST(y.nnz() == 1);
  BOOST_TEST(y.fill().as<double>() == 1);
  BOOST_TEST(near(to_dense(y), {1.0, std::numbers::e}, 1e-15));
}

BOOST_AUTO_TEST_CASE(coordinates_past_a_flat_index_stay_distinct) {
  const Index half = Index{1} << 31;
  const SparseTensor y = -SparseTensor::from_entries<double>({{{half, 0, 0}, 2}, {{0, 0, 0}, 1}},
                                                             {2 * half, 2 * half, 2});
  BOOST_TEST(same(y.values(), {-1.0, -2.0}));
  BOOST_TEST(y.at<double>({half, 0, 0}) == -2);
}

BOOST_AUTO_TEST_CASE(rank_zero_and_no_entries_work_in_every_op) {
  for (const UnaryRow& row : unary_rows()) {
    for (const SparseTensor& x : {SparseTensor::from_entries<double>({{{}, 0.5}}, {}),
                                  sparse_zeros({2, 2}), sparse_zeros({}), sparse_zeros({2, 0})}) {
      BOOST_TEST(within_bound(row, to_dense(x), to_dense(apply(row.op, x))));
    }
  }
}

BOOST_AUTO_TEST_CASE(tanh_saturates) {
  for (const DType dtype : kComplexDTypes) {
    BOOST_TEST(same_bits(tanh(full({}, 1000, dtype)), ones({}, dtype)));
  }
  std::vector<float> near_nine;
  for (float x = 8; x < 10; x = std::nextafter(x, 11.0F)) {
    near_nine.push_back(x);  // NOLINT(cert-flp30-c,clang-analyzer-security.FloatLoopCounter)
  }
  float highest = 0;
  float worst_fall = 0;
  for (const float y : tanh(Tensor(near_nine)).to_vector<float>()) {
    highest = std::max(highest, y);
    worst_fall = std::max(worst_fall, highest - y);
  }
  BOOST_TEST(highest == 1);
  BOOST_TEST(worst_fall <= 4 * 0x1p-24F);
}

BOOST_AUTO_TEST_CASE(sqrt_takes_its_branch_from_the_sign_of_zero) {
  for (const DType dtype : kComplexDTypes) {
    BOOST_TEST(same_bits(sqrt(astype({Complex(-4, -0.0), Complex(-4, 0.0)}, dtype)),
                         astype({Complex(0, -2), Complex(0, 2)}, dtype)));
  }
}

BOOST_AUTO_TEST_CASE(the_square_of_a_whole_complex_number_has_an_exact_root) {
  const Tensor roots = make_complex(linspace(1, 40, 40), expand_dims(linspace(-40, 40, 81), 1));
  for (const DType dtype : kComplexDTypes) {
    BOOST_TEST(same(sqrt(astype(roots * roots, dtype)), astype(roots, dtype)));
  }
}

BOOST_AUTO_TEST_CASE(complex_sign_at_the_ends_of_the_range) {
  using Z = std::complex<float>;
  const auto inf = static_cast<float>(kInf);
  BOOST_TEST(near(sign(Tensor{Z(3e-20F, 4e-20F), Z(3e37F, -4e37F), Z(0, 0), Z(-inf, 1)}),
                  {Z(0.6F, 0.8F), Z(0.6F, -0.8F), Z(0, 0), Z(-1, 0)}, 2e-7));
}

BOOST_AUTO_TEST_CASE(integers_wrap) {
  BOOST_TEST(same(-Tensor{INT32_MIN}, {INT32_MIN}));
  BOOST_TEST(same(abs(Tensor{INT64_MIN}), {INT64_MIN}));
  BOOST_TEST(same(square(Tensor{65537}), {131073}));
}

BOOST_AUTO_TEST_CASE(an_expiring_argument_gives_its_buffer_and_a_named_one_does_not) {
  Tensor x = ones({100});
  const double* memory = x.data<double>().data();
  const Tensor kept = tanh(x);
  BOOST_TEST(kept.data<double>().data() != memory);
  BOOST_TEST(same(x, ones({100})));
  const Tensor reused = tanh(std::move(x));
  BOOST_TEST(reused.data<double>().data() == memory);

  SparseTensor s = sparse_eye(9);
  memory = s.values().data<double>().data();
  const SparseTensor mapped = tanh(std::move(s));
  BOOST_TEST(mapped.values().data<double>().data() == memory);

  const std::vector<double> borrowed{1, 2};
  BOOST_TEST(same(neg(Tensor::borrow(borrowed.data(), {2})), {-1.0, -2.0}));
  BOOST_TEST(borrowed[0] == 1);
}

BOOST_AUTO_TEST_CASE(map_converts_its_input_and_takes_its_dtype_from_the_function) {
  BOOST_TEST(same(map<double>(Tensor{1, 2}, [](double v) { return v / 2; }), {0.5, 1.0}));
  const SparseTensor x = sparse_eye(2);
  const SparseTensor y = map<double>(x, [](double v) { return v < 0.5; });
  BOOST_TEST(shares_pattern(x, y));
  BOOST_TEST(same(to_dense(y), Tensor{{false, true}, {true, false}}));
  BOOST_TEST(
      throws<DTypeError>([] { map<double>(Tensor{Complex(1, 2)}, [](double v) { return v; }); }));
}

BOOST_AUTO_TEST_CASE(map_rethrows_the_earliest_exception) {
  const auto picky = [](Index v) {
    if (v % 50000 == 49999) throw std::domain_error("at " + std::to_string(v));
    return v;
  };
  with_threads(8, [&] {
    BOOST_TEST(throws<std::domain_error>([&] { map<Index>(arange(400000), picky); }, {"at 49999"}));
  });
}

BOOST_AUTO_TEST_CASE(a_fill_that_no_element_takes_raises_nothing) {
  const auto nonzero_only = [](double v) { return v != 0 ? v : throw std::domain_error("zero"); };
  BOOST_TEST(same(to_dense(map<double>(sparse_eye(1), nonzero_only)), ones({1, 1})));
  BOOST_TEST(throws<std::domain_error>([&] { map<double>(sparse_eye(2), nonzero_only); }));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
