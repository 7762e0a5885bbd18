// P A Q = L U, by UMFPACK. Its pivots favour sparsity, so each solution is checked against the
// matrix and refined if need be. UMFPACK's own refinement goes on to the last bit, which makes
// even an accurate solve three times as long.
#include <umfpack.h>

#include <sparsor/convert.hpp>
#include <sparsor/structure.hpp>

#include "core/fail.hpp"
#include "core/parallel/parallel.hpp"
#include "dense/access.hpp"
#include "ops/arithmetic.hpp"
#include "solve/backends.hpp"

namespace sparsor::detail {
namespace {

void check(Index status) {
  if (status == UMFPACK_ERROR_out_of_memory) throw std::bad_alloc();
  if (status < UMFPACK_OK) fail<Error>("solve", "UMFPACK failed with status ", status);
}

double conjugated(double x) { return x; }
std::complex<double> conjugated(std::complex<double> z) { return std::conj(z); }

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
    parallel_for(
        vectors.shape()[0], grain_for(columns_.values.size()), [&](Index first, Index last) {
          is_complex_ ? solve_rows<std::complex<double>>(vectors, {first, last}, form, solutions)
                      : solve_rows<double>(vectors, {first, last}, form, solutions);
        });
    return solutions;
  }

 private:
  template <class T>
  void solve_rows(const Tensor& vectors, Interval wanted, Form form,
                  const Tensor& solutions) const {
    constexpr double kTolerance = 8 * std::numeric_limits<double>::epsilon();
    constexpr int kMostSteps = 2;
    const Index n = vectors.shape()[1];
    const Array<T> rest(n);
    const Array<T> change(n);
    for (Index k = wanted.begin; k < wanted.end; ++k) {
      T* x = elements<T>(solutions) + (k * n);
      const T* b = elements<T>(vectors) + (k * n);
      substitute(b, form, x);
      double before = std::numeric_limits<double>::infinity();
      for (int step = 0; step < kMostSteps; ++step) {
        const double error = backward_error(b, x, form, std::span(rest.data(), n));
        if (error <= kTolerance || !(error < before / 2)) break;
        before = error;
        substitute(rest.data(), form, change.data());
        for (Index i = 0; i < n; ++i) x[i] += change[i];
      }
    }
  }

  void substitute(const void* b, Form form, void* x) const {
    std::array<double, UMFPACK_CONTROL> control{};
    umfpack_dl_defaults(control.data());
    control[UMFPACK_IRSTEP] = 0;
    const int system = form == Form::matrix ? UMFPACK_A : UMFPACK_At;
    const auto* in = static_cast<const double*>(b);
    auto* out = static_cast<double*>(x);
    check(is_complex_ ? umfpack_zl_solve(system, starts(), rows(), values(), nullptr, out, nullptr,
                                         in, nullptr, numeric_.get(), control.data(), nullptr)
                      : umfpack_dl_solve(system, starts(), rows(), values(), out, in,
                                         numeric_.get(), control.data(), nullptr));
  }

  /// Writes b - A x, and gives the largest share that a row of it has of |b| + |A| |x|. That is
  /// infinite if a number is not finite.
  template <class T>
  double backward_error(const T* b, const T* x, Form form, std::span<T> rest) const {
    const auto size_of = [](T z) { return std::abs(std::real(z)) + std::abs(std::imag(z)); };
    const Index n = std::ssize(rest);
    const Array<double> sizes(n);
    std::copy_n(b, n, rest.begin());
    std::transform(b, b + n, sizes.data(), size_of);
    const T* entries = elements<T>(columns_.values);
    const Index* entry_rows = rows();
    const Index* column_starts = starts();
    for (Index column = 0; column < n; ++column) {
      for (Index e = column_starts[column]; e < column_starts[column + 1]; ++e) {
        const Index row = form == Form::matrix ? entry_rows[e] : column;
        const T term = form == Form::matrix ? times(entries[e], x[column])
                                            : times(conjugated(entries[e]), x[entry_rows[e]]);
        rest[row] -= term;
        sizes[row] += size_of(term);
      }
    }
    double error = 0;
    for (Index row = 0; row < n; ++row) {
      if (!std::isfinite(sizes[row])) return std::numeric_limits<double>::infinity();
      // Below the normal numbers, rounding is absolute.
      error =
          std::max(error, size_of(rest[row]) / (sizes[row] + std::numeric_limits<double>::min()));
    }
    return error;
  }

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
