// Tensors in and out of the CHOLMOD structures that its Cholesky and SPQR both use.
#pragma once

#include <cholmod.h>

#include <sparsor/convert.hpp>

namespace sparsor::detail {

/// Settings and workspace, which one call at a time may use. It never prints.
class Common {
 public:
  Common();
  Common(const Common&) = delete;
  Common& operator=(const Common&) = delete;
  ~Common();

  cholmod_common* get() { return &common_; }
  /// Throws if the last call failed. Warnings, such as a bad pivot, are left to the caller.
  void check() const;
  /// Copies a result into a tensor whose rows are its columns, and frees it.
  Tensor take(cholmod_dense* result);

 private:
  cholmod_common common_{};
};

/// Compressed rows seen as the compressed columns of the transpose.
cholmod_sparse transposed_view(const Csr& rows, Index columns);
/// A contiguous matrix's rows seen as columns.
cholmod_dense columns_view(const Tensor& vectors);

}  // namespace sparsor::detail
