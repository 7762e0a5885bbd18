// The files that each release saved still load, whole.
#include "support/support.hpp"

namespace sparsor::test {
namespace {

using Either = std::variant<Tensor, SparseTensor>;

const std::filesystem::path kFolder = SPARSOR_RELEASED_FOLDER "/0.1.0/files";

/// What went into each file of release 0.1.0, in the kind and dtype that its format gives back.
std::map<std::string, Either> contents() {
  const Tensor awkward{0.1, -0.0, 5e-324, -1.7976931348623157e308, kInf, kNan};
  const Tensor places({0, 1, 0, 3, 1, 0, 1, 1, 2, 2, 2, 3}, {6, 2});
  const SparseTensor matrix(places, awkward, {4, 5});
  const SparseTensor whole = matrix.with_values(Tensor(std::vector<Index>{
      1, -2, 0, (Index{1} << 53) + 1, std::numeric_limits<Index>::min(), INT64_MAX}));
  const SparseTensor complex = matrix.with_values(make_complex(awkward, arange(6) / 3));
  const SparseTensor vector = SparseTensor::from_entries<double>({{{1}, 2.5}, {{3}, -1}}, {6});
  const SparseTensor wide = SparseTensor::from_entries<double>(
      {{{0, 0, 0}, 1.5}, {{kHuge - 2, 1, 2}, -3}}, {kHuge, 3, 4});
  const Tensor cube = reshape(arange(12) / 7, {2, 3, 2});
  std::map<std::string, Either> files{{"real.mtx", matrix},
                                      {"real.mtx.gz", matrix},
                                      {"integer.mtx", whole},
                                      {"complex.mm", complex},
                                      {"vector.mtx", vector},
                                      {"empty.mtx", sparse_zeros({3, 0})},
                                      {"dense.mtx", reshape(awkward, {2, 3})},
                                      {"dense_vector.mtx", awkward},
                                      {"wide.ttx", wide},
                                      {"dense.ttx", cube},
                                      {"matrix.tns", matrix},
                                      {"vector.tns", vector},
                                      {"wide.tns.gz", wide},
                                      {"empty.tns", sparse_zeros({2, 3, 4})},
                                      {"number.tns", to_sparse(full({}, 2.5))},
                                      {"awkward.npy.gz", awkward},
                                      {"number.npy", full({}, 2.5)},
                                      {"dense.npz", cube},
                                      {"matrix.npz", matrix},
                                      {"complex.npz", complex},
                                      {"half.npz", astype(vector, DType::float16)},
                                      {"filled.npz", vector + 1},
                                      {"wide.npz", wide},
                                      {"number.npz", to_sparse(full({}, 2.5))}};
  for (const DType dtype : kAllDTypes) {
    files[printed(dtype) + ".npy"] = astype(reshape((arange(6) - 2) * 1.5, {2, 3}), dtype);
  }
  return files;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(released_files_suite)

BOOST_AUTO_TEST_CASE(each_file_gives_what_was_saved) {
  const std::map<std::string, Either> saved = contents();
  for (const auto& [name, want] : saved) {
    BOOST_TEST_INFO_SCOPE(name);
    const Either got = load(kFolder / name);
    BOOST_TEST_REQUIRE(got.index() == want.index());
    std::visit([&]<class T>(const T& x) { BOOST_TEST(same_bits(std::get<T>(got), x)); }, want);
  }
  for (const auto& file : std::filesystem::directory_iterator(kFolder)) {
    BOOST_TEST((saved.contains(file.path().filename()) || is_bundle(file)), file.path());
  }
}

BOOST_AUTO_TEST_CASE(bundles_give_each_array) {
  const std::map<std::string, Tensor> arrays = load_arrays(kFolder / "bundle.npz");
  BOOST_TEST(arrays.size() == 2U);
  BOOST_TEST(same_bits(arrays.at("weights"), Tensor{{0.5F, -1.0F}, {2.0F, 0.1F}}));
  BOOST_TEST(same_bits(arrays.at("größe"), arange(3)));
  BOOST_TEST(load_arrays(kFolder / "empty_bundle.npz").empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
