// Scattered reads and writes at the sizes where they take other ways.
#include "backend/cpu/index/blocked_positions.hpp"
#include "core/meter.hpp"
#include "dense/access.hpp"
#include "sparse/access.hpp"
#include "sparse/pattern/grouping.hpp"
#include "support/support.hpp"

namespace sparsor::test {
namespace {

using detail::IndexArray;
using detail::backend::tabulate;

/// The positions into a vector of complex128, whose elements a plan does not read.
struct Reused {
  Reused(IndexArray given, Index size) : positions(std::move(given)) {
    positions.expect_reuse();
    plan = detail::blocked(positions, {nullptr, DType::complex128, size});
  }

  IndexArray positions;
  std::shared_ptr<const detail::BlockedPositions> plan;
};

/// Whole numbers, so that sums are exact in any order.
Tensor whole_numbers(Index count, std::uint64_t seed, DType dtype) {
  const auto part = [&](std::uint64_t own) { return round(4 * random_normal({count}, own)); };
  return astype(is_complex(dtype) ? make_complex(part(seed), part(seed + 100)) : part(seed), dtype);
}

enum class Way { blocked, private_copies };

void check_product_and_gradients(const Shape& shape, Index entries, DType dtype, Way way) {
  const Tensor values = whole_numbers(entries, 1, dtype);
  const SparseTensor a = random_sparse(shape, entries, 1).with_values(values);
  const Tensor rows = select(a.indices(), 1, 0);
  const Tensor columns = select(a.indices(), 1, 1);
  const Tensor x = whole_numbers(shape[1], 2, dtype);
  const Tensor y = whole_numbers(shape[0], 3, dtype);
  const std::vector<IndexArray>& axes = detail::pattern_of(a)->axes;
  const Reused targets(axes[1], shape[1]);
  BOOST_TEST_REQUIRE((targets.plan != nullptr) == (way == Way::blocked));
  const Tensor unused = zeros({shape[1]}, dtype);
  BOOST_TEST_REQUIRE(detail::backend::try_unsorted_spmv(
      detail::raw(values), targets.positions, {detail::raw(y), axes[0]}, {}, detail::raw(unused)));
  const auto [ax, pullback] =
      vjp([](const SparseTensor& s, const Tensor& v) { return matmul(s, v); }, a, x);
  const auto [da, dx] = pullback(y);
  BOOST_TEST(allclose(ax, segment_sum(values * take(x, columns, 0), rows, shape[0]), 0, 0));
  BOOST_TEST(allclose(da.values(), take(y, rows, 0) * conj(take(x, columns, 0)), 0, 0));
  BOOST_TEST(allclose(dx, segment_sum(conj(values) * take(y, rows, 0), columns, shape[1]), 0, 0));
  BOOST_TEST(allclose(matmul(conj(y), a), conj(dx), 0, 0));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(scattered_suite)

BOOST_AUTO_TEST_CASE(a_plan_leads_to_each_position_block_by_block) {
  constexpr Index kSize = 800001;
  const auto positions = tabulate(400003, kSize, [](Index i) { return i * i % kSize; });
  const Reused reused(positions, kSize);
  const auto plan = reused.plan;
  BOOST_TEST_REQUIRE(plan != nullptr);
  Index wrong = 0;
  for (Index i = 0; i < positions.size(); ++i) {
    const Index slot = plan->second[i];
    const Index block = positions[i] / plan->block_size;
    const bool is_in_block = slot >= plan->starts[block] && slot < plan->starts[block + 1];
    wrong += plan->first[slot] == positions[i] && is_in_block ? 0 : 1;
  }
  BOOST_TEST(wrong == 0);
}

BOOST_AUTO_TEST_CASE(near_or_few_positions_get_no_plan) {
  constexpr Index kSize = 800001;
  const auto stencil = [](Index i) { return ((i / 7) + (i % 7 * 50000)) % kSize; };
  BOOST_TEST(Reused(tabulate(kSize, kSize, stencil), kSize).plan == nullptr);
  BOOST_TEST(Reused(tabulate(50000, kSize, [](Index i) { return i * i % kSize; }), kSize).plan ==
             nullptr);
}

BOOST_AUTO_TEST_CASE(products_with_a_long_vector) {
  check_product_and_gradients({5000, 800001}, 450000, DType::complex128, Way::blocked);
}

BOOST_AUTO_TEST_CASE(products_that_add_into_private_copies) {
  check_product_and_gradients({3000, 2000}, 200001, DType::float32, Way::private_copies);
  check_product_and_gradients({3000, 2000}, 1600001, DType::complex128, Way::private_copies);
}

BOOST_AUTO_TEST_CASE(wide_factors_are_multiplied_in_panels) {
  constexpr Index kRows = 100;
  constexpr Index kColumns = 400;
  for (const auto& [dtype, width] : {std::pair(DType::float64, 5301), {DType::complex128, 2651}}) {
    const SparseTensor pattern = random_sparse({kRows, kColumns}, 17'000, 1);
    const SparseTensor a = pattern.with_values(whole_numbers(pattern.nnz(), 2, DType::float64));
    const Tensor u = reshape(whole_numbers(kRows * width, 3, dtype), {kRows, width});
    const Tensor x = reshape(whole_numbers(kColumns * width, 4, dtype), {kColumns, width});
    const detail::Meter meter;
    const Tensor product = matmul(a, x);
    BOOST_TEST(meter.bytes() > x.size() * detail::item_bytes(dtype));  // the panels
    BOOST_TEST(same(product, matmul(to_dense(a), x)));
    BOOST_TEST(same(sparse_einsum("ij,ik,jk->ij", a, u, x).values(),
                    (a * matmul(u, transpose(x))).values()));
  }
}

BOOST_AUTO_TEST_CASE(transposing_many_entries) {
  constexpr Index kEntries = 3200001;
  const Tensor order = arange(kEntries);
  const Tensor columns = mod(order * order, 1000003);
  const SparseTensor a(stack({order, columns}, 1), astype(order, DType::float32),
                       {kEntries, 1000003});
  const detail::Grouping by_columns = detail::transposition(detail::pattern_of(a), {1, 0});
  BOOST_TEST_REQUIRE((detail::blocked(*by_columns.order, detail::raw(a.values())) != nullptr));
  const auto [flipped, pullback] = vjp([](const SparseTensor& s) { return transpose(s); }, a);
  BOOST_TEST(allclose(flipped.values(), select(flipped.indices(), 1, 1), 0, 0));
  BOOST_TEST(allclose(pullback(flipped).values(), a.values(), 0, 0));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
