// Views, selections and joins of dense tensors.
#include "support/support.hpp"

namespace sparsor::test {
namespace {

using At = std::vector<Index>;

/// Holds `got` to the element of x that `source` names for each coordinate.
Check comes_from(const Tensor& got, const Shape& shape, const Tensor& x,
                 const std::function<At(At)>& source) {
  return same_bits(got, tabulate(shape, x.dtype(), [&, lookup = Lookup(x)](const At& at) {
                     return lookup(source(at));
                   }));
}

std::vector<int> picked(const Slice& range) { return slice(arange(5), 0, range).to_vector<int>(); }

}  // namespace

BOOST_AUTO_TEST_SUITE(structure_suite)

BOOST_AUTO_TEST_CASE(random_layouts_against_coordinate_arithmetic) {
  Rng rng(1);
  for (int trial = 0; trial < 60; ++trial) {
    const Shape shape = trial < 4 ? Shape{41, 37, 53} : random_shape(rng, 3, 3);
    const Index a = shape[0];
    const Index b = shape[1];
    const Index c = shape[2];
    const Tensor x = scrambled(rng, random_values(rng, shape, random_dtype(rng)));
    BOOST_TEST(comes_from(transpose(x, {2, 0, -2}), {c, a, b}, x,
                          [](const At& i) { return At{i[1], i[2], i[0]}; }));
    BOOST_TEST(comes_from(reshape(x, {c, -1}), {c, a * b}, x, [=](const At& i) {
      const Index flat = (i[0] * a * b) + i[1];
      return At{flat / (b * c), flat / c % b, flat % c};
    }));
    BOOST_TEST(comes_from(slice(x, 1, {.step = -2}), {a, (b + 1) / 2, c}, x,
                          [=](const At& i) { return At{i[0], b - 1 - (2 * i[1]), i[2]}; }));
    BOOST_TEST(comes_from(select(x, -1, -1), {a, b}, x,
                          [=](const At& i) { return At{i[0], i[1], c - 1}; }));
    BOOST_TEST(comes_from(diagonal(x), {c, std::min(a, b)}, x,
                          [](const At& i) { return At{i[1], i[1], i[0]}; }));
    BOOST_TEST(comes_from(take(x, Tensor{{0, -1}}, 1), {a, 1, 2, c}, x,
                          [=](const At& i) { return At{i[0], i[2] * (b - 1), i[3]}; }));
    BOOST_TEST(comes_from(concatenate({x, x}, 1), {a, 2 * b, c}, x, [](const At& i) { return i; }));
    BOOST_TEST(comes_from(stack({x, x}, -1), {a, b, c, 2}, x,
                          [](const At& i) { return At{i[0], i[1], i[2]}; }));
    BOOST_TEST(comes_from(broadcast_to(expand_dims(x, 1), {a, 2, b, c}), {a, 2, b, c}, x,
                          [](const At& i) { return At{i[0], i[2], i[3]}; }));
  }
}

BOOST_AUTO_TEST_CASE(slices_follow_python) {
  BOOST_TEST(picked({1, 4}) == std::vector({1, 2, 3}));
  BOOST_TEST(picked({-2, 99}) == std::vector({3, 4}));
  BOOST_TEST(picked({-1, -20, -2}) == std::vector({4, 2, 0}));
  BOOST_TEST(picked({.stop = 0, .step = -3}) == std::vector({4, 1}));
  BOOST_TEST(picked({INT64_MIN, INT64_MAX, INT64_MAX}) == std::vector({0}));
  BOOST_TEST(picked({.step = INT64_MIN}) == std::vector({4}));
  BOOST_TEST(picked({3, 1}).empty());
}

BOOST_AUTO_TEST_CASE(views_share_memory_until_written) {
  const Tensor x = reshape(arange(24), {2, 3, 4});
  const Tensor row = select(x, 0, 1);
  BOOST_TEST(row.data<Index>().data() == x.data<Index>().data() + 12);
  const Tensor split = reshape(slice(x, 2, {.step = 2}), {6, 2, 1});
  BOOST_TEST(std::vector(split.strides().begin(), split.strides().end()) == At({4, 2, 1}));
  BOOST_TEST(broadcast_to(ones({}), {1 << 30, 1 << 30}).at<int>({5, -1}) == 1);
  Tensor repeated = broadcast_to(ones({1}), {3});
  repeated.mutable_data<double>()[0] = 2;
  BOOST_TEST(same(repeated, {2.0, 1.0, 1.0}));
}

BOOST_AUTO_TEST_CASE(joins_promote_and_kron_multiplies_blocks) {
  BOOST_TEST(same(concatenate({Tensor{1}, Tensor(), Tensor{0.5F}}, 0), {1.0, 0.5}));
  BOOST_TEST(
      same(kron(Tensor{{1, 2}, {3, 4}}, Tensor{1, 10}), Tensor{{1, 10, 2, 20}, {3, 30, 4, 40}}));
  BOOST_TEST(squeeze(zeros({1, 2, 1}), {0, -1}).shape() == Shape{2});
  BOOST_TEST(reshape(zeros({0, 3}), {-1, 2}).shape() == Shape({0, 2}));
}

BOOST_AUTO_TEST_CASE(misuse_throws) {
  const Tensor x = zeros({2, 3});
  BOOST_TEST(throws<ShapeError>([&] { reshape(x, {4, -1}); }, {"(2, 3)", "(4, -1)"}));
  BOOST_TEST(throws<ShapeError>([&] { reshape(x, {3}); }));
  BOOST_TEST(throws<ShapeError>([&] { reshape(x, {-1, -1}); }));
  BOOST_TEST(throws<ShapeError>([&] { reshape(x, {0, -1}); }));
  BOOST_TEST(throws<ShapeError>([&] { transpose(x, {0}); }));
  BOOST_TEST(throws<ShapeError>([&] { broadcast_to(x, {3}); }));
  BOOST_TEST(throws<ShapeError>([&] { return ones({2, 3}) - ones({2}); }, {"KeepDims::yes"}));
  BOOST_TEST(throws<ShapeError>([&] { squeeze(x, 0); }));
  BOOST_TEST(throws<ShapeError>([&] { concatenate({x, zeros({2, 4})}, 0); }, {"(2, 3)", "(2, 4)"}));
  BOOST_TEST(throws<ShapeError>([&] { stack({x, zeros({3, 2})}, 0); }));
  BOOST_TEST(throws<ShapeError>([] { concatenate(std::vector<Tensor>(), 0); }));
  BOOST_TEST(throws<ValueError>([&] { slice(x, 0, {.step = 0}); }));
  BOOST_TEST(throws<IndexError>([&] { select(x, 0, 2); }));
  BOOST_TEST(throws<IndexError>([&] { take(x, Tensor{-4}, 1); }));
  BOOST_TEST(throws<DTypeError>([&] { take(x, Tensor{true}, 1); }));
}

BOOST_AUTO_TEST_CASE(taking_from_a_view_costs_the_result) {
  const Index n = Index{1} << 20;
  const Tensor rows = broadcast_to(arange(n), {n, n});
  BOOST_TEST(allclose(take(rows, Tensor{5}, 0), arange(n), 0, 0));
  BOOST_TEST(allclose(take(transpose(rows), Tensor{5}, 0), full({1, n}, 5), 0, 0));
  BOOST_TEST(allclose(take(rows, Tensor{5, -1}, 1), Tensor{Index{5}, n - 1}, 0, 0));
  BOOST_TEST(take(rows, arange(0), 0).shape() == Shape({0, n}));
  BOOST_TEST((sparse_zeros({n, n}) * rows).nnz() == 0);
  BOOST_TEST((sparse_zeros({n, n}) / transpose(rows)).nnz() == 0);

  Rng rng(1);
  const Tensor positions{{7, 0}, {7, -2}};
  for (const DType dtype : kAllDTypes) {
    const Tensor x = random_values(rng, {21, 22, 23}, dtype);
    for (const int axis : {0, 1, 2}) {
      BOOST_TEST(same_bits(take(scrambled(rng, x), positions, axis), take(x, positions, axis)));
      if (dtype != DType::float64) continue;
      const auto loss = [&](const Tensor& v) { return sum(square(take(v, positions, axis))); };
      BOOST_TEST(same_bits(grad(loss)(scrambled(rng, x)), grad(loss)(x)));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
