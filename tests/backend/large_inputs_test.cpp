// The paths that only large or clustered inputs take, against plain references or small inputs.
#include "backend/cpu/streaming.hpp"
#include "backend/products.hpp"
#include "dense/fusion/defer.hpp"
#include "ops/internal.hpp"
#include "support/support.hpp"

namespace sparsor::test {
namespace {

/// Up to `most` entries in each row, within `band` of the diagonal; one row in five is empty.
SparseTensor banded(Rng& rng, Index order, Index most, Index band, DType dtype) {
  std::vector<Index> indices;
  for (Index row = 0; row < order; ++row) {
    for (Index left = below(rng, 5) == 0 ? 0 : below(rng, most + 1); left > 0; --left) {
      indices.insert(indices.end(), {row, (row + below(rng, band)) % order});
    }
  }
  const Index count = std::ssize(indices) / 2;
  return {Tensor(indices, {count, 2}),
          astype(random_values(rng, {count}, DType::int32), dtype),
          {order, order}};
}

Tensor coordinates_on(const SparseTensor& x, int axis) { return select(x.indices(), 1, axis); }

Index bytes_in(const Tensor& x) { return x.size() * detail::item_bytes(x.dtype()); }

/// `f` on a few rows at a time, each too small for the paths under test.
Tensor in_parts(const Tensor& x, const std::function<Tensor(const Tensor&)>& f) {
  const Index rows = (x.shape()[0] / 37) + 1;
  std::vector<Tensor> parts;
  for (Index first = 0; first < x.shape()[0]; first += rows) {
    parts.push_back(f(slice(x, 0, {first, first + rows})));
    BOOST_TEST_REQUIRE(!detail::StreamingWriter::streams(bytes_in(parts.back())));
  }
  return concatenate(parts, 0);
}

void check_written_past_the_cache(const Tensor& x, const std::function<Tensor(const Tensor&)>& f) {
  const Tensor whole = f(x);
  BOOST_TEST_REQUIRE(detail::StreamingWriter::streams(bytes_in(whole)));
  BOOST_TEST(allclose(whole, in_parts(x, f), 0, 0));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(large_inputs_suite)

BOOST_AUTO_TEST_CASE(a_sum_has_the_entries_of_both) {
  for (const Shape& shape :
       {Shape{400, 400}, Shape{1 << 30, Index{1} << 33}, Shape{kHuge, kHuge}}) {
    const SparseTensor a = random_sparse(shape, 60000, 1);
    BOOST_TEST_REQUIRE(splits_between_threads(2, [&] { a + random_sparse(shape, 3, 3); }));
    const auto part_of_a = [&](const Slice& range) {
      return SparseTensor(slice(a.indices(), 0, range), slice(a.values(), 0, range), shape);
    };
    for (const SparseTensor& b : {random_sparse(shape, 50000, 2), random_sparse(shape, 3, 3),
                                  part_of_a({1}), part_of_a({0, 9000, 2}), sparse_zeros(shape)}) {
      const SparseTensor want(concatenate({a.indices(), b.indices()}, 0),
                              concatenate({a.values(), b.values()}, 0), shape);
      BOOST_TEST(same_bits(a + b, want));
      BOOST_TEST(same_bits(b + a, want));
      BOOST_TEST(same_bits(vjp([&](const SparseTensor& x) { return x + b; }, a).first, want));
    }
  }
}

BOOST_AUTO_TEST_CASE(banded_and_scattered_matrices_times_a_vector) {
  Rng rng(2);
  for (const DType dtype : {DType::float32, DType::float64}) {
    for (const Index most : {1, 6, 18, 40, 400}) {
      const Index rows = 200000 / most;
      const SparseTensor scattered = random_sparse({rows, 300000}, 80000, most);
      const Tensor values = astype(random_values(rng, {scattered.nnz()}, DType::int32), dtype);
      for (const SparseTensor& middle :
           {banded(rng, rows, most, most, dtype), scattered.with_values(values)}) {
        const SparseTensor a = pad(middle, 0, 70, 70);
        const Tensor columns = coordinates_on(a, 1);
        Tensor x = astype(random_values(rng, {a.shape()[1]}, DType::int32), dtype);
        // It must reach its own rows alone.
        x = where(equal(arange(x.size()), select(columns, 0, 450)), kNan, x);
        const Tensor terms = a.values() * take(x, columns, 0);
        BOOST_TEST(same(matmul(a, x), segment_sum(terms, coordinates_on(a, 0), a.shape()[0])));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(banded_matrices_times_a_few_columns) {
  Rng rng(5);
  for (const DType dtype : {DType::float32, DType::float64, DType::complex64, DType::complex128}) {
    const SparseTensor a = banded(rng, 6000, 9, 30, dtype);
    const Tensor weights = expand_dims(a.values(), 1);
    for (const Index width : {2, 3, 4, 5, 8, 9, 16}) {
      BOOST_TEST_INFO_SCOPE(dtype << ' ' << width);
      const auto whole = [&] { return random_values(rng, {6000, width}, DType::int32); };
      const Tensor x = astype(is_complex(dtype) ? make_complex(whole(), whole()) : whole(), dtype);
      const Tensor terms = weights * take(x, coordinates_on(a, 1), 0);
      BOOST_TEST(splits_between_threads(3, [&] {
        BOOST_TEST(same(matmul(a, x), segment_sum(terms, coordinates_on(a, 0), 6000)));
      }));
    }
  }
}

BOOST_AUTO_TEST_CASE(rows_and_columns_of_every_length_are_repeated) {
  for (const DType dtype : {DType::float16, DType::int32, DType::float64, DType::complex128}) {
    for (const Index length : {4, 5, 7, 8, 9, 31, 65, 255, 513, 1025, 2047}) {
      BOOST_TEST_INFO_SCOPE(dtype << ' ' << length);
      const Index rows = 6 + (3000 / length);
      const auto numbers = [&](Index count) { return astype(arange(count), dtype); };
      const Tensor row = numbers(length);
      const Tensor column = expand_dims(numbers(rows), 1);
      const Shape shape{rows, length};
      const Tensor down = tabulate(shape, dtype, [](const auto& at) { return Exact(at[0]); });
      const Tensor across = tabulate(shape, dtype, [](const auto& at) { return Exact(at[1]); });
      BOOST_TEST(same(copy(broadcast_to(column, shape)), down));
      BOOST_TEST(same(copy(broadcast_to(row, shape)), across));
      BOOST_TEST(same(column - row, down - across));
    }
    const auto sevens = exact_values(full({70001}, 7, dtype));
    BOOST_TEST(std::ranges::count(sevens, Exact(7)) == 70001);
  }
}

BOOST_AUTO_TEST_CASE(parts_of_any_width_and_layout_are_joined_side_by_side) {
  for (const Index width : {3, 9, 301, 40001}) {
    for (const DType dtype : {DType::int32, DType::float64, DType::complex128}) {
      BOOST_TEST_INFO_SCOPE(width << ' ' << dtype);
      const Index rows = 200000 / width;
      const Tensor x = astype(reshape(arange(rows * width), {rows, width}), dtype);
      const Tensor by_columns = transpose(copy(transpose(x)));
      BOOST_TEST(same(concatenate({slice(x, 1, {0, 1}), slice(x, 1, {1, 1}),
                                   slice(by_columns, 1, {1, -1}), slice(x, 1, {-1})},
                                  1),
                      x));
      BOOST_TEST(same(roll(x, 1, 1), take(x, mod(arange(width) - 1, width), 1)));
      BOOST_TEST(same(select(stack({x, -x, x}, 2), 2, 1), -x));
    }
  }
}

BOOST_AUTO_TEST_CASE(axes_in_any_order_are_copied) {
  for (const Shape& shape : {Shape{3, 70, 2, 131}, Shape{4100, 2, 1, 9}}) {
    const Tensor x = reshape(arange(shape[0] * shape[1] * shape[2] * shape[3]), shape);
    std::vector<int> order{0, 1, 2, 3};
    for (bool is_new = true; is_new; is_new = std::ranges::next_permutation(order).found) {
      const Tensor turned = transpose(flip(x, 0), order);
      BOOST_TEST(same(copy(turned), turned + 0), turned.shape());
    }
  }
}

BOOST_AUTO_TEST_CASE(vdot_conjugates_at_every_length) {
  Rng rng(1);
  for (const Index length : {1, 2, 8, 9, 37, 100003}) {
    for (const DType dtype : {DType::complex64, DType::complex128}) {
      const auto whole_numbers = [&] {
        const auto part = [&] { return random_integers({length}, -3, 4, rng()); };
        return astype(make_complex(part(), part()), dtype);
      };
      const Tensor a = whole_numbers();
      const Tensor b = whole_numbers();
      BOOST_TEST(same(vdot(a, b), sum(conj(a) * b)), length << ' ' << dtype);
    }
  }
}

BOOST_AUTO_TEST_CASE(generated_numbers_match_their_scalar_definitions) {
  constexpr Index kCount = 5003;
  const Tensor steps = tabulate({kCount}, DType::float64, [](const auto& at) {
    return at[0] == kCount - 1 ? 7.0L : -1 + (static_cast<long double>(at[0]) * 8 / (kCount - 1));
  });
  BOOST_TEST(near(linspace(-1, 7, kCount), steps, 2 * epsilon_of(DType::float64), 8));
  BOOST_TEST(linspace(-1, 0.7, kCount).at<double>({kCount - 1}) == 0.7);
  const auto stream = [](std::uint64_t number) {
    return static_cast<Index>(detail::RandomBits::origin(9, number));
  };
  const Tensor normals = tabulate({kCount}, DType::float64, [&](const auto& at) {
    return detail::ops::Normal::scalar(at[0], stream(1), stream(2), 1);
  });
  BOOST_TEST(near(random_normal({kCount}, 9), normals, 16 * epsilon_of(DType::float64)));
  BOOST_TEST(same_bits(random_normal({37}, 9), slice(random_normal({kCount}, 9), 0, {0, 37})));
}

BOOST_AUTO_TEST_CASE(sparse_products_with_short_long_and_full_rows) {
  Rng rng(3);
  const DType dtype = DType::float64;
  const SparseTensor corner = random_sparse({300000, 300000}, 30, 1);
  const SparseTensor spread = sparse_einsum("ij,kl->il", corner, corner) + sparse_eye(300000);
  for (const SparseTensor& a :
       {banded(rng, 5000, 16, 40, dtype), banded(rng, 2000, 30, 2000, dtype),
        banded(rng, 150, 200, 150, dtype), spread}) {
    const SparseTensor triples = sparse_einsum("ik,kj->ikj", a, a);
    const SparseTensor want = sum(triples, 1);
    const SparseTensor got = matmul(a, a);
    BOOST_TEST(allclose(got.indices(), want.indices(), 0, 0));
    BOOST_TEST(allclose(got.values(), want.values(), 1e-14, 0));
  }
}

// A matrix with 2^31 entries would take too long, so the kernel is given wide indices directly.
BOOST_AUTO_TEST_CASE(a_sparse_product_on_wide_indices) {
  Rng rng(4);
  const SparseTensor a = banded(rng, 500, 12, 30, DType::float64);
  const Csr rows = to_csr(a);
  const auto held = [](const Tensor& x, Index bound) {
    return detail::backend::tabulate(x.size(), bound, [&](Index i) { return x.data<Index>()[i]; });
  };
  const detail::CompressedRows matrix{held(rows.row_starts, kHuge), held(rows.columns, 500)};
  const detail::Strided values = detail::raw(rows.values);
  const detail::ProductEntries c = detail::backend::spgemm({matrix, matrix, 500}, values, values);
  const SparseTensor want = matmul(a, a);
  const Shape count{c.columns.size()};
  BOOST_TEST_REQUIRE(c.columns.dtype() == DType::int64);
  BOOST_TEST(same(Tensor::borrow(c.columns.as<Index>(), count), coordinates_on(want, 1)));
  BOOST_TEST(
      same(Tensor::borrow(reinterpret_cast<double*>(c.values.data()), count), want.values()));
}

BOOST_AUTO_TEST_CASE(results_that_are_written_past_the_cache) {
  const Tensor x = random_uniform({3301, 1001}, 1);
  const Tensor row = random_uniform({1001}, 2);
  const std::vector<std::function<Tensor(const Tensor&)>> functions{
      [](const Tensor& v) { return -v; }, [&](const Tensor& v) { return v * row; },
      [](const Tensor& v) { return make_complex(v, slice(v, 1, {.step = -1})); },
      grad([](const Tensor& v) { return sum(tanh(v) + (1 / v)); })};
  for (const auto& f : functions) check_written_past_the_cache(x, f);
}

BOOST_AUTO_TEST_CASE(mended_lanes_in_a_result_that_is_written_past_the_cache) {
  const Tensor usual = random_normal({1601, 1001}, 1, DType::complex128);
  const Tensor x = usual * where(real(usual) > 2, 1e-200, 1);
  const Tensor row = select(usual, 0, 0);
  const std::vector<std::function<Tensor(const Tensor&)>> functions{
      [](const Tensor& v) { return sqrt(v); }, [&](const Tensor& v) { return v / row; }};
  for (const auto& f : functions) check_written_past_the_cache(x, f);
}

BOOST_AUTO_TEST_CASE(a_gather_that_is_written_past_the_cache) {
  const Tensor x = random_normal({1000}, 1, DType::complex128);
  const Tensor places = astype(1000 * random_uniform({1600001}, 2), DType::int64);
  check_written_past_the_cache(places, [&](const Tensor& at) { return take(x, at, 0); });
}

BOOST_AUTO_TEST_CASE(fused_results_that_are_written_past_the_cache) {
  const Tensor x = random_normal({1031, 1033}, 1);
  const auto f = [&] {
    const Tensor a = slice(x, 1, {1}) * 2 - slice(x, 1, {0, -1});
    return std::array{a, exp(a) - mean(a, 1, KeepDims::yes), a * a, a > 0};
  };
  const auto want = f();
  const auto got = fuse(f)();
  BOOST_TEST_REQUIRE(detail::StreamingWriter::streams(3 * bytes_in(want[0])));
  for (std::size_t k = 0; k < want.size(); ++k) BOOST_TEST(same_bits(got[k], want[k]));
}

BOOST_AUTO_TEST_CASE(fused_arithmetic_keeps_special_values_in_rows_of_any_length) {
  const Tensor special{0.0, -0.0, kInf, -kInf, kNan, 1e-310, -1e-40, 3.0, -0.1, 1e308, 1e38};
  for (const DType dtype : {DType::float32, DType::float64}) {
    for (const Index length : {128, 130, 143, 263, 1025}) {
      const auto draw = [&](Index columns, std::uint64_t seed) {
        const Index rows = 1 + (detail::kLeastDeferred / length);
        const Tensor places = astype(random_uniform({rows * columns}, seed) * 11, DType::int64);
        return reshape(take(astype(special, dtype), places, 0), {rows, columns});
      };
      const Tensor x = draw(length, 1);
      const Tensor y = draw(1, 2);
      const auto f = [&] {
        return std::array{abs(-x) * y, y - square(x), y / (x + y), (x - y) / x, -(x * x) + x};
      };
      const auto want = f();
      const auto got = fuse(f)();
      for (std::size_t k = 0; k < want.size(); ++k) BOOST_TEST(same_bits(got[k], want[k]));
    }
  }
}

BOOST_AUTO_TEST_CASE(gradients_that_are_fused) {
  const std::vector<std::function<Tensor(const Tensor&)>> losses{
      [](const Tensor& v) { return sum(abs(v)); },
      [](const Tensor& v) { return sum(real(sigmoid(v) * v)); },
      [](const Tensor& v) { return sum(real(log1p(slice(v, 1, {.step = -1})))); },
      [](const Tensor& v) { return sum(real(prod(v, 1))); }};
  for (const DType dtype : {DType::float64, DType::complex64}) {
    const Tensor x = 0.5 + random_uniform({9001, 31}, 1, dtype);
    BOOST_TEST_REQUIRE(
        (x.size() >= detail::kLeastOutOfCache && x.size() / 36 < detail::kLeastDeferred));
    for (const auto& loss : losses) {
      BOOST_TEST(allclose(grad(loss)(x), in_parts(x, grad(loss)), 0, 0));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
