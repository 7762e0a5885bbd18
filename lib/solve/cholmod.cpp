#include "solve/cholmod.hpp"

#include <memory>

#include "core/fail.hpp"
#include "dense/access.hpp"

namespace sparsor::detail {
namespace {

int xtype_of(const Tensor& x) { return is_complex(x.dtype()) ? CHOLMOD_COMPLEX : CHOLMOD_REAL; }

}  // namespace

Common::Common() {
  // The structure's size differs between versions, so another library would overwrite the stack.
  if (const int linked = cholmod_l_version(nullptr) / 1000; linked != CHOLMOD_MAIN_VERSION) {
    fail<Error>("solve", "Sparsor was compiled for CHOLMOD ", CHOLMOD_MAIN_VERSION,
                " but runs with CHOLMOD ", linked, "; build it against one SuiteSparse");
  }
  cholmod_l_start(&common_);
  common_.print = 0;
  common_.final_ll = 1;  // the default LDL' would accept an indefinite matrix without pivoting
  common_.quick_return_if_not_posdef = 1;
  // METIS's own ordering takes over SIGTERM and SIGABRT, for every thread. CHOLMOD's nested
  // dissection calls only its separators, which do not.
  common_.default_nesdis = 1;
  constexpr int kDissection = 2;
  common_.method[kDissection].nd_small = 600;  // as quick as METIS's, for about 2% more fill
  common_.metis_memory = 1;  // METIS aborts if it runs out, so CHOLMOD first tries its allocation
}

Common::~Common() { cholmod_l_finish(&common_); }

void Common::check() const {
  if (common_.status == CHOLMOD_OUT_OF_MEMORY || common_.status == CHOLMOD_TOO_LARGE) {
    throw std::bad_alloc();
  }
  if (common_.status < CHOLMOD_OK) {
    fail<Error>("solve", "CHOLMOD failed with status ", common_.status);
  }
}

Tensor Common::take(cholmod_dense* result) {
  const auto release = [this](cholmod_dense* x) { cholmod_l_free_dense(&x, &common_); };
  const std::unique_ptr<cholmod_dense, decltype(release)> owner(result, release);
  check();
  const auto copy_as = [&]<class T>(T) {
    return copy(Tensor::borrow(static_cast<const T*>(result->x), {result->ncol, result->nrow},
                               {static_cast<Index>(result->d), 1}));
  };
  return result->xtype == CHOLMOD_COMPLEX ? copy_as(std::complex<double>{}) : copy_as(double{});
}

cholmod_sparse transposed_view(const Csr& rows, Index columns) {
  cholmod_sparse view{};
  view.nrow = columns;
  view.ncol = rows.row_starts.size() - 1;
  view.nzmax = rows.values.size();
  view.p = bytes(rows.row_starts);
  view.i = bytes(rows.columns);
  view.x = bytes(rows.values);
  view.itype = CHOLMOD_LONG;
  view.xtype = xtype_of(rows.values);
  view.dtype = CHOLMOD_DOUBLE;
  view.sorted = 1;
  view.packed = 1;
  return view;
}

cholmod_dense columns_view(const Tensor& vectors) {
  cholmod_dense view{};
  view.nrow = view.d = vectors.shape()[1];
  view.ncol = vectors.shape()[0];
  view.nzmax = vectors.size();
  view.x = bytes(vectors);
  view.xtype = xtype_of(vectors);
  view.dtype = CHOLMOD_DOUBLE;
  return view;
}

}  // namespace sparsor::detail
