// Dense tensors as values: construction, access, conversion and printing.
#include <cmath>
#include <mutex>
#include <set>
#include <thread>

#include "support/support.hpp"

namespace sparsor::test {

BOOST_AUTO_TEST_SUITE(tensor_suite)

BOOST_AUTO_TEST_CASE(lists_and_vectors_give_shape_and_dtype) {
  const Tensor matrix{{1.0F, 2.0F, 3.0F}, {4.0F, 5.0F, 6.0F}};
  BOOST_TEST(matrix.shape() == Shape({2, 3}));
  BOOST_TEST(matrix.dtype() == DType::float32);
  BOOST_TEST(matrix.at<double>({1, std::size_t{0}}) == 4);
  BOOST_TEST(matrix.at<int>({-1, -1}) == 6);
  BOOST_TEST(same(Tensor({1, 2, 3, 4}, {2, 2}), Tensor{{1, 2}, {3, 4}}));
  BOOST_TEST(same(Tensor(std::vector<bool>{true, false}), {true, false}));
  BOOST_TEST(same(Tensor(std::vector<std::uint8_t>{255}), {255}));
  BOOST_TEST(same(Tensor(std::vector<std::size_t>{7}), {Index{7}}));
  BOOST_TEST(Tensor().shape() == Shape{0});
}

BOOST_AUTO_TEST_CASE(an_expiring_vector_is_not_copied) {
  std::vector<double> values(6);
  const double* memory = values.data();
  Tensor x(std::move(values), {2, 3});
  BOOST_TEST(x.mutable_data<double>().data() == memory);
}

BOOST_AUTO_TEST_CASE(bad_construction_and_access_throw) {
  const Tensor x = zeros({2, 3});
  BOOST_TEST(throws<ShapeError>([] { Tensor({1, 2, 3}, {2, 2}); }, {"3 values", "(2, 2)"}));
  BOOST_TEST(throws<ShapeError>([] { Tensor{{1, 2}, {3, 4, 5}}; }));
  BOOST_TEST(throws<ShapeError>([] { zeros({2, -1}); }, {"zeros", "(2, -1)"}));
  BOOST_TEST(throws<ValueError>([] { Tensor(std::vector<std::uint64_t>{UINT64_MAX}); }));
  BOOST_TEST(throws<ValueError>([] { full({}, kHuge, DType::int32); }));
  BOOST_TEST(throws<ValueError>([] { Tensor::borrow<double>(nullptr, {1}); }));
  BOOST_TEST(throws<LimitError>([] { zeros(std::vector<Index>(33, 1)); }, {"rank 33"}));
  BOOST_TEST(throws<LimitError>([] { zeros({kHuge}); }, {"zeros", "8192 GiB"}));
  BOOST_TEST(throws<LimitError>([] { ones({1000000, 1}) + ones(2000000); },
                                {"add", "(1000000, 2000000)"}));
  BOOST_TEST(throws<LimitError>([] { zeros({kHuge, kHuge}); }));
  BOOST_TEST(throws<IndexError>([&] { x.at<double>({2, 0}); }, {"(2, 0)", "(2, 3)"}));
  BOOST_TEST(throws<ShapeError>([&] { x.at<double>({0}); }));
  BOOST_TEST(throws<ShapeError>([&] { x.item<double>(); }));
  BOOST_TEST(throws<ShapeError>([&] { x.shape()[2]; }));
  BOOST_TEST(throws<DTypeError>([&] { x.data<float>(); }, {"float32", "float64"}));
  BOOST_TEST(throws<DTypeError>([] { Tensor{Complex(1, 2)}.item<double>(); }));
  BOOST_TEST(zeros({kHuge, kHuge, 0}).size() == 0);
}

BOOST_AUTO_TEST_CASE(a_write_shows_through_no_other_tensor) {
  const Tensor original{1.0, 2.0};
  Tensor other = original;
  BOOST_TEST(other.data<double>().data() == original.data<double>().data());
  other.mutable_data<double>()[0] = 9;
  BOOST_TEST(same(original, {1.0, 2.0}));
  BOOST_TEST(same(other, {9.0, 2.0}));
}

BOOST_AUTO_TEST_CASE(a_moved_from_tensor_is_empty) {
  std::vector<Tensor> dense{ones({2, 2})};
  std::vector<SparseTensor> sparse{exp(sparse_eye(2))};
  dense.push_back(std::move(dense[0]));
  sparse.push_back(std::move(sparse[0]));
  BOOST_TEST(same(tanh(dense[0]), Tensor()));
  BOOST_TEST(same_bits(tanh(sparse[0]), SparseTensor()));
}

BOOST_AUTO_TEST_CASE(borrowed_memory_is_read_through_strides_and_never_written) {
  auto memory = std::make_shared<std::vector<int>>(std::vector{1, 2, 3, 4, 5, 6});
  const std::weak_ptr<std::vector<int>> watcher = memory;
  Tensor x = Tensor::borrow(memory->data(), {3, 2}, {1, 3}, memory);
  memory.reset();
  BOOST_TEST(same(x, Tensor{{1, 4}, {2, 5}, {3, 6}}));
  BOOST_TEST(throws<ValueError>([&] { x.data<int>(); }, {"contiguous"}));
  BOOST_TEST(!watcher.expired());
  x.mutable_data<int>()[1] = 0;
  BOOST_TEST(watcher.expired());
  BOOST_TEST(x.to_vector<int>() == std::vector({1, 0, 2, 5, 3, 6}));
}

BOOST_AUTO_TEST_CASE(any_layout_reads_back_in_row_major_order) {
  Rng rng(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Shape shape = trial < 24 ? Shape{3, 150 + trial, 170} : random_shape(rng, 0, 6);
    const Tensor x = random_values(rng, shape, kAllDTypes[trial % 8]);
    BOOST_TEST(same_bits(scrambled(rng, x), x));
  }
}

BOOST_AUTO_TEST_CASE(casts_are_defined_for_every_value) {
  const Tensor awkward{kNan, kInf, -kInf, 3e9, -2.9, 2.9};
  BOOST_TEST(same(astype(awkward, DType::int32), {0, INT32_MAX, INT32_MIN, INT32_MAX, -2, 2}));
  BOOST_TEST(astype(awkward, DType::int64).at<Index>({1}) == INT64_MAX);
  BOOST_TEST(same(astype(Tensor{kNan, -0.0, 0.1}, DType::boolean), {true, false, true}));
  BOOST_TEST(same(astype(Tensor{kHuge + 5}, DType::int32), {5}));
  BOOST_TEST(throws<DTypeError>([] { astype(Tensor{Complex(1, 0)}, DType::float64); },
                                {"real, imag or abs"}));
}

BOOST_AUTO_TEST_CASE(factories) {
  BOOST_TEST(same(arange(3), {Index{0}, Index{1}, Index{2}}));
  BOOST_TEST(arange(-1).size() == 0);
  BOOST_TEST(same(linspace(1, 2, 5), {1.0, 1.25, 1.5, 1.75, 2.0}));
  BOOST_TEST(same(linspace(3, 9, 1), {3.0}));
  BOOST_TEST(same(linspace(-1e308, 1e308, 3), {-1e308, 0.0, 1e308}));
  BOOST_TEST(same(eye(2, DType::int32), Tensor{{1, 0}, {0, 1}}));
  BOOST_TEST(same(full({2}, Complex(1, 2), DType::complex128), {Complex(1, 2), Complex(1, 2)}));
}

BOOST_AUTO_TEST_CASE(random_tensors_have_their_distribution_and_depend_on_the_seed_alone) {
  const auto moment = [](const Tensor& x, int power) {
    double total = 0;
    for (const double v : x.to_vector<double>()) total += std::pow(v, power);
    return total / static_cast<double>(x.size());
  };
  const Tensor uniform = random_uniform({100000}, 1, DType::float16);
  BOOST_TEST(std::abs(moment(uniform, 1) - 0.5) < 0.01);
  BOOST_TEST(std::ranges::max(uniform.to_vector<double>()) < 1);
  BOOST_TEST(std::abs(moment(random_normal({100000}, 1), 4) - 3) < 0.15);
  BOOST_TEST(std::abs(moment(abs(random_normal({100000}, 1, DType::complex64)), 2) - 1) < 0.02);
  BOOST_TEST(same_on_any_threads([] { return random_normal({100000}, 5); }));
  BOOST_TEST(!same(random_uniform({4}, 1), random_uniform({4}, 2)));
  BOOST_TEST(throws<DTypeError>([] { random_uniform({1}, 1, DType::int32); }));
}

BOOST_AUTO_TEST_CASE(allclose_follows_numpy) {
  BOOST_TEST(allclose(Tensor{{1.0, kInf}, {1.000001, kInf}}, Tensor{1.0, kInf}));
  BOOST_TEST(!allclose(Tensor{1.0}, Tensor{1.001}));
  BOOST_TEST(!allclose(Tensor{1.0}, Tensor{kInf}));
  BOOST_TEST(!allclose(Tensor{kNan}, Tensor{kNan}));
  BOOST_TEST(!allclose(Tensor{INT64_MAX}, Tensor{INT64_MAX - 1}, 0, 0));
  BOOST_TEST(throws<ShapeError>([] { allclose(zeros({2}), zeros({3})); }, {"(2)", "(3)"}));
}

BOOST_AUTO_TEST_CASE(printing_aligns_and_abbreviates) {
  BOOST_TEST(printed(Tensor{{1.5, -20.0}, {3.0, kNan}}) ==
             "Tensor float64 (2, 2)\n[[1.5, -20],\n [  3, nan]]");
  BOOST_TEST(printed(full({}, Complex(1, -2), DType::complex64)) == "Tensor complex64 () 1-2i");
  BOOST_TEST(printed(arange(1000)) == "Tensor int64 (1000) [  0,   1,   2, ..., 997, 998, 999]");
  BOOST_TEST(printed(zeros({2, 0})) == "Tensor float64 (2, 0) []");
  BOOST_TEST(printed(zeros(std::vector<Index>(18, 2))).size() < 40000U);
}

BOOST_AUTO_TEST_CASE(a_thread_limit_holds_while_it_lives) {
  std::mutex mutex;
  std::set<std::thread::id> threads;
  const ThreadLimit limit(1);
  map<Index>(arange(300000), [&](Index v) {
    const std::scoped_lock lock(mutex);
    threads.insert(std::this_thread::get_id());
    return v;
  });
  BOOST_TEST(threads.size() == 1U);
  BOOST_TEST(throws<ValueError>([] { ThreadLimit{0}; }));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
