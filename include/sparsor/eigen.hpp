// Between Sparsor and Eigen. A program that includes this header links Eigen3::Eigen itself.
#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>

#include <sparsor/convert.hpp>
#include <sparsor/csr.hpp>
#include <sparsor/detail/matrix_views.hpp>
#include <sparsor/structure.hpp>

namespace sparsor {
namespace detail {

/// Eigen's half has float16's bits.
template <class T>
using EigenScalar = std::conditional_t<std::same_as<T, float16>, Eigen::half, T>;
template <class T>
using ElementFor = std::conditional_t<std::same_as<T, Eigen::half>, float16, T>;

template <class Derived>
Shape shape_of(const Eigen::DenseBase<Derived>& m) {
  return Derived::IsVectorAtCompileTime ? Shape{m.size()} : Shape{m.rows(), m.cols()};
}

/// Evaluates an expression whose order is a tensor's straight into one.
template <class Derived>
Tensor written_out(const Eigen::DenseBase<Derived>& m) {
  using Number = typename Derived::Scalar;
  Tensor result = unwritten_tensor(shape_of(m), dtype_of<ElementFor<Number>>);
  auto* numbers = reinterpret_cast<Number*>(result.mutable_data<ElementFor<Number>>().data());
  Eigen::Map<typename Derived::PlainObject>(numbers, m.rows(), m.cols()) = m.derived();
  return result;
}

/// Integers of any type as a vector, which borrows them if it can.
template <class I>
Tensor listed_integers(const I* integers, Index count) {
  if constexpr (std::same_as<I, std::int32_t> || std::same_as<I, std::int64_t>) {
    return Tensor::borrow(integers, {count});
  } else {
    return Tensor(std::vector<Index>(integers, integers + count));
  }
}

template <class Derived>
SparseTensor entries_of(const Eigen::SparseMatrixBase<Derived>& m) {
  using Evaluated = Eigen::SparseMatrix<typename Derived::Scalar,
                                        Derived::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor,
                                        typename Derived::StorageIndex>;
  const Evaluated& evaluated = m.derived();  // a temporary, unless m is of that very type
  Evaluated squeezed;
  if (!evaluated.isCompressed()) (squeezed = evaluated).makeCompressed();
  const Evaluated& a = evaluated.isCompressed() ? evaluated : squeezed;
  const auto* values = reinterpret_cast<const ElementFor<typename Derived::Scalar>*>(a.valuePtr());
  const SparseTensor matrix = from_compressed(
      {listed_integers(a.outerIndexPtr(), a.outerSize() + 1),
       listed_integers(a.innerIndexPtr(), a.nonZeros()), Tensor::borrow(values, {a.nonZeros()})},
      {m.rows(), m.cols()}, Derived::IsRowMajor ? 0 : 1);
  return Derived::IsVectorAtCompileTime ? reshape(matrix, {m.rows() * m.cols()}) : matrix;
}

}  // namespace detail

/// A Tensor over the memory of a matrix, map or block, of rank 1 if that is a vector type. The
/// memory must stay, unchanged, while the tensor or anything made from it lives.
template <class Derived>
  requires((Derived::Flags & Eigen::DirectAccessBit) != 0)
Tensor borrow_eigen(const Eigen::DenseBase<Derived>& dense) {
  const Derived& m = dense.derived();
  using T = detail::ElementFor<typename Derived::Scalar>;
  return Tensor::borrow(reinterpret_cast<const T*>(m.data()), detail::shape_of(m),
                        Derived::IsVectorAtCompileTime
                            ? std::vector<Index>{m.innerStride()}
                            : std::vector<Index>{m.rowStride(), m.colStride()});
}
/// Deleted, since the tensor would outlive the temporary matrix.
template <class Derived>
void borrow_eigen(const Eigen::PlainObjectBase<Derived>&&) = delete;  // use from_eigen

/// A copy of any dense expression, of rank 1 if it is a vector type.
template <class Derived>
Tensor from_eigen(const Eigen::DenseBase<Derived>& m) {
  return detail::making_room("from_eigen: out of memory", [&] {
    // Other expressions may need a target that they can resize.
    constexpr bool kIsElementwise = requires { m.derived().functor(); };
    if constexpr (kIsElementwise && (Derived::IsVectorAtCompileTime || Derived::IsRowMajor)) {
      return detail::written_out(m);
    } else {
      const auto& evaluated = m.derived().eval();
      return copy(borrow_eigen(evaluated));
    }
  });
}

/// A copy of any sparse expression, of rank 1 if it is a vector type. Stored zeros stay.
template <class Derived>
SparseTensor from_eigen(const Eigen::SparseMatrixBase<Derived>& m) {
  return detail::making_room("from_eigen: out of memory", [&] { return detail::entries_of(m); });
}

/// A copy of the whole matrix that a self-adjoint, triangular or diagonal view stands for.
template <class Derived>
auto from_eigen(const Eigen::EigenBase<Derived>& view) {
  return detail::making_room("from_eigen: out of memory", [&] {
    if constexpr (requires { view.derived().toDenseMatrix(); }) {
      return from_eigen(view.derived().toDenseMatrix());
    } else {
      Eigen::SparseMatrix<typename Derived::Scalar, Eigen::ColMajor, typename Derived::StorageIndex>
          whole;
      whole = view.derived();
      return from_eigen(whole);
    }
  });
}

/// A read-only map over a matrix, or over a vector as one column, in any layout. T must be the
/// exact dtype. It lasts until x is next assigned, written or destroyed. Only a broadcast view is
/// copied.
template <Element T>
auto as_eigen(const Tensor& x) {
  using Number = detail::EigenScalar<T>;
  using Matrix = Eigen::Matrix<Number, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  const detail::StridedMatrix m = detail::strided_matrix(x, dtype_of<T>);
  return Eigen::Map<const Matrix, Eigen::Unaligned, Strides>(
      static_cast<const Number*>(m.data), m.rows, m.columns,
      Strides(m.row_stride, m.column_stride));
}

/// The same over a vector, as one of Eigen's vector types, so that `from_eigen` gives rank 1 again.
template <Element T>
auto as_eigen_vector(const Tensor& x) {
  using Number = detail::EigenScalar<T>;
  const detail::StridedMatrix m = detail::strided_vector(x, dtype_of<T>);
  return Eigen::Map<const Eigen::Matrix<Number, Eigen::Dynamic, 1>, Eigen::Unaligned,
                    Eigen::InnerStride<>>(static_cast<const Number*>(m.data), m.rows,
                                          Eigen::InnerStride<>(m.row_stride));
}
/// Deleted, since the map would outlive the temporary tensor.
template <Element T>
void as_eigen_vector(const Tensor&&) = delete;  // name the tensor first, or use to_eigen

/// A read-only, row-major map over a sparse matrix's values and its cached row pointers. A matrix
/// too large for int needs `as_eigen<T, std::int64_t>`.
template <Element T, Element StorageIndex = int>
auto as_eigen(const SparseTensor& x) {
  using Number = detail::EigenScalar<T>;
  const detail::CompressedMatrix m =
      detail::compressed_matrix(x, dtype_of<T>, dtype_of<StorageIndex>);
  return Eigen::Map<const Eigen::SparseMatrix<Number, Eigen::RowMajor, StorageIndex>>(
      x.shape()[0], x.shape()[1], x.nnz(), static_cast<const StorageIndex*>(m.row_starts),
      static_cast<const StorageIndex*>(m.columns), static_cast<const Number*>(m.values));
}

/// Deleted, since the map would outlive the temporary tensor.
template <Element T, Element StorageIndex = int, AnyTensor X>
void as_eigen(const X&&) = delete;  // name the tensor first, or use to_eigen

/// An owning Eigen matrix or array of the given dense or sparse type, from either kind of tensor.
template <class Matrix, AnyTensor X>
Matrix to_eigen(const X& x) {
  using T = detail::ElementFor<typename Matrix::Scalar>;
  constexpr bool kWantsSparse = std::derived_from<Matrix, Eigen::SparseMatrixBase<Matrix>>;
  if constexpr (kWantsSparse && std::same_as<X, Tensor>) {
    return to_eigen<Matrix>(to_sparse(x));
  } else if constexpr (!kWantsSparse && std::same_as<X, SparseTensor>) {
    return to_eigen<Matrix>(to_dense(x));
  } else {
    const Shape shape = detail::eigen_shape(
        x.shape(), {Matrix::RowsAtCompileTime, Matrix::ColsAtCompileTime,
                    Matrix::MaxRowsAtCompileTime, Matrix::MaxColsAtCompileTime});
    const X matrix = astype(reshape(to_device(x, Device::cpu), shape), dtype_of<T>);
    return detail::making_room("to_eigen: out of memory", [&] {
      Matrix result;
      if constexpr (kWantsSparse) {
        using StorageIndex = typename Matrix::StorageIndex;
        detail::require_index_room("to_eigen", matrix, std::numeric_limits<StorageIndex>::max());
        // Eigen's sparse vectors can be assigned only from a matrix of their own storage order.
        constexpr int kOrder = Matrix::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor;
        using Mapped = std::conditional_t<sizeof(StorageIndex) <= sizeof(int), int, std::int64_t>;
        result = Eigen::SparseMatrix<typename Matrix::Scalar, kOrder, StorageIndex>(
            as_eigen<T, Mapped>(matrix));
      } else {
        result = as_eigen<T>(matrix);
      }
      return result;
    });
  }
}

}  // namespace sparsor
