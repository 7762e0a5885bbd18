// The operands of the call that is being timed, and Sparsor's result, as files in the data folder.
#pragma once

#include <sparsor/sparsor.hpp>

#include "harness.hpp"

namespace bench {

struct Operands {
  sparsor::Tensor x = dense("x"), y = dense("y"), z = dense("z"), w = dense("w");
  sparsor::SparseTensor s = sparse("s"), t = sparse("t");

  static sparsor::Tensor dense(const std::string& name) {
    const auto path = data_path(name + ".npy");
    return exists(path) ? sparsor::load_dense(path) : sparsor::Tensor();
  }
  static sparsor::SparseTensor sparse(const std::string& name) {
    const auto path = data_path(name + ".npz");
    return exists(path) ? sparsor::load_sparse(path) : sparsor::SparseTensor();
  }
};

void add_chains();
void add_eigen_chains();
void add_graphblas_rows();

}  // namespace bench
