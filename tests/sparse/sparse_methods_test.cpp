// Ops whose method depends on sizes and on the indices that exist, against their dense forms.
#include <thread>

#include "backend/products.hpp"
#include "dense/access.hpp"
#include "sparse/access.hpp"
#include "sparse/products.hpp"
#include "support/patterns.hpp"
#include "support/reduction_table.hpp"

namespace sparsor::test {
namespace {

/// The numbers are positive, so the dense form tells the pattern too.
Check is_sparse_form(const SparseTensor& got, const Tensor& want) {
  return same_bits(got, to_sparse(want));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(sparse_methods_suite)

BOOST_AUTO_TEST_CASE(pieces_are_the_same_by_scan_and_by_index) {
  Rng rng(1);
  for (int trial = 0; trial < 60; ++trial) {
    const Shape shape = std::array{Shape{300, 400}, Shape{5, 700, 6}, Shape{1, 3, 3000}}[trial % 3];
    const SparseTensor x = scattered_numbers(rng, shape, Index{20} << below(rng, 9));
    const Tensor dense = to_dense(x);
    const int axis = static_cast<int>(below(rng, x.rank()));
    const Index extent = shape[axis];
    for (int call = 0; call < 6; ++call) {
      const Index start = below(rng, extent);
      const Index step = std::array{1, 1, -1, 2, -7, 150}[below(rng, 6)];
      const Slice range{start, start + (step * (Index{1} << below(rng, 9))), step};
      BOOST_TEST(is_sparse_form(slice(x, axis, range), slice(dense, axis, range)));
      const Tensor drawn =
          astype(random_uniform({Index{1} << below(rng, 8)}, rng()) * extent, DType::int64);
      const Tensor distinct = nonzero(segment_sum(ones(drawn.shape()), drawn, extent) > 0);
      for (const Tensor& positions :
           {drawn, reshape(distinct, {-1}), slice(reshape(distinct, {-1}), 0, {{}, {}, -1})})
        BOOST_TEST(is_sparse_form(take(x, positions, axis), take(dense, positions, axis)));
    }
    for (int turn = 0; turn < 2; ++turn) BOOST_TEST(same(diagonal(x), diagonal(dense)));
    BOOST_TEST(is_sparse_form(concatenate({x, 2 * x, x}, axis),
                              concatenate({dense, 2 * dense, dense}, axis)));
  }
}

BOOST_AUTO_TEST_CASE(intersections_of_like_and_unlike_lengths) {
  Rng rng(2);
  const SparseTensor a = scattered_numbers(rng, {500, 600}, 100000);
  const Tensor dense = to_dense(a);
  std::vector<SparseTensor> others{prune(a, 1), scattered_numbers(rng, {600}, 3),
                                   scattered_numbers(rng, {600}, 300),
                                   scattered_numbers(rng, {500, 1}, 3)};
  for (const Index entries : {0, 10, 3000, 20000, 250000})
    others.push_back(scattered_numbers(rng, {500, 600}, entries));
  for (const SparseTensor& b : others) {
    const Tensor want = dense * to_dense(b);
    BOOST_TEST(is_sparse_form(a * b, want));
    BOOST_TEST(is_sparse_form(b * a, want));
    BOOST_TEST(is_sparse_form(logical_and(a, b), want > 0));
    const auto loss = [&](const SparseTensor& x) { return sum(x * b); };
    BOOST_TEST(same(to_dense(grad(loss)(a)), (dense > 0) * to_dense(b)));
    if (b.shape() == a.shape())
      BOOST_TEST(same_bits(spread_out(a) * spread_out(b), spread_out(a * b)));
  }
  BOOST_TEST(shares_pattern(others[0] * a, others[0]));
  BOOST_TEST(same_on_any_threads([&] { return (a * others.back()).values(); }));
}

BOOST_AUTO_TEST_CASE(columns_fold_into_a_table) {
  Rng rng(3);
  for (const Shape& shape : {Shape{300, 2000}, Shape{20000, 9}}) {
    const SparseTensor pattern = scattered_numbers(rng, shape, 140000) * (arange(shape[1]) > 0);
    const SparseTensor kept = prune(pattern);
    for (const DType dtype : {DType::int32, DType::float64, DType::complex64}) {
      const SparseTensor x = kept.with_values(random_values(rng, {kept.nnz()}, dtype));
      for (const ReductionRow& row : reduction_rows()) {
        if ((is_complex(dtype) && !row.takes_complex) || row.name == "prod") continue;
        BOOST_TEST_INFO_SCOPE(row.name << ' ' << dtype);
        const Tensor want = row.dense(to_dense(x), 0, KeepDims::no);
        BOOST_TEST(near(to_dense(row.sparse(x, 0, KeepDims::no)), want,
                        64 * epsilon_of(want.dtype()), 30));
      }
      BOOST_TEST(same_on_any_threads([&] { return variance(x, 0).values(); }));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_long_column_loses_no_digits) {
  const Index n = 1 << 18;
  const SparseTensor pattern = to_sparse(ones({n, 2}));
  for (const DType dtype : {DType::float32, DType::float64}) {
    const Tensor tenth = full({}, 0.1, dtype);
    const SparseTensor x = pattern.with_values(broadcast_to(tenth, {2 * n}));
    BOOST_TEST(near(sum(x, 0).values(), broadcast_to(tenth * n, {2}), epsilon_of(dtype)));
  }
}

BOOST_AUTO_TEST_CASE(kron_of_matrices_with_empty_and_heavy_rows) {
  Rng rng(4);
  const SparseTensor a =
      with_hub(rng, 40) * expand_dims(to_sparse(1.0 * (mod(arange(40), 5) > 0)), 1);
  const SparseTensor b = scattered_numbers(rng, {30, 20}, 400);
  BOOST_TEST(is_sparse_form(kron(a, b), kron(to_dense(a), to_dense(b))));
  BOOST_TEST(
      is_sparse_form(kron(select(b, 0, 1), a), kron(to_dense(select(b, 0, 1)), to_dense(a))));
  BOOST_TEST(same_on_any_threads([&] { return kron(b, a).indices(); }));
}

BOOST_AUTO_TEST_CASE(stencils_go_by_their_diagonals) {
  Rng rng(5);
  const auto line = [](Index n, bool is_periodic) {
    const Tensor from = concatenate({arange(n), arange(n)}, 0);
    const Tensor to =
        from + concatenate({full({n}, -1, DType::int64), full({n}, 2, DType::int64)}, 0);
    const Tensor ends = stack({from, is_periodic ? mod(to, n) : clip(to, 0, n - 1)}, 1);
    return SparseTensor(ends, ones({2 * n}), {n, n}) + sparse_eye(n);
  };
  for (const bool is_periodic : {false, true}) {
    const SparseTensor grid = kron(line(190, is_periodic), sparse_eye(211)) +
                              kron(sparse_eye(190), line(211, is_periodic));
    const Index n = grid.shape()[0];
    // Empty rows and columns, and a few rows that break their runs.
    const SparseTensor pattern =
        concatenate({slice(grid + scattered_numbers(rng, {n, n}, 30), 1, {5, n - 300}),
                     sparse_zeros({70, n - 305})},
                    0);
    const SparseTensor a = pattern.with_values(small_numbers(rng, {pattern.nnz()}));
    const Tensor unused = zeros({a.shape()[0]});
    const detail::Pattern& own = *detail::pattern_of(a);
    BOOST_TEST_REQUIRE(
        detail::backend::try_stencil_spmv(detail::raw(a.values()), own, own.own_plans(), false,
                                          detail::raw(unused), detail::raw(copy(unused))));
    for (const int axis : {0, 1}) {
      const auto product = [&](const SparseTensor& m, const Tensor& v) {
        return axis == 1 ? matmul(m, v) : matmul(v, m);
      };
      const Tensor x = small_numbers(rng, {a.shape()[axis]});
      const Tensor want = to_dense(sum(a * expand_dims(x, 1 - axis), axis));
      const Complex z(1, 2);
      BOOST_TEST(same(product(a, x), want));
      BOOST_TEST(same(product(a, z * x), z * want));
      BOOST_TEST(same(product(z * a, z * x), z * z * want));
      BOOST_TEST(same_on_any_threads([&] { return product(a, sqrt(x)); }));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_masked_product_equals_the_whole_one_at_its_entries) {
  Rng rng(6);
  const SparseTensor mask = with_hub(rng, 1500) + scattered_numbers(rng, {1500, 1500}, 20000);
  const SparseTensor left = with_hub(rng, 1500) + arrow(rng, 1500);
  const SparseTensor right = with_hub(rng, 1500) + scattered_numbers(rng, {1500, 1500}, 15000);
  const SparseTensor ones_on_mask = mask.with_values(ones({mask.nnz()}, DType::boolean));
  for (const DType dtype : {DType::boolean, DType::int32, DType::float32, DType::complex128}) {
    const SparseTensor a = left.with_values(random_values(rng, {left.nnz()}, dtype));
    const SparseTensor b = right.with_values(random_values(rng, {right.nnz()}, dtype));
    const auto masked = [&] { return detail::masked_product(detail::pattern_of(mask), a, b); };
    BOOST_TEST(same(masked(), (ones_on_mask * to_dense(matmul(a, transpose(b)))).values()));
    BOOST_TEST(same_on_any_threads(masked));
  }
}

BOOST_AUTO_TEST_CASE(plans_may_be_released_while_other_threads_use_them) {
  Rng rng(7);
  const SparseTensor a = with_hub(rng, 300);
  const Tensor v = small_numbers(rng, {300});
  const auto work = [&] { return einsum("ij,jk,ki,k->i", a, transpose(a), a, v) + diagonal(a); };
  const Tensor want = work();
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int k = 0; k < 30; ++k) {
        wrong += allclose(work(), want, 0, 0) ? 0 : 1;
        if (k % 3 == 0) release_cached_memory();
      }
    });
  }
  threads.clear();
  BOOST_TEST(wrong == 0);
}

BOOST_AUTO_TEST_CASE(a_vector_times_long_rows) {
  for (const Index rows : {Index{40}, Index{9000}}) {
    // A third of the rows are empty, the first and the last among them.
    const Tensor kept = expand_dims(mod(arange(rows + 1), 3) > 0, 1);
    const SparseTensor a = prune(round(9 * random_sparse({rows + 1, 300}, 90 * rows, 1)) * kept);
    const Tensor v = round(9 * random_normal(rows + 1, 2));
    for (const Tensor& x : {v, make_complex(v, flip(v, 0))})
      BOOST_TEST(same(matmul(x, a), matmul(x, to_dense(a)) + 0));
  }
}

BOOST_AUTO_TEST_CASE(many_lookups_on_several_axes) {
  const SparseTensor cube = random_sparse({9, 40, 30, 20}, 30000, 1);
  const SparseTensor totals = sum(random_sparse(cube.shape(), 20000, 2), 0, KeepDims::yes);
  BOOST_TEST(same(to_dense(cube * totals), to_dense(cube * to_dense(totals)) + 0));
  BOOST_TEST(same_bits(cube / totals, cube / to_dense(totals)));
  BOOST_TEST(same(locate(cube, cube.indices()), arange(cube.nnz())));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
