// Shifts, parts of matrices, banded and block matrices, and inner products, against their
// definitions.
#include "support/support.hpp"

namespace sparsor::test {
namespace {

using Coordinate = std::vector<Index>;

/// `op` gives what `element` says, for both kinds.
template <class Op>
void check_both(Rng& rng, const SparseTensor& s, const Shape& shape, const Op& op,
                const std::function<Exact(Coordinate)>& element) {
  const Tensor want = tabulate(shape, s.dtype(), element);
  BOOST_TEST(same(op(scrambled(rng, to_dense(s))), want));
  if constexpr (std::same_as<decltype(op(s)), Tensor>) {
    BOOST_TEST(same(op(s), want));
  } else {
    BOOST_TEST(same(to_dense(op(s)), want));
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(matrices_suite)

BOOST_AUTO_TEST_CASE(pad_roll_and_flip) {
  Rng rng(1);
  for (int trial = 0; trial < 100; ++trial) {
    const SparseTensor s =
        random_stored(rng, random_shape(rng, 1, 3), random_dtype(rng), below(rng, 2));
    const int axis = static_cast<int>(below(rng, s.rank()));
    const Index extent = s.shape()[axis];
    const Index before = below(rng, 3);
    const Index shift = below(rng, 21) - 10;
    const Lookup of_x(to_dense(s));
    BOOST_TEST_INFO_SCOPE("trial " << trial);
    Coordinate longer(s.shape().begin(), s.shape().end());
    longer[axis] += before + 2;
    check_both(
        rng, s, longer, [&](const auto& x) { return pad(x, axis, before, 2, trial % 2); },
        [&](Coordinate at) {
          at[axis] -= before;
          return at[axis] >= 0 && at[axis] < extent ? of_x(at) : Exact(trial % 2);
        });
    check_both(
        rng, s, s.shape(), [&](const auto& x) { return roll(x, axis, shift); },
        [&](Coordinate at) {
          at[axis] = (at[axis] - shift + (10 * extent)) % extent;
          return of_x(at);
        });
    check_both(
        rng, s, s.shape(), [&](const auto& x) { return flip(x, axis - s.rank()); },
        [&](Coordinate at) {
          at[axis] = extent - 1 - at[axis];
          return of_x(at);
        });
  }
  BOOST_TEST(throws<ValueError>([] { pad(ones(2), 0, -1, 0); }, {"pad", "slice"}));
  BOOST_TEST(throws<LimitError>([] { pad(sparse_eye(2), 0, INT64_MAX, INT64_MAX); }, {"pad"}));
  BOOST_TEST(same(roll(Tensor{1, 2, 3}, 0, INT64_MIN), {3, 1, 2}));
}

BOOST_AUTO_TEST_CASE(triangles_and_diagonals) {
  Rng rng(2);
  for (int trial = 0; trial < 100; ++trial) {
    const SparseTensor s =
        random_stored(rng, random_shape(rng, 2, 4), random_dtype(rng), trial % 3 == 0);
    const Index offset = below(rng, 9) - 4;
    const Lookup of_x(to_dense(s));
    const auto lead = [](const Coordinate& at) { return at.back() - at.end()[-2]; };
    BOOST_TEST_INFO_SCOPE("trial " << trial);
    check_both(
        rng, s, s.shape(), [&](const auto& x) { return triu(x, offset); },
        [&](const Coordinate& at) { return lead(at) >= offset ? of_x(at) : Exact(); });
    check_both(
        rng, s, s.shape(), [&](const auto& x) { return tril(x, offset); },
        [&](const Coordinate& at) { return lead(at) <= offset ? of_x(at) : Exact(); });
    Coordinate shape(s.shape().begin(), s.shape().end());
    std::swap(shape.back(), shape.end()[-2]);
    check_both(
        rng, s, shape, [](const auto& x) { return matrix_transpose(x); },
        [&](Coordinate at) {
          std::swap(at.back(), at.end()[-2]);
          return of_x(at);
        });
    const Index top = std::max<Index>(-offset, 0);
    shape.pop_back();
    shape.back() = std::max<Index>(std::min(s.shape()[-2] - top, s.shape()[-1] - top - offset), 0);
    check_both(
        rng, s, shape, [&](const auto& x) { return matrix_diagonal(x, offset); },
        [&](Coordinate at) {
          at.back() += top;
          at.push_back(at.back() + offset);
          return of_x(at);
        });
    const Tensor total = sum(matrix_diagonal(s), -1);
    BOOST_TEST(near(trace(s), total, 4 * epsilon_of(s.dtype()), 2));
    BOOST_TEST(near(trace(to_dense(s)), total, 4 * epsilon_of(s.dtype()), 2));
  }
  BOOST_TEST(same(triu(Tensor{{kNan, 1.0}, {kInf, 2.0}}, INT64_MAX), zeros({2, 2})));
  BOOST_TEST(trace(pad(pad(sparse_eye(3), 0, kHuge, 0), 1, kHuge, 0)).item<double>() == 3);
  BOOST_TEST(throws<ShapeError>([] { tril(ones(3)); }, {"tril", "(3)"}));
}

BOOST_AUTO_TEST_CASE(banded_matrices) {
  Rng rng(3);
  for (int trial = 0; trial < 100; ++trial) {
    const Shape shape{below(rng, 7), below(rng, 7)};
    const std::vector<Index> offsets =
        slice(random_permutation(15, rng()) - 7, {{0, 1 + below(rng, 5)}}).to_vector<Index>();
    std::vector<Tensor> diagonals;
    diagonals.reserve(offsets.size());
    while (diagonals.size() < offsets.size())
      diagonals.push_back(1 + random_uniform(below(rng, 2) == 0 ? 1 : 6, rng()));
    const Tensor want = tabulate(shape, DType::float64, [&](const Coordinate& at) -> Exact {
      const Index k = std::ranges::find(offsets, at[1] - at[0]) - offsets.begin();
      if (k == std::ssize(offsets)) return 0;
      return diagonals[k].at<double>({std::min(at[0], at[1]) % diagonals[k].size()});
    });
    BOOST_TEST(same_bits(sparse_diags(diagonals, offsets, shape), to_sparse(want)));
  }
  BOOST_TEST(
      same(to_dense(sparse_diags(Tensor{-1, 2, 0}, {-1, 0, 1}, {2, 2})), Tensor{{2, 0}, {-1, 2}}));
  BOOST_TEST(same(to_dense(sparse_diags(Tensor{{1, 2}, {3, 4}}, {0, 1}, {2, 3})),
                  Tensor{{1, 3, 0}, {0, 2, 4}}));
  BOOST_TEST(same_bits(sparse_diags(ones(3), {0}, {3, 3}), sparse_eye(3)));
  BOOST_TEST(same_bits(sparse_diags({ones(3)}, {0}, {3, 3}), sparse_eye(3)));
  BOOST_TEST(sparse_diags(ones(2), {1 - kHuge, kHuge - 2}, {kHuge, kHuge}).nnz() == 3);
  BOOST_TEST(throws<ShapeError>([] { sparse_diags(ones(2), {0}, {3, 3}); }, {"1 or 3"}));
  BOOST_TEST(throws<ValueError>([] { sparse_diags(ones(2), {1, 1}, {3, 3}); }, {"twice"}));
  BOOST_TEST(
      throws<LimitError>([] { sparse_diags(ones(1), {0}, {kHuge, kHuge}); }, {"sparse_diags"}));
}

BOOST_AUTO_TEST_CASE(block_matrices) {
  const SparseTensor a = to_sparse(Tensor{{1, 2}, {0, 3}});
  const SparseTensor b = to_sparse(Tensor({4, 5}, {1, 2}));
  BOOST_TEST(same_bits(sparse_block({{a, transpose(b)}, {b, std::nullopt}}),
                       to_sparse(Tensor{{1, 2, 4}, {0, 3, 5}, {4, 5, 0}})));
  BOOST_TEST(same(to_dense(sparse_block({{b - 4, std::nullopt}, {std::nullopt, b}})),
                  Tensor{{0, 1, 0, 0}, {0, 0, 4, 5}}));
  BOOST_TEST(throws<ShapeError>([&] { sparse_block({{a, b}}); }, {"(1, 2)", "row 0"}));
  BOOST_TEST(
      throws<ShapeError>([&] { sparse_block({{a, std::nullopt}}); }, {"column 1", "sparse_zeros"}));
  BOOST_TEST(throws<ShapeError>([&] { sparse_block({{a, a}, {a}}); }, {"row 1"}));
}

BOOST_AUTO_TEST_CASE(a_batch_along_the_diagonal_and_back) {
  const Tensor blocks = reshape(arange(12), {2, 2, 3});
  const SparseTensor a = sparse_block_diag(blocks);
  BOOST_TEST(a.nnz() == 12);
  BOOST_TEST(same(
      to_dense(a),
      astype(
          Tensor{{0, 1, 2, 0, 0, 0}, {3, 4, 5, 0, 0, 0}, {0, 0, 0, 6, 7, 8}, {0, 0, 0, 9, 10, 11}},
          DType::int64)));
  BOOST_TEST(same(einsum("pipj->pij", reshape(a, {2, 2, 2, 3})), blocks));
  BOOST_TEST(sparse_block_diag(zeros({4, 0, 2})).shape() == Shape({0, 8}));
  BOOST_TEST(
      throws<ShapeError>([] { sparse_block_diag(eye(2)); }, {"sparse_block_diag", "(2, 2)"}));
  const SparseTensor wide = to_sparse(Tensor({1, 2}, {1, 2}));
  const SparseTensor tall = to_sparse(Tensor({0.5, 0.0}, {2, 1}));
  BOOST_TEST(same(to_dense(sparse_block_diag({wide, sparse_zeros({0, 1}), tall})),
                  Tensor{{1.0, 2.0, 0.0, 0.0}, {0.0, 0.0, 0.0, 0.5}, {0.0, 0.0, 0.0, 0.0}}));
  BOOST_TEST(
      same(to_dense(sparse_block_diag({wide + 1, wide})), Tensor{{2, 3, 0, 0}, {0, 0, 1, 2}}));
  BOOST_TEST(same_bits(concatenate({wide, wide}), concatenate({wide, wide}, 0)));
  BOOST_TEST(throws<ShapeError>([&] { sparse_block_diag({wide, sparse_zeros({3})}); }, {"(3)"}));
  BOOST_TEST(throws<LimitError>(
      [] { sparse_block_diag(std::vector(4, sparse_zeros({1, Index{1} << 61}))); }));
}

BOOST_AUTO_TEST_CASE(kron_of_a_sparse_and_a_dense_operand) {
  const SparseTensor s = random_sparse({3, 4}, 5, 1);
  const Tensor d = random_normal({2, 3}, 2);
  BOOST_TEST(same(to_dense(kron(s, d)), kron(to_dense(s), d)));
  BOOST_TEST(same(to_dense(kron(d, s)), kron(d, to_dense(s))));
}

BOOST_AUTO_TEST_CASE(inner_products_of_any_kinds) {
  Rng rng(4);
  for (int trial = 0; trial < 100; ++trial) {
    const Shape shape = random_shape(rng, 0, 3);
    const SparseTensor s = random_stored(rng, shape, random_dtype(rng), below(rng, 2));
    const SparseTensor t = random_stored(rng, shape, random_dtype(rng), below(rng, 2));
    const Tensor x = to_dense(s);
    const Tensor y = to_dense(t);
    std::array<Exact, 2> totals{};
    for_each_coordinate(shape, [&, a = Lookup(x), b = Lookup(y)](const Coordinate& at) {
      totals[0] += a(at) * b(at);
      totals[1] += std::conj(a(at)) * b(at);
    });
    const DType dtype = sum(x * y).dtype();
    const std::array got{dot(x, y), vdot(x, y), dot(s, y), vdot(s, y),
                         dot(x, t), vdot(x, t), dot(s, t), vdot(s, t)};
    for (std::size_t k = 0; k < got.size(); ++k)
      BOOST_TEST(near(got[k], tensor_of({totals[k % 2]}, {}, dtype), 4 * epsilon_of(dtype),
                      4.0 * x.size()));
  }
  BOOST_TEST(dot(Tensor{1 << 20}, Tensor{1 << 20}).item<Index>() == kHuge);
  BOOST_TEST(throws<ShapeError>([] { dot(eye(2), ones(2)); }, {"dot", "matmul"}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
