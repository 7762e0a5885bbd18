// GraphBLAS's and CHOLMOD's side of each row.
#include <cholmod.h>

#include <memory>
#include <stdexcept>

#include "graphblas.hpp"
#include "native.hpp"

namespace bench {
namespace {

GrB_Index order() { return read<std::int64_t>("matrix.shape")[0]; }

auto builder(const std::string& name) {
  const Entries<double> entries(name);
  std::vector<GrB_Index> rows;
  std::vector<GrB_Index> columns;
  for (std::size_t e = 0; e < entries.values.size(); ++e) {
    rows.push_back(entries.indices[2 * e]);
    columns.push_back(entries.indices[(2 * e) + 1]);
  }
  return [rows, columns, values = entries.values, n = order()] {
    return computed(n, n, [&](GrB_Matrix out) {
      return GrB_Matrix_build_FP64(out, rows.data(), columns.data(), values.data(), values.size(),
                                   GrB_PLUS_FP64);
    });
  };
}

Matrix dense(const std::string& name, GrB_Index columns) {
  const std::vector<double> values = read<double>(name);
  return computed(order(), columns, [&](GrB_Matrix out) {
    const std::size_t bytes = values.size() * sizeof(double);
    void* owned = std::malloc(bytes);  // GraphBLAS frees it
    std::ranges::copy(values, static_cast<double*>(owned));
    return GxB_Matrix_pack_FullR(out, &owned, bytes, false, nullptr);
  });
}

Timed product(const Matrix& a, const Matrix& b, GrB_Index columns) {
  return {[=, n = order()] {
    computed(n, columns, [&](GrB_Matrix out) {
      return GrB_mxm(out, nullptr, nullptr, GrB_PLUS_TIMES_SEMIRING_FP64, a.get(), b.get(),
                     nullptr);
    });
  }};
}

Timed cholesky_solve() {
  const std::shared_ptr<cholmod_common> common(new cholmod_common, [](cholmod_common* c) {
    cholmod_l_finish(c);
    delete c;
  });
  cholmod_l_start(common.get());
  const Entries<double> entries("poisson");
  const std::size_t n = entries.shape[0];
  cholmod_triplet* triplets =
      cholmod_l_allocate_triplet(n, n, entries.values.size(), -1, CHOLMOD_REAL, common.get());
  for (std::size_t e = 0; e < entries.values.size(); ++e) {
    if (entries.indices[2 * e] < entries.indices[(2 * e) + 1]) continue;
    static_cast<std::int64_t*>(triplets->i)[triplets->nnz] = entries.indices[2 * e];
    static_cast<std::int64_t*>(triplets->j)[triplets->nnz] = entries.indices[(2 * e) + 1];
    static_cast<double*>(triplets->x)[triplets->nnz++] = entries.values[e];
  }
  const std::shared_ptr<cholmod_sparse> a(
      cholmod_l_triplet_to_sparse(triplets, 0, common.get()),
      [common](cholmod_sparse* s) { cholmod_l_free_sparse(&s, common.get()); });
  cholmod_l_free_triplet(&triplets, common.get());
  return {[=, load = read<double>("load")] {
    cholmod_dense* b = cholmod_l_allocate_dense(n, 1, n, CHOLMOD_REAL, common.get());
    std::ranges::copy(load, static_cast<double*>(b->x));
    cholmod_factor* factor = cholmod_l_analyze(a.get(), common.get());
    cholmod_l_factorize(a.get(), factor, common.get());
    cholmod_dense* x = cholmod_l_solve(CHOLMOD_A, factor, b, common.get());
    if (common->status != CHOLMOD_OK) throw std::runtime_error("CHOLMOD failed");
    cholmod_l_free_dense(&x, common.get());
    cholmod_l_free_dense(&b, common.get());
    cholmod_l_free_factor(&factor, common.get());
  }};
}

}  // namespace

void add_suitesparse_rows() {
  check(GrB_init(GrB_NONBLOCKING));
  add_row("build_matrix", "GraphBLAS", [] { return Timed{builder("matrix")}; });
  add_row("tanh_matrix", "GraphBLAS", [] {
    return Timed{[a = builder("matrix")(), n = order()] {
      computed(n, n, [&](GrB_Matrix out) {
        return GrB_Matrix_apply(out, nullptr, nullptr, GxB_TANH_FP64, a.get(), nullptr);
      });
    }};
  });
  add_row("add_matrix", "GraphBLAS", [] {
    return Timed{[a = builder("matrix")(), b = builder("other_matrix")(), n = order()] {
      computed(n, n, [&](GrB_Matrix out) {
        return GrB_Matrix_eWiseAdd_BinaryOp(out, nullptr, nullptr, GrB_PLUS_FP64, a.get(), b.get(),
                                            nullptr);
      });
    }};
  });
  add_row("spmv", "GraphBLAS", [] { return product(builder("matrix")(), dense("vector", 1), 1); });
  add_row("spmm", "GraphBLAS",
          [] { return product(builder("matrix")(), dense("columns", 32), 32); });
  add_row("spgemm", "GraphBLAS", [] {
    const Matrix a = builder("light_matrix")();
    return product(a, a, order());
  });
  add_row("solve", "CHOLMOD", cholesky_solve);
}

}  // namespace bench
