// to_dense(op(s)) equals op(to_dense(s)), for elementwise ops, reductions and structure.
#include <cmath>

#include "support/reduction_table.hpp"

namespace sparsor::test {
namespace {

/// Small whole values tie, cancel and hit zero.
SparseTensor operand(Rng& rng, const Shape& shape, DType dtype) {
  const bool has_fill = below(rng, 2) == 0;
  const SparseTensor x = random_stored(
      rng, shape, dtype, has_fill ? (dtype == DType::boolean ? 1 : (2 * below(rng, 2)) - 1) : 0);
  return below(rng, 2) == 0
             ? x
             : x.with_values(astype(random_values(rng, {x.nnz()}, DType::int32), dtype));
}

Shape any_shape(Rng& rng, int trial, int least_rank = 0) {
  if (trial == 0) return {41, 37, 53};
  return trial == 1 ? Shape{3, 0, 2} : random_shape(rng, least_rank, 4);
}

/// Both give the same values, or both refuse. A sparse result must be sorted and distinct.
Check agree(const std::function<SparseTensor()>& sparse, const std::function<Tensor()>& dense,
            double roundings = 0, double terms = 0) {
  Tensor want;
  try {
    want = dense();
  } catch (const DTypeError&) {
    return throws<DTypeError>(sparse);
  } catch (const ValueError&) {
    return throws<ValueError>(sparse);
  } catch (const ShapeError&) {
    return throws<ShapeError>(sparse);
  }
  const SparseTensor got = sparse();
  if (!same(SparseTensor(got.indices(), got.values(), got.shape()).indices(), got.indices())) {
    return failure("the entries are out of order: ", got);
  }
  return near(to_dense(got), want, roundings * epsilon_of(want.dtype()), terms);
}

/// Zero where x has an unstored zero, as a numerator's quotient is.
Tensor masked_by(const SparseTensor& x, const Tensor& quotient) {
  return x.fill().as<Complex>() != 0.0
             ? quotient
             : where(to_dense(x.with_values(ones_like(x.values()))), quotient, false);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(sparse_algebra_suite)

BOOST_AUTO_TEST_CASE(binary_ops) {
  Rng rng(1);
  for (int k = 0; k <= static_cast<int>(BinaryOp::logical_xor); ++k) {
    const auto op = static_cast<BinaryOp>(k);
    for (int trial = k < 4 ? 0 : 1; trial < 40; ++trial) {
      SparseTensor a = operand(rng, any_shape(rng, trial), random_dtype(rng));
      SparseTensor b =
          operand(rng, trial == 0 ? a.shape() : partner_of(rng, a.shape()), random_dtype(rng));
      if (below(rng, 2) == 0) std::swap(a, b);
      BOOST_TEST_INFO_SCOPE(name(op) << '\n' << a << '\n' << b);
      const auto dense = [&] {
        const Tensor result = apply(op, to_dense(a), to_dense(b));
        return op == BinaryOp::div ? masked_by(a, result) : result;
      };
      BOOST_TEST(agree([&] { return apply(op, a, b); }, dense));
      BOOST_TEST(agree([&] { return apply(op, a, 2); }, [&] { return apply(op, to_dense(a), 2); }));
      BOOST_TEST(
          agree([&] { return apply(op, 1.5, a); }, [&] { return apply(op, 1.5, to_dense(a)); }));
    }
  }
}

BOOST_AUTO_TEST_CASE(sparse_with_dense) {
  Rng rng(2);
  for (int trial = 0; trial < 60; ++trial) {
    const SparseTensor s = random_stored(rng, any_shape(rng, trial), random_dtype(rng));
    const Tensor d = scrambled(rng, random_values(rng, partner_of(rng, s.shape()), DType::float32));
    BOOST_TEST(agree([&] { return d * s; }, [&] { return d * to_dense(s); }));
    BOOST_TEST(agree([&] { return s / d; }, [&] { return to_dense(s) / d; }));
    BOOST_TEST(same(s - d, to_dense(s) - d));
    BOOST_TEST(same(maximum(d, real(s)), maximum(d, to_dense(real(s)))));
  }
}

BOOST_AUTO_TEST_CASE(other_elementwise_ops) {
  Rng rng(3);
  for (int trial = 1; trial < 30; ++trial) {
    const SparseTensor a = operand(rng, any_shape(rng, trial), random_dtype(rng));
    const SparseTensor b = operand(rng, a.shape(), random_dtype(rng));
    BOOST_TEST(agree([&] { return make_complex(a, b); },
                     [&] { return make_complex(to_dense(a), to_dense(b)); }));
    BOOST_TEST(agree([&] { return clip(a, 0.5, 1); }, [&] { return clip(to_dense(a), 0.5, 1); }));
    const auto updated = [](auto x, const auto& y) { return (x *= 3) += y; };
    BOOST_TEST(
        agree([&] { return updated(a, b); }, [&] { return updated(to_dense(a), to_dense(b)); }));
  }
}

BOOST_AUTO_TEST_CASE(reductions) {
  Rng rng(4);
  for (const ReductionRow& row : reduction_rows()) {
    for (int trial = 0; trial < 50; ++trial) {
      SparseTensor x = operand(rng, any_shape(rng, trial), random_dtype(rng));
      if (row.name == "prod" && x.dtype() != DType::boolean && x.nnz() > 9) x = sign(x);
      const std::vector<int> axes = random_axes(rng, x.rank());
      const KeepDims keep = trial % 2 == 0 ? KeepDims::yes : KeepDims::no;
      BOOST_TEST_INFO_SCOPE(row.name << " over " << Tensor(axes) << '\n' << x);
      BOOST_TEST(agree([&] { return row.sparse(x, axes, keep); },
                       [&] { return row.dense(to_dense(x), axes, keep); },
                       x.dtype() == DType::float16 ? 2 : 8 + (2 * std::sqrt(x.nnz())),
                       row.may_cancel ? 1 : 0));
    }
  }
}

BOOST_AUTO_TEST_CASE(argmin_and_argmax) {
  Rng rng(5);
  for (int trial = 0; trial < 100; ++trial) {
    SparseTensor x = operand(rng, any_shape(rng, trial, 1), random_dtype(rng));
    if (trial % 4 == 3) x = sqrt(x);  // for NaNs, stored and as the fill
    const auto axis = static_cast<int>(below(rng, x.rank()));
    BOOST_TEST(agree([&] { return argmin(x, axis); }, [&] { return argmin(to_dense(x), axis); }));
    BOOST_TEST(agree([&] { return argmax(x, axis); }, [&] { return argmax(to_dense(x), axis); }));
    const Tensor flat = reshape(to_dense(x), {-1});
    if (flat.size() == 0 || is_complex(x.dtype())) continue;
    BOOST_TEST(same(argmin(x), argmin(flat, 0)));
    BOOST_TEST(same(argmax(x), argmax(flat, 0)));
  }
}

BOOST_AUTO_TEST_CASE(stored_softmax_ignores_unstored_elements) {
  Rng rng(6);
  for (int trial = 0; trial < 20; ++trial) {
    const SparseTensor x = random_stored(rng, any_shape(rng, trial, 1), DType::float64, -kInf);
    const auto axis = static_cast<int>(below(rng, x.rank()));
    BOOST_TEST(agree([&] { return stored_softmax(x, axis); },
                     [&] { return where(isinf(to_dense(x)), 0, softmax(to_dense(x), axis)); }, 8));
  }
}

BOOST_AUTO_TEST_CASE(structure) {
  Rng rng(7);
  for (int trial = 0; trial < 80; ++trial) {
    const SparseTensor a = operand(rng, any_shape(rng, trial, 1), random_dtype(rng));
    const SparseTensor b = operand(rng, a.shape(), random_dtype(rng));
    const SparseTensor small = operand(rng, random_shape(rng, 0, trial == 0 ? 0 : 2), DType::int32);
    const auto axis = static_cast<int>(below(rng, a.rank()));
    const Index extent = a.shape()[axis];
    const Slice range{below(rng, 12) - 6, below(rng, 12) - 6, std::array{1, 2, -1, -3}[trial % 4]};
    const Tensor positions =
        extent == 0 ? arange(0) : mod(random_values(rng, {2, 3}, DType::int32), extent);
    BOOST_TEST_INFO_SCOPE("axis " << axis << '\n' << a << '\n' << b);
    const auto check = [&](const auto& f) {
      BOOST_TEST(agree([&] { return f(a, b, small); },
                       [&] { return f(to_dense(a), to_dense(b), to_dense(small)); }));
    };
    check([&](const auto& x, auto&&...) { return transpose(x); });
    check([&](const auto& x, auto&&...) { return reshape(x, {1, extent, -1}); });
    check([&](const auto& x, auto&&...) { return slice(x, axis, range); });
    check([&](const auto& x, auto&&...) { return take(x, positions, axis); });
    check([&](const auto& x, auto&&...) { return squeeze(expand_dims(x, axis), axis); });
    check([&](const auto& x, auto&&...) {
      return broadcast_to(expand_dims(x, -1), stack({x, x}, -1).shape());
    });
    check([&](const auto& x, const auto& y, auto&&) { return concatenate({x, y, x}, axis); });
    check([&](const auto& x, const auto& y, auto&&) { return stack({x, y}, axis); });
    check([&](const auto& x, auto&&, const auto& z) { return kron(x, z); });
    if (extent > 0) check([&](const auto& x, auto&&...) { return select(x, axis, -1); });
    if (a.rank() > 1) BOOST_TEST(same(diagonal(a), diagonal(to_dense(a))));
  }
}

BOOST_AUTO_TEST_CASE(threads_change_nothing) {
  const SparseTensor a = random_sparse({300, 200, 50}, 150000, 1, DType::float32);
  const SparseTensor b = random_sparse(a.shape(), 150000, 2, DType::float32);
  BOOST_TEST(same_on_any_threads([&] { return (a + b).values(); }));
  BOOST_TEST(same_on_any_threads([&] { return variance(a - b, {0, 1}).values(); }));
  BOOST_TEST(same_on_any_threads([&] { return sum(a); }));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
