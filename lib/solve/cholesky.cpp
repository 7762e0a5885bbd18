// A = L L', by CHOLMOD.
#include <sparsor/binary.hpp>
#include <sparsor/unary.hpp>

#include "core/dtypes.hpp"
#include "core/memory/limit.hpp"
#include "dense/access.hpp"
#include "solve/backends.hpp"
#include "solve/borrowed_rand.hpp"
#include "solve/cholmod.hpp"
#include "solve/serial_openmp.hpp"
#include "sparse/access.hpp"

namespace sparsor::detail {
namespace {

using FactorPtr = std::shared_ptr<cholmod_factor>;

FactorPtr own(cholmod_factor* factor, const Common& common) {
  FactorPtr owner(factor, [](cholmod_factor* f) { cholmod_l_free_factor(&f, Common().get()); });
  common.check();
  return owner;
}

/// A supernodal factor whose numbers lie in Sparsor's memory. Repeated solves then find their pages
/// ready, where malloc would map them anew. CHOLMOD gets its own, untouched block back to free.
FactorPtr with_pooled_values(const FactorPtr& factor, int xtype, DType dtype, Common& common) {
  cholmod_l_change_factor(xtype, 1, 1, 1, 1, factor.get(), common.get());
  common.check();
  const Buffer values = Buffer::allocate(factor->xsize, item_bytes(dtype));
  FactorPtr lent(factor.get(),
                 [factor, values, own = factor->x](cholmod_factor* f) { f->x = own; });
  lent->x = values.data();
  return lent;
}

/// That is its conjugate. The diagonal is made exactly real, as CHOLMOD demands.
SparseTensor transpose_of_hermitian(const SparseTensor& a) {
  if (!is_complex(a.dtype())) return a;
  const std::vector<IndexArray>& axes = pattern_of(a)->axes;
  const Tensor on_diagonal = equal(as_tensor(axes[0]), as_tensor(axes[1]));
  return a.with_values(where(on_diagonal, real(a.values()), conj(a.values())));
}

class Cholesky final : public Inverse {
 public:
  explicit Cholesky(FactorPtr factor) : factor_(std::move(factor)) {}

  Tensor apply(const Tensor& vectors, Form /*form*/) const override {
    if (factor_->is_super != 0) return apply_supernodal(vectors);
    Common common;
    cholmod_dense b = columns_view(vectors);
    return common.take(cholmod_l_solve(CHOLMOD_A, factor_.get(), &b, common.get()));
  }

 private:
  /// CHOLMOD 3 crashes if it finds no memory for the permuted vectors. So it is lent that, and the
  /// result's: it leaves matrices of the right shape where they are.
  Tensor apply_supernodal(const Tensor& vectors) const {
    Tensor solutions = allocate("solve", vectors.shape(), vectors.dtype());
    const Tensor permuted = allocate("solve", vectors.shape(), vectors.dtype());
    cholmod_dense b = columns_view(vectors);
    cholmod_dense x = columns_view(solutions);
    cholmod_dense y = columns_view(permuted);
    cholmod_dense* lent_x = &x;
    cholmod_dense* lent_y = &y;
    cholmod_dense* work = nullptr;
    Common common;
    cholmod_l_solve2(CHOLMOD_A, factor_.get(), &b, nullptr, &lent_x, nullptr, &lent_y, &work,
                     common.get());
    cholmod_l_free_dense(&work, common.get());
    common.check();
    return solutions;
  }

  FactorPtr factor_;
};

}  // namespace

InversePtr factor_cholesky(const SparseTensor& a, Analyses& analyses) {
  const Csr rows = to_csr(transpose_of_hermitian(a));
  cholmod_sparse matrix = transposed_view(rows, a.shape()[1]);
  matrix.stype = -1;
  Common common;
  if (analyses.cholesky == nullptr) {
    const BorrowedRand for_metis;
    analyses.cholesky = own(cholmod_l_analyze(&matrix, common.get()), common);
    require_memory("solve", common.get()->lnz * static_cast<double>(item_bytes(a.dtype())));
  }
  FactorPtr factor = own(cholmod_l_copy_factor(analyses.cholesky.get(), common.get()), common);
  if (factor->is_super != 0) factor = with_pooled_values(factor, matrix.xtype, a.dtype(), common);
  const SerialOpenMp serial;
  cholmod_l_factorize(&matrix, factor.get(), common.get());
  common.check();
  if (factor->minor < factor->n) return nullptr;
  return std::make_shared<Cholesky>(std::move(factor));
}

}  // namespace sparsor::detail
