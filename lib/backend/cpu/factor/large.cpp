#include "backend/cpu/factor/large.hpp"

#include <cblas.h>

#include "backend/elementwise.hpp"
#include "backend/lapack.hpp"
#include "backend/products.hpp"
#include "core/memory/limit.hpp"

namespace sparsor::detail {

using namespace lapack;

namespace {

/// Element (i, j) of the row-major `out` is in[j * leading + i].
template <class T>
void copy_transposed(const T* in, Index leading, Index rows, Index columns, T* out) {
  const std::array shape{rows, columns};
  const std::array strides{Index{1}, leading};
  backend::copy({const_cast<T*>(in), dtype_of<T>, rows * columns, false, shape, strides},
                {out, dtype_of<T>, rows * columns});
}

}  // namespace

template <class T>
Large<T>::Large(std::string_view call, Index rows, Index columns)
    : call_(call), m_(counted(rows)), n_(counted(columns)) {
  backend::require_narrow_blas(call);
}

template <class T>
int Large<T>::counted(double count) const {
  if (count > INT32_MAX)
    fail<LimitError>(call_, "LAPACK counts in 32 bits, and this matrix needs a count of ", count);
  return static_cast<int>(count);
}

template <class T>
Array<T> Large<T>::room_for(Index rows, Index columns) const {
  const Index size = (rows * columns) + std::max(m_, n_);
  require_memory(call_, static_cast<double>(size) * sizeof(T));
  return Array<T>(size);
}

template <class T>
template <class F>
void Large<T>::with_work(const F& routine) const {
  T wanted{};
  int size = -1;
  routine(&wanted, &size);
  size = counted(std::real(wanted));
  routine(room_for(size, 1).data(), &size);
}

// LAPACK sees the transpose, whose upper factor lies in memory as a's lower one does.
template <class T>
bool Large<T>::cholesky(const T* a, T* out) const {
  parallel_for(n_, grain_for(n_), [=, n = Index{n_}](Index begin, Index end) {
    for (Index i = begin; i < end; ++i)
      std::fill(std::copy_n(a + (i * n), i + 1, out + (i * n)), out + ((i + 1) * n), T{});
  });
  int status = 0;
  const auto potrf =
      has_stack_for(n_) ? for_type<T>(dpotrf_, zpotrf_) : for_type<T>(dpotrf2_, zpotrf2_);
  potrf("U", &n_, out, &n_, &status, 1);
  return status == 0;
}

template <class T>
const T* Large<T>::pivots(const T* a) {
  const Index n = n_;
  pivots_ = room_for(n, n);
  std::copy_n(a, n * n, pivots_.data());
  const Array<int> swaps(n);
  int status = 0;
  getrf<T>(n_)(&n_, &n_, pivots_.data(), &n_, swaps.data(), &status);
  for (Index k = 0; k < n; ++k)
    pivots_[k] = pivots_[k * (n + 1)] * (swaps[k] == k + 1 ? 1.0 : -1.0);
  return pivots_.data();
}

template <class T>
void Large<T>::solve_triangular(const T* a, bool is_lower, T* x, Index width) const {
  static constexpr Z kOne = 1;
  const auto part = is_lower ? CblasLower : CblasUpper;
  if (width == 1) {
    for_type<T>(cblas_dtrsv, cblas_ztrsv)(CblasRowMajor, part, CblasNoTrans, CblasNonUnit, n_, a,
                                          n_, x, 1);
    return;
  }
  for_type<T>(cblas_dtrsm, cblas_ztrsm)(CblasRowMajor, CblasLeft, part, CblasNoTrans, CblasNonUnit,
                                        n_, counted(width), for_type<T>(1.0, &kOne), a, n_, x,
                                        counted(width));
}

template <class T>
void Large<T>::qr(const T* a, T* q, T* r) const {
  const int k = std::min(m_, n_);
  const Array<T> w = room_for(n_, m_);
  const Array<T> weights(k);
  copy_transposed(a, n_, n_, m_, w.data());
  int status = 0;
  with_work([&](T* work, Count size) {
    for_type<T>(dgeqrf_, zgeqrf_)(&m_, &n_, w.data(), &m_, weights.data(), work, size, &status);
  });
  copy_transposed(w.data(), m_, k, n_, r);
  for (Index i = 0; i < k; ++i) std::fill_n(r + (i * n_), i, T{});
  if (q == nullptr) return;
  with_work([&](T* work, Count size) {
    for_type<T>(dorgqr_, zungqr_)(&m_, &k, &k, w.data(), &m_, weights.data(), work, size, &status);
  });
  copy_transposed(w.data(), m_, m_, k, q);
}

template <class T>
bool Large<T>::eigh(const T* a, double* values, T* vectors) const {
  const int reals = counted((((2.0 * n_) + 6) * n_) + 1);
  const int integers = (5 * n_) + 3;
  const Array<T> w = room_for(n_, n_);
  const Array<int> integer_work(integers);
  copy_transposed(a, n_, n_, n_, w.data());
  int status = 0;
  with_work([&](T* work, Count size) {
    if constexpr (std::same_as<T, D>) {
      dsyevd_("V", "L", &n_, w.data(), &n_, values, work, size, integer_work.data(), &integers,
              &status, 1, 1);
    } else {
      zheevd_("V", "L", &n_, w.data(), &n_, values, work, size, Array<D>(reals).data(), &reals,
              integer_work.data(), &integers, &status, 1, 1);
      // What it asks for leaves no room for blocks when the vectors are turned back.
      if (*size < 0) *work += 64.0 * (n_ + 65);
    }
  });
  copy_transposed(w.data(), n_, n_, n_, vectors);
  return status == 0;
}

// LAPACK is faster on a tall matrix. A wide one is that already, to a reader of columns, and the
// factors of its transpose lie in memory as its own do.
template <class T>
bool Large<T>::svd(const T* a, T* u, double* s, T* vh) const {
  const int k = std::min(m_, n_);
  const int height = std::max(m_, n_);
  counted(((5.0 * k) + 7) * k);
  const Array<T> w = room_for(k, height);
  const Array<T> left = room_for(k, height);
  const Array<T> right = room_for(k, k);
  const Array<int> integer_work(Index{8} * k);
  const bool is_tall = m_ > n_;
  is_tall ? copy_transposed(a, n_, n_, m_, w.data())
          : void(std::copy_n(a, Index{m_} * n_, w.data()));
  int status = 0;
  with_work([&](T* work, Count size) {
    if constexpr (std::same_as<T, D>) {
      dgesdd_("S", &height, &k, w.data(), &height, s, left.data(), &height, right.data(), &k, work,
              size, integer_work.data(), &status, 1);
    } else {
      const Array<D> real_work(
          counted(k * std::max((5.0 * k) + 7, (2.0 * height) + (2.0 * k) + 1)));
      zgesdd_("S", &height, &k, w.data(), &height, s, left.data(), &height, right.data(), &k, work,
              size, real_work.data(), integer_work.data(), &status, 1);
    }
  });
  if (is_tall) {
    copy_transposed(left.data(), height, height, k, u);
    copy_transposed(right.data(), k, k, k, vh);
  } else {
    std::copy_n(left.data(), Index{k} * height, vh);
    std::copy_n(right.data(), Index{k} * k, u);
  }
  return status == 0;
}

template class Large<D>;
template class Large<Z>;

}  // namespace sparsor::detail
