// Public sample files, with Eigen as a second opinion. Skipped without the files.
#include <sparsor/eigen.hpp>

#include "support/support.hpp"

namespace sparsor::test {

BOOST_AUTO_TEST_SUITE(samples_suite)

BOOST_AUTO_TEST_CASE(products_agree_with_eigen) {
  for (const std::filesystem::path& path : sample_files("matrices")) {
    BOOST_TEST_INFO_SCOPE(path);
    const SparseTensor a = load_sparse(path);
    const auto theirs = to_eigen<Eigen::SparseMatrix<Complex>>(a);
    const Tensor x = random_normal({a.shape()[1], 3}, 1, DType::complex128);
    const Tensor product = from_eigen(theirs * to_eigen<Eigen::MatrixXcd>(x));
    BOOST_TEST(near(matmul(a, x), product, 1e-13, largest(product)));
    const SparseTensor got = matmul(a, transpose(a));
    const SparseTensor want = from_eigen(theirs * theirs.transpose());
    BOOST_TEST(same(got.indices(), want.indices()));
    BOOST_TEST(near(astype(got.values(), DType::complex128), want.values(), 1e-13,
                    largest(want.values())));
  }
}

BOOST_AUTO_TEST_CASE(files_load_as_their_sources_describe) {
  struct Sample {
    std::string name;
    Shape shape;
    Index entries;
    ReadOptions options{};
  };
  const std::vector<Sample> samples{
      {"format/3by0.mtx", {3, 0}, 0},
      {"format/3tensor.tns", {1073, 1, 7}, 3},
      {"format/a00.mtx", {0, 0}, 0},
      {"format/array_hermitian.mtx", {3, 3}, 9},
      {"format/array_skew-symmetric.mtx", {3, 3}, 6},
      {"format/coordinate_symmetric_row_general_dup.mtx", {3, 3}, 5},
      {"format/d567.ttx", {5, 6, 7}, 4},
      {"format/fullcsa.mtx", {2, 2}, 4},
      {"format/matrix_coordinate_real_general.mtx.gz", {3, 3}, 3},
      {"format/matrix_fp32.mtx", {7, 7}, 12, {.dtype = DType::float64}},
      {"format/matrix_uint64.mtx", {7, 7}, 12, {.dtype = DType::float64}},
      {"format/nist_ex1_more_freeformat.mtx", {5, 5}, 8},
      {"format/permissive_banner_one_percent_eye3.mtx", {3, 3}, 3},
      {"format/pyttb_sptensor.tns", {5, 4, 3}, 18},
      {"format/small4_zeroidx.tns", {3, 3, 4, 3}, 8},
      {"format/vector_array.mtx", {4}, 3},
      {"format/windows_lineendings_nist_ex1_more_freeformat.mtx", {5, 5}, 8},
      {"tensors/KG_JF17K_3_ids_1based.tns",
       {104, 11540, 11541, 11539},
       34544,
       {.has_values = false}},
      {"tensors/parti_3D_12031.tns", {100, 80, 60}, 12031},
      {"tensors/splatt_med.tns", {2425, 10816, 29567}, 100000},
      {"numpy/csc_py2.npz", {1, 1}, 0},
      {"numpy/win64python2.npy", {2}, 2}};
  for (const Sample& sample : samples) {
    BOOST_TEST_INFO_SCOPE(sample.name);
    const SparseTensor x = load_sparse(sample_path(sample.name), sample.options);
    BOOST_TEST(x.shape() == sample.shape);
    BOOST_TEST(x.nnz() == sample.entries);
    if (sample.options.dtype) {
      BOOST_TEST(throws<IoError>([&] { load(sample_path(sample.name)); }, {"dtype"}));
    }
  }
  BOOST_TEST(sum(isnan(load_dense(sample_path("numpy/IL2_Response_Tensor.npy")))).item<int>() ==
             192);
  BOOST_TEST(load_arrays(sample_path("numpy/carex_19_data.npz")).size() == 4U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
