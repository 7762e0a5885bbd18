// P A Q = L U, by UMFPACK, which also refines each solution against the matrix.
#include <umfpack.h>

#include <sparsor/convert.hpp>
#include <sparsor/structure.hpp>

#include "core/fail.hpp"
#include "core/parallel/parallel.hpp"
#include "dense/access.hpp"
#include "solve/backends.hpp"

namespace sparsor::detail {
namespace {

void check(Index status) {
  if (status == UMFPACK_ERROR_out_of_memory) throw std::bad_alloc();
  if (status < UMFPACK_OK) fail<Error>("solve", "UMFPACK failed with status ", status);
}

/// UMFPACK's complex routines take interleaved numbers when their imaginary arrays are null.
class Lu final : public Inverse {
 public:
  Lu(const SparseTensor& a, Analyses& analyses)
      : columns_(to_csr(transpose(a))), is_complex_(is_complex(a.dtype())) {
    std::shared_ptr<void>& symbolic = is_complex_ ? analyses.complex_lu : analyses.real_lu;
    if (symbolic == nullptr) symbolic = analyse(a.shape()[0]);
    void* numeric = nullptr;
    status_ = is_complex_ ? umfpack_zl_numeric(starts(), rows(), values(), nullptr, symbolic.get(),
                                               &numeric, nullptr, nullptr)
                          : umfpack_dl_numeric(starts(), rows(), values(), symbolic.get(), &numeric,
                                               nullptr, nullptr);
    numeric_ = own(numeric, is_complex_ ? umfpack_zl_free_numeric : umfpack_dl_free_numeric);
    check(status_);
  }

  bool has_zero_pivot() const { return status_ == UMFPACK_WARNING_singular_matrix; }

  Tensor apply(const Tensor& vectors, Form form) const override {
    Tensor solutions = allocate("solve", vectors.shape(), vectors.dtype());
    const int system = form == Form::matrix ? UMFPACK_A : UMFPACK_At;
    const Index length = vectors.shape()[1] * (is_complex_ ? 2 : 1);
    parallel_for(
        vectors.shape()[0], grain_for(columns_.values.size()), [&](Index first, Index last) {
          for (Index k = first; k < last; ++k) {
            double* x = elements<double>(solutions) + (k * length);
            const double* b = elements<double>(vectors) + (k * length);
            check(is_complex_
                      ? umfpack_zl_solve(system, starts(), rows(), values(), nullptr, x, nullptr, b,
                                         nullptr, numeric_.get(), nullptr, nullptr)
                      : umfpack_dl_solve(system, starts(), rows(), values(), x, b, numeric_.get(),
                                         nullptr, nullptr));
          }
        });
    return solutions;
  }

 private:
  static std::shared_ptr<void> own(void* object, void (*release)(void**)) {
    return {object, [release](void* p) { release(&p); }};
  }

  std::shared_ptr<void> analyse(Index n) const {
    void* symbolic = nullptr;
    check(is_complex_
              ? umfpack_zl_symbolic(n, n, starts(), rows(), values(), nullptr, &symbolic, nullptr,
                                    nullptr)
              : umfpack_dl_symbolic(n, n, starts(), rows(), values(), &symbolic, nullptr, nullptr));
    return own(symbolic, is_complex_ ? umfpack_zl_free_symbolic : umfpack_dl_free_symbolic);
  }

  const Index* starts() const { return elements<Index>(columns_.row_starts); }
  const Index* rows() const { return elements<Index>(columns_.columns); }
  const double* values() const { return elements<double>(columns_.values); }

  Csr columns_;
  bool is_complex_;
  std::shared_ptr<void> numeric_;
  Index status_ = UMFPACK_OK;
};

}  // namespace

InversePtr factor_lu(const SparseTensor& a, Analyses& analyses) {
  const auto lu = std::make_shared<Lu>(a, analyses);
  return lu->has_zero_pivot() ? nullptr : lu;
}

}  // namespace sparsor::detail
