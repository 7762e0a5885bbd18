// Between tensors and Eigen's matrices.
#include <Eigen/SparseQR>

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

template <class Matrix>
void check_sparse_type() {
  Matrix m(2, 3);
  m.insert(1, 0) = 4;
  m.insert(0, 2) = 0;
  BOOST_TEST(!m.isCompressed());
  const auto want = SparseTensor::from_entries<double>({{{0, 2}, 0}, {{1, 0}, 4}}, {2, 3});
  BOOST_TEST(same_bits(from_eigen(m), want));
  BOOST_TEST(same_bits(from_eigen(to_eigen<Matrix>(want)), want));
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

BOOST_AUTO_TEST_CASE(a_broadcast_view_survives_a_strided_reference) {
  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto total = [](const Eigen::Ref<const Rows, 0, Strides>& m) { return m.sum(); };
  Tensor x = broadcast_to(full({}, 7), {5});
  const auto map = as_eigen<double>(x);
  BOOST_TEST(total(map) == 35);
  BOOST_TEST(as_eigen<double>(x).data() == map.data());
  const Tensor rows = broadcast_to(Tensor{1.0, 2.0}, {3, 2});
  x = rows;
  BOOST_TEST(total(as_eigen<double>(x)) == 9);
  x = transpose(2 * rows);
  BOOST_TEST(total(as_eigen<double>(x)) == 18);
  x = transpose(rows);
  BOOST_TEST((as_eigen<double>(x) == Eigen::Vector2d(1, 2).replicate(1, 3)));
}

BOOST_AUTO_TEST_CASE(sparse_matrices_go_both_ways) {
  check_sparse_type<Eigen::SparseMatrix<double>>();
  check_sparse_type<Eigen::SparseMatrix<double, Eigen::RowMajor, std::int64_t>>();
  check_sparse_type<Eigen::SparseMatrix<double, Eigen::ColMajor, std::int16_t>>();
  const SparseTensor vector = to_sparse(Tensor{0.0, 5.0, 0.0});
  BOOST_TEST(same_bits(from_eigen(to_eigen<Eigen::SparseVector<double>>(vector)), vector));
}

BOOST_AUTO_TEST_CASE(a_sparse_map_uses_the_tensors_own_values) {
  const SparseTensor x = random_sparse({30, 20}, 99, 1);
  const auto map = as_eigen<double>(x);
  BOOST_TEST(map.valuePtr() == x.values().data<double>().data());
  BOOST_TEST(map.outerIndexPtr() == as_eigen<double>(x).outerIndexPtr());
  BOOST_TEST(near(from_eigen(map * Eigen::VectorXd::Ones(20)), to_dense(sum(x, 1)), 1e-15));
}

BOOST_AUTO_TEST_CASE(a_vector_stays_a_vector_and_a_view_gives_its_whole_matrix) {
  const Tensor x{{1.0, 2.0}, {3.0, 4.0}};
  const Tensor column = select(x, 1, 1);
  BOOST_TEST(same(from_eigen(as_eigen_vector<double>(column)), {2.0, 4.0}));
  BOOST_TEST(
      throws<ShapeError>([&] { as_eigen_vector<double>(x); }, {"as_eigen_vector", "(2, 2)"}));
  const Tensor mirrored{{1.0, 3.0}, {3.0, 4.0}};
  BOOST_TEST(same(from_eigen(as_eigen<double>(x).selfadjointView<Eigen::Lower>()), mirrored));
  BOOST_TEST(same(from_eigen(as_eigen<double>(x).triangularView<Eigen::Upper>()), triu(x)));
  const auto sparse = to_eigen<Eigen::SparseMatrix<double>>(x);
  BOOST_TEST(same_bits(from_eigen(sparse.selfadjointView<Eigen::Lower>()), to_sparse(mirrored)));
}

BOOST_AUTO_TEST_CASE(expressions_of_each_kind_become_tensors) {
  const Eigen::Vector2cd z(Complex(1, 2), Complex(3, 4));
  BOOST_TEST(same(from_eigen(z.imag()), {2.0, 4.0}));
  const Tensor x{{2.0, 0.0}, {1.0, 4.0}};
  const auto map = as_eigen<double>(x);
  BOOST_TEST(same(from_eigen(map.array() + 1), x + 1));
  BOOST_TEST(same(from_eigen(map * map), matmul(x, x)));
  BOOST_TEST(same(from_eigen(map.colwise().sum()), {3.0, 4.0}));
  const Eigen::SparseQR<Eigen::SparseMatrix<double>, Eigen::COLAMDOrdering<int>> qr(
      to_eigen<Eigen::SparseMatrix<double>>(to_sparse(x)));
  const Eigen::VectorXd b = Eigen::Vector2d(3, 4);
  BOOST_TEST(
      near(norm(from_eigen(qr.matrixQ() * b)), scalar(5.0), 1e-15));  // it resizes its target
  BOOST_TEST(from_eigen(Eigen::VectorXd::Zero(0)).size() == 0);
  BOOST_TEST(
      throws<LimitError>([] { from_eigen(Eigen::VectorXd::Zero(kHuge * 64)); }, {"from_eigen"}));
}

BOOST_AUTO_TEST_CASE(misuse_throws) {
  const SparseTensor filled = exp(sparse_eye(2));
  const SparseTensor wide = sparse_zeros({2, kHuge});
  BOOST_TEST(throws<ValueError>([&] { as_eigen<double>(filled); }, {"fill"}));
  BOOST_TEST(throws<LimitError>([&] { as_eigen<double>(wide); }));
  const Tensor cube = zeros({2, 2, 2});
  BOOST_TEST(throws<ShapeError>([&] { as_eigen<double>(cube); }, {"(2, 2, 2)"}));
  BOOST_TEST(throws<DTypeError>([&] { as_eigen<float>(cube); }));
  BOOST_TEST(
      throws<ShapeError>([] { to_eigen<Eigen::Matrix2d>(zeros({2, 3})); }, {"(2, 3)", "(2, 2)"}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
