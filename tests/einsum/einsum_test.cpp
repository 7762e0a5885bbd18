// einsum on dense tensors.
#include "support/einsum_cases.hpp"

namespace sparsor::test {

BOOST_AUTO_TEST_SUITE(einsum_suite)

BOOST_AUTO_TEST_CASE(einsum_matches_its_definition) {
  Rng rng(2);
  for (int trial = 0; trial < 8; ++trial) {
    for (const auto& [subscripts, shapes] : einsum_cases(rng, 4)) {
      std::vector<Tensor> operands;
      operands.reserve(shapes.size());
      for (const Shape& shape : shapes) {
        operands.push_back(scrambled(
            rng,
            random_values(rng, shape, trial % 2 == 0 ? kAllDTypes[trial] : random_dtype(rng))));
      }
      BOOST_TEST_INFO_SCOPE(subscripts);
      BOOST_TEST(is_contraction(einsum(subscripts, operands), subscripts, operands));
    }
  }
}

BOOST_AUTO_TEST_CASE(einsum_ellipsis_implicit_output_and_broadcasting) {
  Rng rng(3);
  const Tensor a = random_values(rng, {2, 3, 4}, DType::int64);
  const Tensor b = random_values(rng, {4, 5}, DType::int64);
  BOOST_TEST(same(einsum("...j, jk -> ...k", a, b), matmul(a, b)));
  BOOST_TEST(same(einsum("...j,jk", a, b), matmul(a, b)));
  BOOST_TEST(same(einsum("ba", b), transpose(b)));
  BOOST_TEST(same(einsum("i...", a), transpose(a, {1, 2, 0})));
  BOOST_TEST(same(einsum("ii", eye(3)), full({}, 3)));
  BOOST_TEST(same(einsum("...,...", a, slice(a, 1, {0, 1})), a * slice(a, 1, {0, 1})));
  BOOST_TEST(same(einsum("i,i", Tensor{2}, Tensor{1, 2, 3}), full({}, 12, DType::int32)));
}

BOOST_AUTO_TEST_CASE(einsum_avoids_an_order_that_would_not_fit_in_memory) {
  const Index n = 1 << 20;
  const Tensor tall = ones({n, 2});
  BOOST_TEST(same(einsum("ir,jr,j->i", tall, tall, ones({n})), full({n}, 2 * n)));
}

BOOST_AUTO_TEST_CASE(misuse_throws) {
  const Tensor x = zeros({2, 3});
  BOOST_TEST(
      throws<ShapeError>([&] { einsum("ij,jk", x, zeros({4, 2})); }, {"(2, 3)", "(4, 2)", "'j'"}));
  BOOST_TEST(throws<ShapeError>([&] { einsum("ii", x); }));
  BOOST_TEST(throws<ShapeError>([&] { einsum("i", x); }));
  for (const char* bad : {"ij,jk", "ij->k", "ij->ii", "i1", "i..", "...->", "ij->i->j", "......"}) {
    BOOST_TEST_INFO_SCOPE(bad);
    BOOST_TEST(throws<ValueError>([&] { einsum(bad, x); }, {bad}));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
