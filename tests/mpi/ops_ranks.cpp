// Sharded results against the serial ones.
#include <sched.h>
#include <unistd.h>

#include "ranks.hpp"

using namespace sparsor;
using namespace sparsor::test;

namespace {

Shape shape_with_rows(Rng& rng) {
  std::vector<Index> extents{below(rng, 9)};
  for (Index more = below(rng, 3); more > 0; --more) extents.push_back(1 + below(rng, 4));
  return extents;
}

/// `f` gives the same for these operands sharded, or throws for both.
template <class F, class... X>
Check same_when_sharded(Rng& rng, const F& f, const X&... x) {
  const std::tuple sharded{cut_at_random(rng, x)...};
  Tensor want;
  try {
    want = dense_whole(f(x...));
  } catch (const Error&) {
    return throws<Error>([&] { dense_whole(std::apply(f, sharded)); });
  }
  return agrees(std::apply(f, sharded), want);
}

template <class X>
void check_reductions(Rng& rng, const X& x) {
  const std::vector<int> axes = random_axes(rng, x.rank());
  const int axis = static_cast<int>(below(rng, 2)) - 1;
  BOOST_TEST(same_when_sharded(rng, [&](const auto& y) { return argmin(y, axis); }, x));
  BOOST_TEST(same_when_sharded(rng, [&](const auto& y) { return argmax(y, axis); }, x));
  const KeepDims keep = below(rng, 2) == 0 ? KeepDims::no : KeepDims::yes;
  for (int k = 0; k <= static_cast<int>(detail::Reduction::count_nonzero); ++k) {
    const auto op = static_cast<detail::Reduction>(k);
    BOOST_TEST_CONTEXT("reduction " << k << " of " << x << " over " << axes.size() << " axes") {
      BOOST_TEST(same_when_sharded(rng, [&](const auto& y) { return reduce(op, y); }, x));
      BOOST_TEST(
          same_when_sharded(rng, [&](const auto& y) { return reduce(op, y, axes, keep); }, x));
    }
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(ops_suite)

BOOST_AUTO_TEST_CASE(shard_and_gather_keep_every_bit) {
  Rng rng(1);
  for (const DType dtype : kAllDTypes) {
    const Tensor x = scrambled(rng, random_values(rng, shape_with_rows(rng), dtype));
    const SparseTensor s = random_stored(rng, shape_with_rows(rng), dtype, 1);
    BOOST_TEST(same_bits(mpi::gather(mpi::shard(x, MPI_COMM_WORLD)), x));
    BOOST_TEST(same_bits(mpi::gather(mpi::shard(s, MPI_COMM_WORLD)), s));
    const auto cut = cut_at_random(rng, s);
    BOOST_TEST(same_bits(cut.local(),
                         slice(s, 0, {cut.first_row(), cut.first_row() + cut.local().shape()[0]})));
    BOOST_TEST(same_bits(mpi::gather(mpi::shard_like(cut, cut_at_random(rng, s))), s));
  }
}

BOOST_AUTO_TEST_CASE(ranges_are_balanced_by_entries) {
  const Tensor rows = square(arange(1200)) * 100000;
  const Tensor places = stack({rows, kHuge - 1 - rows}, 1);
  const Slice mine{own_rank(), {}, rank_count()};
  const auto joined =
      mpi::assemble(concatenate({slice(places, 0, mine), slice(places, 0, {0, 1})}, 0),
                    ones((1200 / rank_count()) + 1), {kHuge, kHuge}, MPI_COMM_WORLD);
  BOOST_TEST(std::abs(joined.local().nnz() - (1200 / rank_count())) <= rank_count());
  const SparseTensor whole = mpi::gather(joined);
  BOOST_TEST(joined.nnz() == 1200);
  BOOST_TEST(same(whole.indices(), places));
  BOOST_TEST(whole.values().at<int>({0}) == 1 + rank_count());
  BOOST_TEST(mpi::shard(whole, MPI_COMM_WORLD).local().nnz() == 1200 / rank_count());
  BOOST_TEST(
      same_bits(mpi::gather(mpi::Sharded<SparseTensor>(transpose(joined))), transpose(whole)));
}

BOOST_AUTO_TEST_CASE(every_unary_op) {
  Rng rng(2);
  for (int k = 0; k <= static_cast<int>(UnaryOp::lgamma); ++k) {
    const auto f = [k](const auto& x) { return apply(static_cast<UnaryOp>(k), x); };
    const DType dtype = random_dtype(rng);
    BOOST_TEST(same_when_sharded(rng, f, random_values(rng, shape_with_rows(rng), dtype)));
    BOOST_TEST(same_when_sharded(rng, f, random_stored(rng, shape_with_rows(rng), dtype)));
  }
}

BOOST_AUTO_TEST_CASE(every_binary_op) {
  Rng rng(8);
  for (int k = 0; k <= static_cast<int>(BinaryOp::logical_xor); ++k) {
    const auto f = [k](const auto& a, const auto& b) {
      return apply(static_cast<BinaryOp>(k), a, b);
    };
    const Shape shape = shape_with_rows(rng);
    const DType dtype = random_dtype(rng);
    BOOST_TEST(same_when_sharded(rng, f, random_values(rng, shape, dtype),
                                 random_values(rng, shape, dtype)));
    BOOST_TEST(same_when_sharded(rng, f, random_stored(rng, shape, dtype),
                                 random_stored(rng, shape, dtype, 1)));
  }
  const auto masks = [](const auto& x) { return ((x > 0) & !(x > 1)) | ((x < -1) ^ (x < 0)); };
  BOOST_TEST(same_when_sharded(rng, masks, random_values(rng, {9, 2}, DType::float64)));
}

BOOST_AUTO_TEST_CASE(binary_ops_broadcast_over_any_split) {
  Rng rng(3);
  for (int round = 0; round < 60; ++round) {
    const Shape shape = shape_with_rows(rng);
    Shape other = partner_of(rng, shape);
    if (other.size() == 0) other = shape;
    const Tensor x = random_values(rng, shape, random_dtype(rng));
    const Tensor y = random_values(rng, other, random_dtype(rng));
    const SparseTensor s = random_stored(rng, shape, random_dtype(rng));
    const SparseTensor t = random_stored(rng, other, random_dtype(rng), below(rng, 2));
    BOOST_TEST_CONTEXT(shape << " and " << other) {
      const auto product = [](const auto& a, const auto& b) { return a * b; };
      BOOST_TEST(same_when_sharded(rng, product, s, y));
      BOOST_TEST(same_when_sharded(rng, product, y, s));
      BOOST_TEST(same_when_sharded(rng, product, s, t));
      BOOST_TEST(same_when_sharded(
          rng, [](const auto& a, const auto& b) { return floor_div(a, b); }, x, y));
      BOOST_TEST(same_when_sharded(rng, [&](const auto& a) { return maximum(y, a) - 2; }, s));
      BOOST_TEST(same_when_sharded(rng, [&](const auto& b) { return s + b; }, t));
      BOOST_TEST(same_when_sharded(rng, [&](const auto& b) { return where(b > 0, x, -1.5); }, y));
      BOOST_TEST(same_when_sharded(rng, [](auto a, const auto& b) { return a += b; }, x, y));
    }
  }
}

BOOST_AUTO_TEST_CASE(every_reduction) {
  Rng rng(4);
  for (int round = 0; round < 24; ++round) {
    const DType dtype = kAllDTypes.at(round % kAllDTypes.size());
    check_reductions(rng, random_values(rng, shape_with_rows(rng), dtype));
    check_reductions(rng, random_stored(rng, shape_with_rows(rng), dtype, below(rng, 2)));
  }
}

BOOST_AUTO_TEST_CASE(reductions_keep_their_corners) {
  Rng rng(5);
  const auto split = [&](const Tensor& x) { return cut_at_random(rng, x); };
  BOOST_TEST(near(norm(split(full(9, 1e300))), scalar(3e300), 1e-15));
  BOOST_TEST(same(variance(split(full(11, 0.5))), scalar(0.0)));
  BOOST_TEST(same(max(split(Tensor{1.0, kNan, 3.0, 4.0})), scalar(kNan)));
  BOOST_TEST(argmin(split(Tensor{1.0, 0.0, kNan, kNan}), 0).item<int>() == 2);
  BOOST_TEST(same(logsumexp(split(Tensor{-kInf, -kInf, -kInf, 1e4})), scalar(1e4)));
  BOOST_TEST(same(sum(split(astype(Tensor{6e4, 6e4, -6e4, -5e4}, DType::float16))),
                  sum(astype(Tensor{6e4, 6e4, -6e4, -5e4}, DType::float16))));
}

BOOST_AUTO_TEST_CASE(products_and_their_transposes) {
  Rng rng(6);
  const auto product = [](const auto& a, const auto& b) { return matmul(a, b); };
  const auto transposed = [](const auto& a, const auto& b) { return matmul(transpose(a), b); };
  for (int round = 0; round < 40; ++round) {
    const Index rows = below(rng, 12);
    const Index columns = round % 2 == 0 ? rows : below(rng, 12);
    const DType dtype = random_dtype(rng);
    const auto beside = [&](Index n) {
      return random_values(rng, round % 3 == 0 ? Shape{n} : Shape{n, 3}, dtype);
    };
    const SparseTensor a = random_stored(rng, {rows, columns}, dtype);
    const Tensor x = beside(columns);
    const Tensor y = beside(rows);
    BOOST_TEST_CONTEXT(a << " and " << x.shape()) {
      BOOST_TEST(same_when_sharded(rng, product, a, x));
      BOOST_TEST(same_when_sharded(rng, product, to_dense(a), x));
      BOOST_TEST(same_when_sharded(rng, transposed, a, y));
      BOOST_TEST(same_when_sharded(rng, transposed, to_dense(a), y));
      BOOST_TEST(same_when_sharded(rng, transposed, y, a));
      BOOST_TEST(same_when_sharded(rng, [&](const auto& m) { return matmul(m, x); }, a));
      BOOST_TEST(same_when_sharded(rng, [&](const auto& v) { return matmul(a, v); }, x));
      BOOST_TEST(same_when_sharded(
          rng, [](const auto& u, const auto& v) { return vdot(u, v); }, a, to_dense(a)));
      BOOST_TEST(same_when_sharded(rng, [](const auto& m) { return m + transpose(m); }, a));
      BOOST_TEST(
          same_when_sharded(rng, [](const auto& m) { return m + transpose(m); }, to_dense(a)));
    }
  }
}

BOOST_AUTO_TEST_CASE(einsum_in_every_mode) {
  Rng rng(7);
  for (const std::string_view subscripts :
       {"ijk,jr,kr->ir", "ijk,ir,kr->jr", "ijk,ir,jr->kr", "ijk,jr,ks->ris", "ijk,jr,kr->ijr",
        "iik,ir,kr->r", "ijk,jr,jr->k", "ijk,ir,ii->"}) {
    for (int round = 0; round < 4; ++round) {
      const SparseTensor x = random_stored(rng, {6, 6, 6}, DType::float64);
      const Tensor b = random_values(rng, {round == 3 ? 1 : 6, 6}, DType::float64);
      const Tensor c = random_values(rng, {6, 6}, DType::complex128);
      const auto f = [&](const auto&... operands) { return einsum(subscripts, operands...); };
      BOOST_TEST_CONTEXT(subscripts) {
        BOOST_TEST(same_when_sharded(rng, f, x, b, c));
        BOOST_TEST(same_when_sharded(rng, f, to_dense(x), b, c));
        BOOST_TEST(same_when_sharded(rng, [&](const auto& s) { return f(s, b, c); }, x));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_result_is_sharded_if_it_keeps_the_rows) {
  const auto x = mpi::shard(ones({5, 2}), MPI_COMM_WORLD);
  const Tensor columns = sum(x, 0);
  const mpi::Sharded<Tensor> rows = sum(x, 1);
  BOOST_TEST(same(columns, full(2, 5)));
  BOOST_TEST(sum(x, 0).to_vector<int>() == columns.to_vector<int>());
  BOOST_TEST(same(rows.local(), sum(x.local(), 1)));
  BOOST_TEST(same(mpi::gather(expand_dims(rows, 1) * x), full({5, 2}, 2)));
  BOOST_TEST(throws<ShapeError>([&] { contiguous(sum(x, 1)); }, {"gather"}));
}

BOOST_AUTO_TEST_CASE(only_what_is_needed_is_sent) {
  constexpr Index kOrder = 200000;
  const SparseTensor line = roll(sparse_eye(kOrder), 1, 1) + roll(sparse_eye(kOrder), 1, -1);
  const auto a = mpi::shard(line, MPI_COMM_WORLD);
  const auto x = mpi::shard_like(random_normal({kOrder}, 1), a);
  const auto chain = [](const auto& m, const auto& v) {
    return sum(tanh(m), 1) * (2 * sqrt(abs(v)) + v);
  };
  BOOST_TEST(traffic_of([&] { chain(a, x); }).calls == 0);
  BOOST_TEST(same_bits(mpi::gather(fuse(chain)(a, x)), chain(line, mpi::gather(x))));
  const Traffic first = traffic_of([&] { matmul(a, x); });
  Traffic later;
  with_threads(3, [&] { later = traffic_of([&] { matmul(tanh(a), x); }); });
  BOOST_TEST(later.bytes_to_peers == (rank_count() == 1 ? 0 : 16));
  BOOST_TEST(later.calls < first.calls);
  BOOST_TEST(later.is_from_one_thread);
  if (own_rank() == 0) release_cached_memory();
  BOOST_TEST(agrees(matmul(a, x), matmul(line, mpi::gather(x))));
}

BOOST_AUTO_TEST_CASE(threads_keep_to_the_ranks_binding) {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof(allowed), &allowed);
  const auto x = mpi::shard(zeros(1 << 20), MPI_COMM_WORLD);
  const Tensor threads = map<double>(x.local(), [](double) { return Index{gettid()}; });
  BOOST_TEST(unique(threads).values.size() <= CPU_COUNT(&allowed));
}

BOOST_AUTO_TEST_CASE(a_plan_follows_the_other_ranks_patterns) {
  const Index order = Index{2} * rank_count();
  const Tensor x = arange(order) * 1.0;
  const SparseTensor kept = slice(sparse_eye(order), 0, {0, 2});
  for (Index shift = 0; shift < order; ++shift) {
    const mpi::Sharded a(own_rank() == 0 ? kept : roll(kept, 1, shift), MPI_COMM_WORLD);
    BOOST_TEST(agrees(matmul(a, mpi::shard(x, MPI_COMM_WORLD)), matmul(mpi::gather(a), x)));
  }
}

BOOST_AUTO_TEST_CASE(communicators_are_kept_apart) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, own_rank() % 2, 0, &half);
  const auto x = mpi::shard(full(7, own_rank() % 2), half);
  MPI_Comm_free(&half);
  BOOST_TEST(sum(x).item<int>() == 7 * (own_rank() % 2));
  BOOST_TEST(
      throws<ValueError>([&] { x + mpi::shard(ones(7), MPI_COMM_WORLD); }, {"communicators"}));
}

BOOST_AUTO_TEST_CASE(a_diagonal_matrix_from_each_ranks_own_rows) {
  Rng rng(9);
  const Tensor whole = 1.0 + arange(7);
  const auto d = cut_at_random(rng, whole);
  const Index last = d.first_row() + d.local().size();
  const mpi::Sharded a(pad(sparse_diag(d.local()), 1, d.first_row(), 7 - last), MPI_COMM_WORLD);
  BOOST_TEST(same_bits(mpi::gather(a), sparse_diag(whole)));
}

BOOST_AUTO_TEST_SUITE_END()
