// LAPACK's own Fortran interface, which every implementation has. Matrices lie by columns, and a
// trailing size_t is the length of a character argument.
#pragma once

#include <complex>

#include "core/memory/stack_room.hpp"

namespace sparsor::detail::lapack {

using D = double;
using Z = std::complex<double>;
using Count = const int*;
using Flag = const char*;
using Length = std::size_t;

extern "C" {
void dgetrf_(Count, Count, D*, Count, int*, int*);
void zgetrf_(Count, Count, Z*, Count, int*, int*);
void dgetrf2_(Count, Count, D*, Count, int*, int*);
void zgetrf2_(Count, Count, Z*, Count, int*, int*);
void dgetrs_(Flag, Count, Count, const D*, Count, const int*, D*, Count, int*, Length);
void zgetrs_(Flag, Count, Count, const Z*, Count, const int*, Z*, Count, int*, Length);
void dgecon_(Flag, Count, const D*, Count, const D*, D*, D*, int*, int*, Length);
void zgecon_(Flag, Count, const Z*, Count, const D*, D*, Z*, D*, int*, Length);
void dpotrf_(Flag, Count, D*, Count, int*, Length);
void zpotrf_(Flag, Count, Z*, Count, int*, Length);
void dpotrf2_(Flag, Count, D*, Count, int*, Length);
void zpotrf2_(Flag, Count, Z*, Count, int*, Length);
void dgeqrf_(Count, Count, D*, Count, D*, D*, Count, int*);
void zgeqrf_(Count, Count, Z*, Count, Z*, Z*, Count, int*);
void dorgqr_(Count, Count, Count, D*, Count, const D*, D*, Count, int*);
void zungqr_(Count, Count, Count, Z*, Count, const Z*, Z*, Count, int*);
void dsyevd_(Flag, Flag, Count, D*, Count, D*, D*, Count, int*, Count, int*, Length, Length);
void zheevd_(Flag, Flag, Count, Z*, Count, D*, Z*, Count, D*, Count, int*, Count, int*, Length,
             Length);
void dgesdd_(Flag, Count, Count, D*, Count, D*, D*, Count, D*, Count, D*, Count, int*, int*,
             Length);
void zgesdd_(Flag, Count, Count, Z*, Count, D*, Z*, Count, Z*, Count, Z*, Count, D*, int*, int*,
             Length);
}

/// OpenBLAS's threaded getrf and potrf recurse with half a MiB of stack a level, for all but small
/// matrices. LAPACK's getrf2 and potrf2 need almost none, but are slower.
inline bool has_stack_for(int order) { return order < 32 || stack_room() > (6U << 20); }

/// The one of two things that goes with T.
template <class T, class Real, class Complex>
auto for_type(Real real, Complex complex) {
  if constexpr (std::same_as<T, D>) {
    return real;
  } else {
    return complex;
  }
}

template <class T>
auto getrf(int order) {
  return has_stack_for(order) ? for_type<T>(dgetrf_, zgetrf_) : for_type<T>(dgetrf2_, zgetrf2_);
}

}  // namespace sparsor::detail::lapack
