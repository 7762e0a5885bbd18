// Factorisations of one row-major matrix on LAPACK, which brings its own threads.
#pragma once

#include <string_view>

#include "backend/cpu/factor/numbers.hpp"

namespace sparsor::detail {

template <class T>
class Large {
 public:
  using Number = T;

  /// LimitError if LAPACK's 32-bit counts would overflow.
  Large(std::string_view call, Index rows, Index columns);

  bool cholesky(const T* a, T* out) const;
  /// Numbers whose product is the determinant. They last until the next call.
  const T* pivots(const T* a);
  void solve_triangular(const T* a, bool is_lower, T* x, Index width) const;
  /// q may be null.
  void qr(const T* a, T* q, T* r) const;
  bool eigh(const T* a, double* values, T* vectors) const;
  bool svd(const T* a, T* u, double* s, T* vh) const;

 private:
  int counted(double count) const;
  /// Room for a matrix, and for the column past it that OpenBLAS's complex gemv may read.
  Array<T> room_for(Index rows, Index columns) const;
  /// Calls a routine once to learn how much work space it wants, and again with that.
  template <class F>
  void with_work(const F& routine) const;

  std::string_view call_;
  int m_, n_;
  Array<T> pivots_;
};

}  // namespace sparsor::detail
