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
    BOOST_TEST(near(matmul(a, x), from_eigen(theirs * to_eigen<Eigen::MatrixXcd>(x)), 1e-13));
    const SparseTensor got = matmul(a, transpose(a));
    const SparseTensor want = from_eigen(theirs * theirs.transpose());
    BOOST_TEST(same(got.indices(), want.indices()));
    BOOST_TEST(near(astype(got.values(), DType::complex128), want.values(), 1e-13));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
