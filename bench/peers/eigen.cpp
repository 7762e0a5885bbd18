// Eigen's side of each row.
#include <Eigen/Dense>
#include <Eigen/Sparse>

#include "native.hpp"

namespace bench {
namespace {

template <class T>
using Grid = Eigen::Array<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Sparse = Eigen::SparseMatrix<double, Eigen::RowMajor>;

template <class T>
Grid<T> grid(const std::string& name) {
  const std::vector<T> values = read<T>(name);
  const Eigen::Index rows = read<std::int64_t>(name + ".shape")[0];
  return Eigen::Map<const Grid<T>>(values.data(), rows, std::ssize(values) / rows);
}

auto builder(const std::string& name) {
  const Entries<double> entries(name);
  std::vector<Eigen::Triplet<double>> triplets;
  triplets.reserve(entries.values.size());
  for (std::size_t e = 0; e < entries.values.size(); ++e) {
    triplets.emplace_back(entries.indices[2 * e], entries.indices[(2 * e) + 1], entries.values[e]);
  }
  return [triplets, shape = entries.shape] {
    Sparse result(shape[0], shape[1]);
    result.setFromTriplets(triplets.begin(), triplets.end());
    return result;
  };
}

Sparse matrix(const std::string& name = "matrix") { return builder(name)(); }

/// `prepare` returns a call whose expression is evaluated into a Result.
template <class Result, class Prepare>
void row(const std::string& name, const Prepare& prepare) {
  add_row(name, "Eigen", [=] {
    return Timed{[call = prepare()] {
      const Result result = call();
      keep(&result);
    }};
  });
}

template <class T>
void tanh_and_sqrt(const std::string& dtype) {
  row<Grid<T>>("tanh_" + dtype, [=] { return [x = grid<T>(dtype)] { return x.tanh(); }; });
  row<Grid<T>>("sqrt_" + dtype, [=] { return [x = grid<T>(dtype)] { return x.sqrt(); }; });
}

}  // namespace

void add_eigen_rows() {
  using Z = std::complex<float>;
  tanh_and_sqrt<float>("float32");
  tanh_and_sqrt<double>("float64");
  tanh_and_sqrt<Z>("complex64");
  tanh_and_sqrt<std::complex<double>>("complex128");
  row<Grid<float>>("neg_float32", [] { return [x = grid<float>("float32")] { return -x; }; });
  row<Grid<float>>("sign_float32",
                   [] { return [x = grid<float>("float32")] { return x.sign(); }; });
  row<Grid<Z>>("sign_complex64", [] { return [x = grid<Z>("complex64")] { return x.sign(); }; });
  row<Grid<float>>("abs_complex64", [] { return [x = grid<Z>("complex64")] { return x.abs(); }; });
  row<float>("sum_all", [] { return [x = grid<float>("float32")] { return x.sum(); }; });
  row<Grid<float>>("sum_axis1",
                   [] { return [x = grid<float>("float32")] { return x.rowwise().sum(); }; });
  row<Grid<float>>("chain", [] {
    return [a = grid<float>("float32"), b = grid<float>("second"), c = grid<float>("third")] {
      return (a * b + c).tanh();
    };
  });

  row<Sparse>("tanh_matrix", [] {
    return [a = matrix()] { return a.unaryExpr([](double v) { return std::tanh(v); }); };
  });
  row<Sparse>("build_matrix", [] { return builder("matrix"); });
  row<Sparse>("add_matrix",
              [] { return [a = matrix(), b = matrix("other_matrix")] { return a + b; }; });
  row<Eigen::VectorXd>("spmv", [] {
    return [a = matrix(), x = Eigen::VectorXd(grid<double>("vector"))] { return a * x; };
  });
  using Columns = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  row<Columns>("spmm", [] {
    return [a = matrix(), x = Columns(grid<double>("columns"))] { return a * x; };
  });
  row<Sparse>("spgemm", [] { return [a = matrix("light_matrix")] { return a * a; }; });
}

}  // namespace bench
