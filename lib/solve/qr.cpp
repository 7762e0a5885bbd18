// A P = Q R, by SPQR. Its analysis cannot be copied, so the costly part of it, the column order P,
// is found here and kept for the next factorisation.
#include <SuiteSparseQR_C.h>

#include <mutex>

#include <sparsor/factories.hpp>
#include <sparsor/reductions.hpp>
#include <sparsor/structure.hpp>

#include "dense/access.hpp"
#include "solve/backends.hpp"
#include "solve/cholmod.hpp"

namespace sparsor::detail {
namespace {

Tensor column_order(const SparseTensor& a) {
  const Csr rows = to_csr(a);
  cholmod_sparse transposed = transposed_view(rows, a.shape()[1]);
  Tensor order = allocate("solve", {a.shape()[1]}, DType::int64);
  Common common;
  cholmod_l_colamd(&transposed, nullptr, 0, 1, elements<Index>(order), common.get());
  common.check();
  return order;
}

class Qr final : public QrInverse {
 public:
  Qr(const SparseTensor& a, const Tensor& order)
      : shape_(a.shape()), order_(order), places_(argsort(order)) {
    const Csr columns = to_csr(take(transpose(a), order, 0));
    cholmod_sparse matrix = transposed_view(columns, shape_[0]);
    Common common;
    // A tolerance of 0 drops only columns that are exactly dependent; the default drops small ones.
    factored_.reset(
        SuiteSparseQR_C_factorize(SPQR_ORDERING_FIXED, 0, &matrix, common.get()),
        [](SuiteSparseQR_C_factorization* f) { SuiteSparseQR_C_free(&f, Common().get()); });
    common.check();
    constexpr int kRankEstimate = 4;
    has_full_rank_ = common.get()->SPQR_istat[kRankEstimate] == shape_[1];
  }

  bool has_full_rank() const { return has_full_rank_; }

  Tensor apply(const Tensor& vectors, Form form) const override {
    if (form == Form::matrix) return take(substitute(rotate(vectors, SPQR_QTX), form), places_, 1);
    return rotate(substitute(take(vectors, order_, 1), form), SPQR_QX);
  }

  Tensor apply_triangle(const Tensor& vectors, Form form) const override {
    if (form == Form::adjoint) return slice(substitute(vectors, form), 1, {0, shape_[1]});
    return substitute(concatenate({vectors, zeros({vectors.shape()[0], shape_[0] - shape_[1]})}, 1),
                      form);
  }

 private:
  Tensor rotate(const Tensor& vectors, int method) const {
    // Its many small BLAS calls start OpenBLAS's threads, and concurrent ones spin on each other.
    static std::mutex blas;
    const std::scoped_lock lock(blas);
    Common common;
    cholmod_dense x = columns_view(vectors);
    return common.take(SuiteSparseQR_C_qmult(method, factored_.get(), &x, common.get()));
  }

  /// R counts as having A's shape here, with zero rows below the triangle.
  Tensor substitute(const Tensor& vectors, Form form) const {
    Common common;
    cholmod_dense b = columns_view(vectors);
    const int system = form == Form::matrix ? SPQR_RETX_EQUALS_B : SPQR_RTX_EQUALS_ETB;
    return common.take(SuiteSparseQR_C_solve(system, factored_.get(), &b, common.get()));
  }

  Shape shape_;
  Tensor order_, places_;
  std::shared_ptr<SuiteSparseQR_C_factorization> factored_;
  bool has_full_rank_ = false;
};

}  // namespace

std::shared_ptr<const QrInverse> factor_qr(const SparseTensor& a, Analyses& analyses) {
  if (!analyses.qr_column_order) analyses.qr_column_order = column_order(a);
  const auto qr = std::make_shared<Qr>(a, *analyses.qr_column_order);
  return qr->has_full_rank() ? qr : nullptr;
}

}  // namespace sparsor::detail
