// The radix sort, and the construction of large sparse tensors that rests on it.
#include <map>
#include <numeric>

#include "backend/cpu/sort/cached_sort.hpp"
#include "backend/cpu/streaming.hpp"
#include "support/support.hpp"

namespace sparsor::test {
namespace {

constexpr Index kPastTheCache = 300001;
static_assert(kPastTheCache > 4 * detail::kMostCached);

Tensor random_indices(Index count, const Shape& shape) {
  const Tensor extents(std::vector<Index>(shape.begin(), shape.end()));
  return astype(random_uniform({count, extents.size()}, 1) * extents, DType::int64);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(sorting_suite)

BOOST_AUTO_TEST_CASE(sorting_is_stable_however_the_keys_cluster) {
  Rng rng(1);
  const std::vector<std::function<Index()>> kinds{
      [&] { return below(rng, kHuge); }, [&] { return below(rng, 3); },
      [&] { return below(rng, 50000) == 0 ? kHuge : below(rng, 1000); },
      [&] { return below(rng, Index{1} << below(rng, 62)); },
      [&] { return (below(rng, 4000) << 44) + (below(rng, 2) << 30) + below(rng, 9); }};
  for (const auto& draw : kinds) {
    for (const Index count : {2, 8, 9, 96, 97, 5000, int{kPastTheCache}}) {
      std::vector<Index> keys(count);
      std::ranges::generate(keys, draw);
      std::vector<Index> order(count);
      std::iota(order.begin(), order.end(), 0);
      std::sort(order.begin(), order.end(), [key = keys.data()](Index a, Index b) {
        return key[a] != key[b] ? key[a] < key[b] : a < b;
      });
      BOOST_TEST((argsort(Tensor(keys)).to_vector<Index>() == order));
    }
  }
}

BOOST_AUTO_TEST_CASE(duplicates_sum_to_the_same_bits_under_differentiation) {
  const Tensor places = astype(exp(14 * square(random_uniform({200000, 1}, 1))), DType::int64);
  BOOST_TEST_REQUIRE(places.size() > detail::kMostCached);
  const auto build = [&](const Tensor& v) { return SparseTensor(places, v, {1 << 21}); };
  for (const DType dtype : {DType::float32, DType::float64, DType::complex64}) {
    const Tensor values = random_normal({places.size()}, 2, dtype);
    BOOST_TEST(same_bits(build(values), vjp(build, values).first));
  }
}

BOOST_AUTO_TEST_CASE(entries_of_any_rank_with_few_or_many_duplicates) {
  for (const Shape& shape : {Shape{1}, Shape{300, 200}, Shape{700, 1000}, Shape{90, 80, 7000},
                             Shape{9, 1, 30, 40, 50}}) {
    const Tensor indices = random_indices(100003, shape);
    const Tensor values = arange(100003) + 1;
    Tensor flat = zeros({values.size()}, DType::int64);
    Index size = 1;
    for (int axis = 0; axis < std::ssize(shape); size *= shape[axis++]) {
      flat = flat * shape[axis] + select(indices, 1, axis);
    }
    const SparseTensor got = reshape(SparseTensor(indices, values, shape), {size});
    std::map<Index, Index> sums;
    for (Index value = 1; const Index place : flat.data<Index>()) sums[place] += value++;
    std::vector<Index> places, totals;
    for (const auto& [place, total] : sums) {
      places.push_back(place);
      totals.push_back(total);
    }
    BOOST_TEST((got.indices().to_vector<Index>() == places));
    BOOST_TEST((got.values().to_vector<Index>() == totals));
  }
}

BOOST_AUTO_TEST_CASE(neither_the_layout_of_the_indices_nor_the_threads_matter) {
  const Shape shape{2000, 1500};
  const Tensor indices = random_indices(1700000, shape);
  const Tensor values = random_normal({1700000}, 2);
  BOOST_TEST_REQUIRE(
      detail::StreamingWriter::streams(values.size() * sizeof(detail::Entry<Index>)));
  const SparseTensor want(indices, values, shape);
  const Tensor by_axis = transpose(copy(transpose(astype(indices, DType::int32))));
  for (const int threads : {1, 8}) {
    with_threads(threads,
                 [&] { BOOST_TEST(same_bits(SparseTensor(by_axis, values, shape), want)); });
  }
  const Slice backwards{.step = -1};
  BOOST_TEST(same_bits(
      SparseTensor(slice(want.indices(), 0, backwards), slice(want.values(), 0, backwards), shape),
      want));
}

BOOST_AUTO_TEST_CASE(the_first_coordinate_outside_the_shape_is_named) {
  for (const Shape& shape : {Shape{50, 70}, Shape{50, 70, 3, 3}}) {
    for (const Index outside : {Index{-1}, Index{70}, std::numeric_limits<Index>::min()}) {
      Tensor indices = random_indices(20000, shape);
      for (const Index entry : {4001, 8192}) {
        indices.mutable_data<Index>()[(entry * shape.size()) + 1] = outside;
      }
      BOOST_TEST(throws<IndexError>([&] { SparseTensor(indices, ones({20000}), shape); },
                                    {"of entry 4001 ", std::to_string(outside)}));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
