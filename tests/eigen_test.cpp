// Between tensors and Eigen's matrices.
#include <sparsor/eigen.hpp>

#include "support/support.hpp"

namespace sparsor::test {
namespace {

template <class X>
concept Mappable = requires(X&& x) { as_eigen<double>(std::forward<X>(x)); };
template <class M>
concept Borrowable = requires(M&& m) { borrow_eigen(std::forward<M>(m)); };

static_assert(Mappable<Tensor&> && !Mappable<Tensor> && !Mappable<SparseTensor>);
static_assert(Borrowable<Eigen::MatrixXd&> && !Borrowable<Eigen::MatrixXd>);

template <int Order>
void check_dense_order() {
  Eigen::Matrix<double, 2, 3, Order> m;
  m << 1, 2, 3, 4, 5, 6;
  const Tensor want{{1.0, 2.0, 3.0}, {4.0, 5.0, 6.0}};
  const Tensor borrowed = borrow_eigen(m);
  BOOST_TEST(same(borrowed, want));
  BOOST_TEST(as_eigen<double>(borrowed).data() == m.data());
  BOOST_TEST((as_eigen<double>(borrowed) == m));
  BOOST_TEST(same(borrow_eigen(m.col(1)), {2.0, 5.0}));
  BOOST_TEST(same(borrow_eigen(m.rightCols(2)), slice(want, 1, {1})));
  BOOST_TEST(same(from_eigen(2 * m.transpose().array()), 2 * transpose(want)));
  BOOST_TEST((to_eigen<decltype(m)>(want) == m));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(eigen_suite)

BOOST_AUTO_TEST_CASE(dense_matrices_go_both_ways_without_a_copy) {
  check_dense_order<Eigen::ColMajor>();
  check_dense_order<Eigen::RowMajor>();
}

BOOST_AUTO_TEST_CASE(vectors_views_and_conversions) {
  const Tensor reversed = slice(Tensor{1.0, 2.0, 3.0}, 0, {.step = -1});
  BOOST_TEST((as_eigen<double>(reversed) == Eigen::Vector3d(3, 2, 1)));
  BOOST_TEST((to_eigen<Eigen::RowVector3f>(reversed) == Eigen::RowVector3f(3, 2, 1)));
  const Eigen::Vector2cd z(Complex(1, 2), Complex(3, 4));
  BOOST_TEST(same(from_eigen(z), {Complex(1, 2), Complex(3, 4)}));
  BOOST_TEST(same(from_eigen(Eigen::Vector3d(3, 2, 1).cast<Eigen::half>()),
                  astype(reversed, DType::float16)));
}

BOOST_AUTO_TEST_CASE(misuse_throws) {
  const Tensor cube = zeros({2, 2, 2});
  BOOST_TEST(throws<ShapeError>([&] { as_eigen<double>(cube); }, {"(2, 2, 2)"}));
  BOOST_TEST(throws<DTypeError>([&] { as_eigen<float>(cube); }));
  BOOST_TEST(
      throws<ShapeError>([] { to_eigen<Eigen::Matrix2d>(zeros({2, 3})); }, {"(2, 3)", "(2, 2)"}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
