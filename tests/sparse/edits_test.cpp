// Edits and selections of both kinds of tensor, against loops over the elements.
#include "support/patterns.hpp"

namespace sparsor::test {
namespace {

using Coordinate = std::vector<Index>;

Slice random_slice(Rng& rng, Index extent) {
  const auto bound = [&] {
    return below(rng, 3) == 0 ? std::optional<Index>() : below(rng, (2 * extent) + 3) - extent - 1;
  };
  return {bound(), bound(), std::array<Index, 5>{1, 1, 2, -1, -3}[below(rng, 5)]};
}

/// x after each value has been combined, in order, with the element whose number `targets` gives.
Tensor written(const Tensor& x, const Tensor& targets, const Tensor& values, bool adds = false) {
  std::vector<Exact> all = exact_values(x);
  const std::vector<Exact> given = exact_values(broadcast_to(values, targets.shape()));
  for (auto next = given.begin(); const Index target : targets.to_vector<Index>())
    all[target] = *next++ + (adds ? all[target] : Exact());
  return tensor_of(all, x.shape(), x.dtype());
}

Tensor numbered(const Tensor& x) { return reshape(arange(x.size()), x.shape()); }

/// `edit` takes a tensor of either kind and any values, and writes where `targets` says.
template <class Edit>
void check_edit(Rng& rng, const SparseTensor& s, const Tensor& targets, const Edit& edit) {
  const Tensor x = to_dense(s);
  const Shape shape = below(rng, 2) == 0 ? targets.shape() : Shape{};
  const SparseTensor values = random_stored(rng, shape, s.dtype(), below(rng, 2));
  const Tensor want = written(x, targets, to_dense(values));
  BOOST_TEST(same(edit(scrambled(rng, x), scrambled(rng, to_dense(values))), want));
  BOOST_TEST(same(edit(x, values), want));
  BOOST_TEST(same(to_dense(edit(s, values)), want));
  BOOST_TEST(same(to_dense(edit(s, to_dense(values))), want));
  for (const int number : {0, 1}) {
    BOOST_TEST(same(edit(copy(x), number), written(x, targets, scalar(number))));
    BOOST_TEST(same(to_dense(edit(s, number)), written(x, targets, scalar(number))));
  }
  BOOST_TEST(shares_pattern(edit(s, s.fill()), s));
  BOOST_TEST(same_bits(x, to_dense(s)));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(edits_suite)

BOOST_AUTO_TEST_CASE(slices_of_several_axes_are_read_and_written) {
  Rng rng(1);
  for (int trial = 0; trial < 200; ++trial) {
    const SparseTensor s =
        random_stored(rng, random_shape(rng, 0, 3), random_dtype(rng), trial % 3 == 0);
    std::vector<Slice> ranges;
    Tensor targets = numbered(to_dense(s));
    for (int axis = 0; axis < s.rank() - (trial % 2); ++axis)
      targets = slice(targets, axis, ranges.emplace_back(random_slice(rng, s.shape()[axis])));
    BOOST_TEST_INFO_SCOPE("trial " << trial);
    const Tensor part = take(reshape(to_dense(s), {-1}), targets, 0);
    BOOST_TEST(same(slice(to_dense(s), ranges), part));
    BOOST_TEST(same(to_dense(slice(s, ranges)), part));
    check_edit(rng, s, targets, [&]<class X>(X&& x, const auto& v) {
      return with_slice(std::forward<X>(x), ranges, v);
    });
  }
}

BOOST_AUTO_TEST_CASE(put_and_scatter_add_at_positions_that_repeat) {
  Rng rng(2);
  for (int trial = 0; trial < 200; ++trial) {
    const Shape shape = trial % 4 == 0 ? Shape{2, 30, 3} : random_shape(rng, 1, 3);
    const SparseTensor s = random_stored(rng, shape, random_dtype(rng), trial % 3 == 0);
    const int axis = static_cast<int>(below(rng, s.rank())) - (trial % 2 * s.rank());
    const Index extent = shape[axis];
    if (extent == 0) continue;
    const Tensor positions = random_integers(random_shape(rng, 0, 2), -extent, extent, rng());
    const Tensor targets = take(numbered(to_dense(s)), positions, axis);
    BOOST_TEST_INFO_SCOPE("trial " << trial);
    check_edit(rng, s, targets, [&]<class X>(X&& x, const auto& v) {
      return put(std::forward<X>(x), positions, axis, v);
    });
    const Tensor x =
        astype(random_values(rng, shape, DType::int32), trial % 2 == 0 ? s.dtype() : DType::int32);
    const Tensor values = random_values(rng, targets.shape(), DType::boolean);
    BOOST_TEST(same(scatter_add(scrambled(rng, x), positions, axis, values),
                    written(x, targets, values, true)));
  }
}

BOOST_AUTO_TEST_CASE(large_edits_split_between_threads) {
  for (const auto& [shape, axis] :
       {std::pair<Shape, int>{{9001}, 0}, {{701, 9}, 0}, {{2, 301}, 1}}) {
    const Tensor x = floor(9 * random_uniform(shape, 1));
    const Tensor positions =
        random_integers({70000 / (axis == 0 ? x.size() / shape[0] : 1)}, 0, shape[axis], 2);
    const Tensor targets = take(numbered(x), positions, axis);
    const Tensor values = floor(9 * random_uniform(targets.shape(), 3));
    BOOST_TEST(same(put(x, positions, axis, values), written(x, targets, values)));
    BOOST_TEST(same(scatter_add(x, positions, axis, values), written(x, targets, values, true)));
    BOOST_TEST(same_on_any_threads([&] { return put(x, positions, axis, values); }));
    BOOST_TEST(same_on_any_threads([&] { return scatter_add(x, positions, axis, values / 3); }));
  }
}

BOOST_AUTO_TEST_CASE(an_edit_of_an_expiring_tensor_costs_the_edit) {
  const std::vector<int> rows{7, 500, 7};
  const auto edits = [&](Tensor table) {
    const Tensor slope =
        grad([](const Tensor& some) { return sum(square(some)); })(take(table, rows, 0));
    table = scatter_add(std::move(table), rows, 0, -0.25 * slope);
    table = put(std::move(table), {1, 2}, 0, {1.0, 2.0, 3.0, 4.0});
    return with_slice(std::move(table), {{3, 5}, {1}}, 9);
  };
  Tensor table = ones({100000, 4});
  const double* address = table.data<double>().data();
  const Cost cost = cost_of([&] { table = edits(std::move(table)); });
  BOOST_TEST(std::max(cost.bytes, cost.steps) < 5000);
  BOOST_TEST(table.data<double>().data() == address);
  BOOST_TEST(same(
      take(table, {7, 500, 2, 4}, 0),
      Tensor{
          {0.0, 0.0, 0.0, 0.0}, {0.5, 0.5, 0.5, 0.5}, {1.0, 2.0, 3.0, 4.0}, {1.0, 9.0, 9.0, 9.0}}));
}

BOOST_AUTO_TEST_CASE(the_gradient_of_a_loop_of_edits_costs_the_edits) {
  const auto cost = [](Index n) {
    const auto loss = [n](const Tensor& x) {
      Tensor y = zeros({n, 4});
      for (Index i = 0; i < n; i += 2) {
        y = with_slice(std::move(y), {{i, i + 1}}, x);
        y = put(std::move(y), {i + 1}, 0, 2 * x);
      }
      return sum(y);
    };
    return cost_of(
        [&] { BOOST_TEST(same(grad(loss)(ones(4)), full(4, 1.5 * static_cast<double>(n)))); });
  };
  BOOST_TEST(costs_at_most(11, cost(100), cost(1000)));
}

BOOST_AUTO_TEST_CASE(so_does_that_of_a_history_whose_rows_are_read_back) {
  const auto last_of = [](const Tensor& rate, Index n) {
    Tensor u = ones({n + 1, 4});
    for (Index i = 0; i < n; ++i) {
      const Tensor next = rate * select(u, 0, i);
      u = put(std::move(u), i + 1, 0, next);
    }
    return sum(take(u, {0, n}, 0));
  };
  for (const bool is_replayed : {false, true}) {
    const auto cost = [&](Index n) {
      const auto loss = [&](const Tensor& rate) {
        return is_replayed ? checkpoint(last_of)(rate, n) : last_of(rate, n);
      };
      return cost_of([&] { BOOST_TEST(grad(loss)(1).item<Index>() == 4 * n); });
    };
    BOOST_TEST(costs_at_most(11, cost(100), cost(1000)));
  }
}

BOOST_AUTO_TEST_CASE(values_may_come_from_the_tensor_itself) {
  Tensor u{1, 2, 3, 4};
  const Tensor twin = u;
  u = with_slice(std::move(u), {{1}}, slice(u, {{0, -1}}));  // NOLINT(bugprone-use-after-move)
  BOOST_TEST(same(u, {1, 1, 2, 3}));
  u = put(std::move(u), {3, 2, 1, 0}, 0, u);  // NOLINT(bugprone-use-after-move)
  BOOST_TEST(same(u, {3, 2, 1, 1}));
  BOOST_TEST(same(twin, {1, 2, 3, 4}));
}

BOOST_AUTO_TEST_CASE(a_refused_edit_loses_nothing) {
  Tensor u{1, 2, 3};
  // NOLINTBEGIN(bugprone-use-after-move): that it is still whole is the point
  BOOST_TEST(throws<ShapeError>([&] { with_slice(std::move(u), {{}, {}}, 0); },
                                {"with_slice", "2 ranges"}));
  BOOST_TEST(throws<ShapeError>([&] { with_slice(std::move(u), {{1}}, u); }, {"(2)", "(3)"}));
  BOOST_TEST(throws<DTypeError>([&] { put(std::move(u), {0}, 0, ones({})); }, {"put", "float64"}));
  BOOST_TEST(throws<ValueError>([&] { put(std::move(u), {0}, 0, 0.5); }, {"put", "0.5"}));
  BOOST_TEST(
      throws<IndexError>([&] { scatter_add(std::move(u), {0, 3}, 0, 1); }, {"scatter_add", "3"}));
  BOOST_TEST(same(u, {1, 2, 3}));
  // NOLINTEND(bugprone-use-after-move)
  BOOST_TEST(throws<LimitError>([] { put(sparse_zeros({kHuge, kHuge}), {0}, 0, 1); }, {"put"}));
}

BOOST_AUTO_TEST_CASE(compress_and_nonzero_take_masks_of_either_kind) {
  Rng rng(3);
  for (int trial = 0; trial < 40; ++trial) {
    const SparseTensor s = random_stored(rng, random_shape(rng, 1, 3), random_dtype(rng));
    const SparseTensor keep = random_stored(rng, {s.shape()[-1]}, DType::boolean, trial % 2);
    const Tensor places = nonzero(to_dense(keep));
    BOOST_TEST(same(nonzero(keep), places));
    BOOST_TEST(same(compress(to_dense(s), keep, -1), take(to_dense(s), places, -1)));
    BOOST_TEST(same_bits(compress(s, to_dense(keep), -1), take(s, places, -1)));
  }
  BOOST_TEST(take(ones(2), {{0}, {1}}, 0).shape() == Shape({2, 1}));
  BOOST_TEST(throws<DTypeError>([] { take(ones(2), {true, false}, 0); }));
  BOOST_TEST(throws<DTypeError>([] { take(ones(2), ones(2) > 0, 0); }, {"take", "compress"}));
  BOOST_TEST(throws<DTypeError>([] { compress(ones(2), Tensor{0, 1}, 0); }, {"compress", "bool"}));
  BOOST_TEST(throws<ShapeError>([] { compress(ones(2), Tensor{true}, 0); }, {"(1)", "(2)"}));
  BOOST_TEST(throws<ShapeError>([] { compress(eye(2), eye(2) > 0, 0); }, {"vector", "reshape"}));
  BOOST_TEST(same(segment_max(Tensor{1, 5, 3}, std::vector<std::size_t>{1, 0, 1}, 2), {5, 3}));
}

BOOST_AUTO_TEST_CASE(take_along_axis_reads_each_line_at_its_own_positions) {
  Rng rng(4);
  for (int trial = 0; trial < 60; ++trial) {
    const Shape shape = trial < 3 ? Shape{41, 37, 29} : random_shape(rng, 1, 3);
    const int axis = trial % static_cast<int>(shape.size());
    if (shape[axis] == 0) continue;
    Coordinate extents(shape.begin(), shape.end());
    extents[below(rng, std::ssize(extents))] = 1;
    extents[axis] = trial < 3 ? 45 : below(rng, 4);
    const Tensor x = scrambled(rng, random_values(rng, shape, random_dtype(rng)));
    const Tensor positions = random_integers(extents, 0, shape[axis], rng());
    const Tensor got = take_along_axis(x, positions - (trial % 2 * shape[axis]), axis);
    const auto element = [&, of_x = Lookup(x), place = Lookup(positions)](Coordinate at) {
      at[axis] = static_cast<Index>(place(at).real());
      return of_x(at);
    };
    BOOST_TEST(got.shape()[axis] == extents[axis]);
    BOOST_TEST(same(got, tabulate(got.shape(), x.dtype(), element)));
  }
  BOOST_TEST(throws<ShapeError>([] { take_along_axis(eye(2), Tensor{0}, 0); }, {"rank"}));
  BOOST_TEST(
      throws<IndexError>([] { take_along_axis(ones(2), Tensor{2}, 0); }, {"take_along_axis"}));
}

BOOST_AUTO_TEST_CASE(sparse_where_is_the_dense_one) {
  Rng rng(5);
  for (int trial = 0; trial < 300; ++trial) {
    const Shape shape = random_shape(rng, 0, 3);
    const auto draw = [&] {
      return random_stored(rng, below(rng, 2) == 0 ? shape : partner_of(rng, shape),
                           random_dtype(rng), below(rng, 2));
    };
    const std::array s{draw(), draw(), draw()};
    const std::array x{to_dense(s[0]), to_dense(s[1]), to_dense(s[2])};
    BOOST_TEST_INFO_SCOPE("trial " << trial);
    try {
      where(x[0], x[1], x[2]);
    } catch (const ShapeError&) {
      BOOST_TEST(throws<ShapeError>([&] { where(s[0], s[1], s[2]); }, {"where"}));
      continue;
    }
    BOOST_TEST(same(to_dense(where(s[0], s[1], s[2])), where(x[0], x[1], x[2])));
    BOOST_TEST(same(to_dense(where(s[0], s[1], 0)), where(x[0], x[1], 0)));
    BOOST_TEST(same(to_dense(where(s[0], 0.5, s[2])), where(x[0], 0.5, x[2])));
    BOOST_TEST(same(to_dense(where(s[0], 2, 0)), where(x[0], 2, 0)));
    BOOST_TEST(same(to_dense(where(x[0], s[1], s[2])), where(x[0], x[1], x[2])));
    BOOST_TEST(same(to_dense(where(x[0], s[1], 0)), where(x[0], x[1], 0)));
    BOOST_TEST(same(to_dense(where(x[0], 0.5, s[2])), where(x[0], 0.5, x[2])));
  }
  const SparseTensor s = random_sparse({kHuge, kHuge}, 9, 1);
  BOOST_TEST(shares_pattern(where(s > 0.5, s, 0), s));
  BOOST_TEST(where(sum(s, 1, KeepDims::yes) > 0, s, 0).nnz() == 9);
  const SparseTensor tall = random_sparse({kHuge, 2}, 9, 1);
  BOOST_TEST(shares_pattern(where(Tensor{true, false}, tall, 0), tall));
}

BOOST_AUTO_TEST_CASE(map_stored_leaves_the_fill) {
  const SparseTensor s = to_sparse(Tensor{0.0, 3.0}) + 1;
  BOOST_TEST(same(to_dense(map_stored<double>(s, [](auto v) { return 1 / v; })), {1.0, 0.25}));
  BOOST_TEST(same(to_dense(map_stored(s, [](int v) { return -v; })), {1, -4}));
  BOOST_TEST(same(to_dense(map(s, [](const double& v) { return -v; })), {-1.0, -4.0}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
