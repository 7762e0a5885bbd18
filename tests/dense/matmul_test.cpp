// matmul, einsum and solve on dense tensors.
#include <sys/mman.h>
#include <unistd.h>

#include "backend/cpu/gemm/product.hpp"
#include "support/einsum_cases.hpp"

namespace sparsor::test {
namespace {

Check agrees(const Tensor& got, const std::string& subscripts,
             const std::vector<Tensor>& operands) {
  const double roundings = got.dtype() == DType::float16 ? 1 : 64;
  return near(got, einsum_serially(subscripts, operands, got.dtype()),
              roundings * epsilon_of(got.dtype()), 1);
}

/// Borrowed ones, whose last element is followed by memory that cannot be read.
template <Element T>
Tensor before_a_gap(const Shape& shape, Index spacing = 1) {
  const Index page = getpagesize();
  const Index count = ((zeros(shape).size() - 1) * spacing) + 1;
  const Index room = ((count * Index{sizeof(T)} / page) + 1) * page;
  auto* start =
      static_cast<char*>(mmap(nullptr, 2 * room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(start, room, PROT_READ | PROT_WRITE);
  T* first = reinterpret_cast<T*>(start + room) - count;
  std::fill_n(first, count, T{1});
  const std::shared_ptr<void> owner(start, [room](void* pages) { munmap(pages, 2 * room); });
  return reshape(Tensor::borrow(first, {zeros(shape).size()}, {spacing}, owner), shape);
}

template <Element T>
void check_products_before_a_gap() {
  const DType dtype = dtype_of<T>;
  for (const Index k : {515, 1024}) {
    for (const Index n : {1, 2, 3, 5, 6, 7}) {
      BOOST_TEST_REQUIRE(detail::is_worth_blas(1, k, n));
      const Tensor tall = before_a_gap<T>({k, n});
      const Tensor wide = before_a_gap<T>({n, k});
      for (const Tensor& v : {before_a_gap<T>({k}), before_a_gap<T>({k}, 37)}) {
        for (const Tensor& got : {matmul(v, tall), matmul(v, transpose(wide)), matmul(wide, v),
                                  matmul(transpose(tall), v)}) {
          BOOST_TEST(same(got, full({n}, k, dtype)));
        }
      }
      BOOST_TEST(same(matmul(wide, tall), full({n, n}, k, dtype)));
      BOOST_TEST(same(matmul(transpose(tall), transpose(wide)), full({n, n}, k, dtype)));
    }
  }
  const Tensor whole_block = ones({262144}, dtype);
  BOOST_TEST(same(matmul(whole_block, ones({262144, 6}, dtype)), full({6}, 262144, dtype)));
  BOOST_TEST(same(solve(eye(6, dtype), before_a_gap<T>({6})), ones({6}, dtype)));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(contractions_suite)

BOOST_AUTO_TEST_CASE(matmul_in_every_dtype_and_layout) {
  Rng rng(1);
  for (int trial = 0; trial < 64; ++trial) {
    const DType dtype = kAllDTypes[trial % 8];
    const auto operand = [&](const Shape& shape) {
      const Tensor x = random_values(rng, shape, dtype);
      return below(rng, 2) == 0 ? scrambled(rng, x)
                                : (below(rng, 2) == 0 ? x : transpose(copy(transpose(x))));
    };
    const Index most = trial < 16 ? 45 : 5;
    const Index k = trial < 16 ? 40 : 1 + below(rng, most);
    const Tensor a = operand({1 + below(rng, most), k});
    const Tensor b = operand({k, 1 + below(rng, most)});
    const Tensor v = operand({k});
    BOOST_TEST_INFO_SCOPE(dtype << a.shape() << b.shape());
    BOOST_TEST(matmul(a, b).dtype() == dtype);
    BOOST_TEST(agrees(matmul(a, b), "ik,kj->ij", {a, b}));
    BOOST_TEST(agrees(matmul(a, v), "ik,k->i", {a, v}));
    BOOST_TEST(agrees(matmul(v, b), "k,kj->j", {v, b}));
    BOOST_TEST(agrees(matmul(v, v), "k,k->", {v, v}));
    const Tensor left = operand({2, 1, 4, k});
    const Tensor right = operand({3, k, 5});
    BOOST_TEST(agrees(matmul(left, right), "abik,bkj->abij", {left, right}));
    BOOST_TEST(agrees(matmul(left, b), "abik,kj->abij", {left, b}));
  }
}

BOOST_AUTO_TEST_CASE(own_loops_give_the_same_bits_on_any_threads) {
  const Tensor many = random_normal({9000, 3, 3}, 1);
  BOOST_TEST(same_on_any_threads([&] { return matmul(many, many); }));
  const Tensor whole = reshape(arange(3600), {60, 60});
  BOOST_TEST(splits_between_threads(
      3, [&] { BOOST_TEST(agrees(matmul(whole, whole), "ik,kj->ij", {whole, whole})); }));
}

BOOST_AUTO_TEST_CASE(blas_reads_nothing_past_an_operand) {
  check_products_before_a_gap<float>();
  check_products_before_a_gap<double>();
  check_products_before_a_gap<std::complex<float>>();
  check_products_before_a_gap<Complex>();
}

BOOST_AUTO_TEST_CASE(empty_products_are_zero) {
  BOOST_TEST(same(matmul(zeros({2, 0}), zeros({0, 3})), zeros({2, 3})));
  BOOST_TEST(same(einsum("ij,jk", zeros({2, 0}), zeros({0, 3})), zeros({2, 3})));
}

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
      BOOST_TEST(agrees(einsum(subscripts, operands), subscripts, operands));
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
  BOOST_TEST(throws<ShapeError>([&] { matmul(x, x); }, {"(2, 3) and (2, 3)"}));
  BOOST_TEST(throws<ShapeError>([&] { matmul(zeros({2, 1, 1}), zeros({3, 1, 1})); },
                                {"(2, 1, 1)", "batch"}));
  BOOST_TEST(throws<ShapeError>([&] { matmul(zeros({}), x); }));
  BOOST_TEST(
      throws<ShapeError>([&] { einsum("ij,jk", x, zeros({4, 2})); }, {"(2, 3)", "(4, 2)", "'j'"}));
  BOOST_TEST(throws<ShapeError>([&] { einsum("ii", x); }));
  BOOST_TEST(throws<ShapeError>([&] { einsum("i", x); }));
  for (const char* bad : {"ij,jk", "ij->k", "ij->ii", "i1", "i..", "...->", "ij->i->j", "......"}) {
    BOOST_TEST_INFO_SCOPE(bad);
    BOOST_TEST(throws<ValueError>([&] { einsum(bad, x); }, {bad}));
  }
}

BOOST_AUTO_TEST_CASE(solve_inverts_matmul) {
  Rng rng(4);
  for (const DType dtype : {DType::float32, DType::float64, DType::complex64, DType::complex128}) {
    const Tensor a = random_values(rng, {2, 1, 30, 30}, dtype) + (eye(30, dtype) * 20);
    const Tensor x = random_values(rng, {3, 30, 4}, dtype);
    BOOST_TEST(near(solve(scrambled(rng, a), matmul(a, x)), broadcast_to(x, {2, 3, 30, 4}),
                    64 * epsilon_of(dtype), 1));
  }
  BOOST_TEST(same(solve(Tensor{{0, 2}, {4, 0}}, Tensor{2, 2}), {0.5, 1.0}));
  BOOST_TEST(near(solve(Tensor{{1e-200, 2e-200}, {1e200, 1e200}}, Tensor{3e-200, 2e200}),
                  {1.0, 1.0}, 1e-15));
  BOOST_TEST(solve(zeros({0, 0}), zeros({0})).shape() == Shape{0});
  BOOST_TEST(throws<SingularError>(
      [] { solve(Tensor{{5, 7, 12}, {7, 10, 17}, {12, 17, 29}}, ones({3})); }));
  BOOST_TEST(throws<SingularError>([] { solve(zeros({2, 2}), ones({2})); }));
  BOOST_TEST(throws<ValueError>([] { solve(eye(2) * kNan, ones({2})); }, {"NaN"}));
  BOOST_TEST(throws<ShapeError>([] { solve(zeros({2, 3}), ones({2})); }, {"(2, 3)"}));
}

BOOST_AUTO_TEST_CASE(solve_undoes_any_scaling_of_each_matrix) {
  const auto scales = [](std::uint64_t seed) { return exp(60 * random_normal({40, 8, 1}, seed)); };
  const Tensor rows = scales(1);
  const Tensor columns = scales(2);
  for (const DType dtype : {DType::float64, DType::complex128}) {
    const Tensor a = (random_normal({40, 8, 8}, 3, dtype) * (random_uniform({40, 8, 8}, 4) < 0.4)) +
                     (8 * eye(8));
    const Tensor x = 1 + random_uniform({40, 8, 2}, 5, dtype);
    BOOST_TEST(near(solve(a * rows * transpose(columns, {0, 2, 1}), matmul(a, x) * rows) * columns,
                    x, 1e-10));
  }
}

BOOST_AUTO_TEST_CASE(solve_names_the_place_at_fault) {
  const Tensor a = eye(2) * reshape(Tensor{1, 1, 1, 1, 0, 1}, {2, 3, 1, 1});
  BOOST_TEST(throws<SingularError>([&] { solve(a, ones({2})); }, {"at index (1, 1) of the batch"}));
  BOOST_TEST(
      throws<SingularError>([&] { solve(select(a, 0, 1), ones({4, 3, 2, 1})); }, {"index (1) "}));
  BOOST_TEST(
      throws<ValueError>([&] { solve(log(a + (1 - eye(2))), ones({2})); }, {"at (1, 1, 0, 0)"}));
}

BOOST_AUTO_TEST_CASE(a_cotangent_that_is_not_finite_spreads_through_solve) {
  const auto pullback = vjp([](const Tensor& a, const Tensor& b) { return solve(a, b); },
                            Tensor{{4.0, 1.0}, {1.0, 3.0}}, ones({2, 2}))
                            .second;
  const auto [by_a, by_b] = pullback(Tensor{{kNan, 5.0}, {1.0, 4.0}});
  BOOST_TEST(near(by_b, Tensor{{kNan, 1.0}, {kNan, 1.0}}, 1e-15));
  BOOST_TEST(same(by_a, full({2, 2}, kNan)));
  BOOST_TEST(near(std::get<1>(pullback(Tensor{{kInf, 5.0}, {1.0, 4.0}})),
                  Tensor{{kInf, 1.0}, {-kInf, 1.0}}, 1e-15));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
