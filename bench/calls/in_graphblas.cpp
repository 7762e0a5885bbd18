// GraphBLAS's side of the calls on two sparse operands. It gets any transpose for free.
#include "graphblas.hpp"
#include "operands.hpp"

namespace bench {
namespace {

using sparsor::Index;

Matrix imported(const sparsor::SparseTensor& x) {
  if (x.rank() != 2) return nullptr;
  const auto along = [&](int axis) {
    const std::vector<Index> places = select(x.indices(), 1, axis).to_vector<Index>();
    return std::vector<GrB_Index>(places.begin(), places.end());
  };
  return computed(x.shape()[0], x.shape()[1], [&](GrB_Matrix out) {
    return GrB_Matrix_build_FP64(out, along(0).data(), along(1).data(),
                                 x.values().data<double>().data(), x.nnz(), GrB_PLUS_FP64);
  });
}

bool agrees(const Matrix& m) {
  GrB_Index count = 0;
  check(GrB_Matrix_nvals(&count, m.get()));
  std::vector<double> values(count);
  check(GrB_Matrix_extractTuples_FP64(nullptr, nullptr, values.data(), &count, m.get()));
  const sparsor::Tensor ours = Operands::dense("result");
  return ours.size() == std::ssize(values) && allclose(sparsor::Tensor(values), ours, 1e-9, 1e-9);
}
bool agrees(double number) {
  return allclose(sparsor::full({}, number), Operands::dense("result"), 1e-9, 1e-9);
}

struct Matrices {
  explicit Matrices(const Operands& in)
      : s(imported(in.s)),
        t(imported(in.t)),
        s_transposed(imported(transpose(in.s))),
        rows(in.s.shape()[0]),
        columns(in.s.shape()[1]) {}

  Matrix s, t, s_transposed;
  GrB_Index rows, columns;
};
using In = const Matrices&;

template <class Call>
void add(const std::string& expression, const Call& call, const std::string& who = "GraphBLAS") {
  add_row(expression, who, [call] {
    const auto run = [call, in = Matrices(Operands())] { return call(in); };
    return Timed{.call = run, .agrees = [run] { return agrees(run()); }};
  });
}

Matrix product(In in, const Matrix& mask, const Matrix& b, GrB_Descriptor how) {
  return computed(in.rows, in.columns, [&](GrB_Matrix out) {
    return GrB_mxm(out, mask.get(), nullptr, GrB_PLUS_TIMES_SEMIRING_FP64, in.s.get(), b.get(),
                   how);
  });
}

Matrix times(In in, const Matrix& a, const Matrix& b) {
  return computed(in.rows, in.columns, [&](GrB_Matrix out) {
    return GrB_Matrix_eWiseMult_BinaryOp(out, nullptr, nullptr, GrB_TIMES_FP64, a.get(), b.get(),
                                         nullptr);
  });
}

/// With its second operand transposed, a masked product goes by dot products, and else by rows.
void add_masked(const std::string& who, bool by_dots) {
  const GrB_Descriptor how = by_dots ? GrB_DESC_ST1 : GrB_DESC_S;
  add(
      R"(sparse_einsum("ij,ik,jk->ij", s, s, s))",
      [=](In in) {
        return times(in, in.s, product(in, in.s, by_dots ? in.s : in.s_transposed, how));
      },
      who);
  add(
      R"(einsum("ij,jk,ki->", s, s, s))",
      [=](In in) {
        const Matrix paths = product(in, in.s_transposed, by_dots ? in.s_transposed : in.s, how);
        double total = 0;
        check(GrB_Matrix_reduce_FP64(&total, nullptr, GrB_PLUS_MONOID_FP64,
                                     times(in, in.s_transposed, paths).get(), nullptr));
        return total;
      },
      who);
}

}  // namespace

void add_graphblas_rows() {
  check(GrB_init(GrB_NONBLOCKING));
  add_masked("GraphBLAS by dots", true);
  add_masked("GraphBLAS by rows", false);
  add("matmul(s, s)", [](In in) { return product(in, nullptr, in.s, nullptr); });
  add("matmul(s, t)", [](In in) { return product(in, nullptr, in.t, nullptr); });
  add("s * t", [](In in) { return times(in, in.s, in.t); });
  add("kron(s, t)", [](In in) {
    return computed(in.rows * in.rows, in.columns * in.columns, [&](GrB_Matrix out) {
      return GrB_Matrix_kronecker_BinaryOp(out, nullptr, nullptr, GrB_TIMES_FP64, in.s.get(),
                                           in.t.get(), nullptr);
    });
  });
}

}  // namespace bench
