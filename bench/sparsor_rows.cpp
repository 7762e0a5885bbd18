// Sparsor's side of each row. Every result is written out, for a peer to check.
#include <cstdlib>

#include <sparsor/solve.hpp>
#include <sparsor/sparsor.hpp>

#include "harness.hpp"

namespace bench {
namespace {

using namespace sparsor;
using Complex64 = std::complex<float>;
using Complex128 = std::complex<double>;

template <Element T>
Tensor dense(const std::string& name) {
  return copy(Tensor(read<T>(name), read<Index>(name + ".shape")));
}

/// A call that builds the sparse tensor from its unsorted entries.
template <Element T>
auto builder(const std::string& name) {
  const Entries<T> entries(name);
  return [indices = copy(Tensor(entries.indices, {entries.values.size(), entries.shape.size()})),
          values = copy(Tensor(entries.values)),
          shape = Shape(entries.shape)] { return SparseTensor(indices, values, shape); };
}

SparseTensor cube(const std::string& name = "cube") { return builder<float>(name)(); }
SparseTensor matrix(const std::string& name = "matrix") { return builder<double>(name)(); }

void list_parts(std::vector<Tensor>& parts, const Tensor& x) { parts.push_back(x); }
void list_parts(std::vector<Tensor>& parts, const SparseTensor& x) {
  parts.insert(parts.end(), {x.indices(), x.values()});
}
template <class... T>
void list_parts(std::vector<Tensor>& parts, const std::tuple<T...>& results) {
  std::apply([&](const T&... x) { (list_parts(parts, x), ...); }, results);
}

void write_parts(const std::string& row, const std::vector<Tensor>& parts) {
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const auto write = [&](const auto& values, const char* suffix) {
      std::ofstream(data_path("result." + row + '.' + std::to_string(k) + suffix), std::ios::binary)
          .write(reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes());
    };
    if (parts[k].dtype() >= DType::complex64) {
      write(parts[k].to_vector<Complex128>(), ".complex128");
    } else {
      write(parts[k].to_vector<double>(), ".float64");
    }
  }
}

/// `prepare` returns the call to time.
template <class Prepare>
void row(const std::string& name, const Prepare& prepare) {
  add_row(name, "Sparsor", [=] {
    const auto call = prepare();
    release_cached_memory();  // so that the first call shows all that it allocates
    return Timed{[call] {
                   const auto result = call();
                   keep(&result);
                 },
                 [call, name] {
                   if (std::getenv("SPARSOR_BENCH_RESULTS") == nullptr) return;
                   std::vector<Tensor> parts;
                   list_parts(parts, call());
                   write_parts(name, parts);
                 }};
  });
}

template <Element T>
void unary_row(UnaryOp op) {
  const std::string dtype(name(dtype_of<T>));
  row(std::string(name(op)) + '_' + dtype,
      [=] { return [op, x = dense<T>(dtype)] { return apply(op, x); }; });
}

void add_unary_rows() {
  for (const UnaryOp op : {UnaryOp::tanh, UnaryOp::neg, UnaryOp::sign, UnaryOp::sqrt}) {
    unary_row<float>(op);
  }
  unary_row<double>(UnaryOp::tanh);
  for (const UnaryOp op : {UnaryOp::tanh, UnaryOp::sqrt, UnaryOp::sign, UnaryOp::abs}) {
    unary_row<Complex64>(op);
  }
  for (const UnaryOp op : {UnaryOp::tanh, UnaryOp::sqrt}) unary_row<Complex128>(op);
  row("tanh_cube", [] { return [x = cube()] { return tanh(x); }; });
  row("tanh_matrix", [] { return [x = matrix()] { return tanh(x); }; });
}

void add_dense_rows() {
  row("sum_all", [] { return [x = dense<float>("float32")] { return sum(x); }; });
  for (const int axis : {0, 1}) {
    row("sum_axis" + std::to_string(axis),
        [=] { return [axis, x = dense<float>("float32")] { return sum(x, axis); }; });
  }
  row("sum_complex", [] {
    return [x = reshape(dense<Complex64>("complex64"), {-1, 512, 512})] { return sum(x, {1, 2}); };
  });
  for (const BinaryOp op : {BinaryOp::mul, BinaryOp::div}) {
    row(std::string(name(op)) + "_row", [=] {
      return [op, a = dense<Complex64>("complex64"), b = dense<Complex64>("row")] {
        return apply(op, a, b);
      };
    });
  }
  row("add_small",
      [] { return [a = dense<double>("small"), b = dense<double>("small")] { return a + b; }; });
  row("chain", [] {
    return [a = dense<float>("float32"), b = dense<float>("second"), c = dense<float>("third")] {
      return tanh(a * b + c);
    };
  });
}

void add_sparse_rows() {
  row("build_cube", [] { return builder<float>("cube"); });
  row("build_matrix", [] { return builder<double>("matrix"); });
  row("add_cube", [] { return [a = cube(), b = cube("other_cube")] { return a + b; }; });
  row("add_matrix", [] { return [a = matrix(), b = matrix("other_matrix")] { return a + b; }; });
  row("sum_cube", [] { return [x = cube()] { return sum(x, 0); }; });
  row("spmv", [] { return [a = matrix(), x = dense<double>("vector")] { return matmul(a, x); }; });
  row("spmm", [] { return [a = matrix(), x = dense<double>("columns")] { return matmul(a, x); }; });
  row("spgemm", [] { return [a = matrix("light_matrix")] { return matmul(a, a); }; });
  row("mttkrp", [] {
    return [x = cube(), b = dense<float>("factor_j"), c = dense<float>("factor_k")] {
      return einsum("ijk,jr,kr->ir", x, b, c);
    };
  });
}

void add_gradient_rows() {
  row("grad_prod", [] {
    return [x = dense<Complex64>("phases")] {
      return grad([](const Tensor& z) { return real(sum(prod(z, -1))); })(x);
    };
  });
  row("grad_abs", [] {
    return [x = dense<Complex64>("complex64")] {
      return grad([](const Tensor& z) { return sum(abs(z)); })(x);
    };
  });
  row("grad_spmv", [] {
    return [a = matrix(), x = dense<double>("vector")] {
      return grad([](const SparseTensor& s, const Tensor& v) { return sum(matmul(tanh(s), v)); })(
          a, x);
    };
  });
}

void add_solve_rows() {
  // Each call gets a new pattern, so that none finds an index that an earlier one cached.
  const auto fresh = [](const Csr& rows) {
    return from_csr(rows, {rows.row_starts.size() - 1, rows.row_starts.size() - 1});
  };
  const auto plain = [=] {
    return [=, a = to_csr(matrix("poisson")), b = dense<double>("load")] {
      return solve(fresh(a), b);
    };
  };
  row("solve", plain);
  add_row("grad_solve", "Sparsor's solve", [=] { return Timed{plain()}; });
  row("grad_solve", [=] {
    return [=, a = to_csr(matrix("poisson")), b = dense<double>("load")] {
      return value_and_grad(
          [](const SparseTensor& s, const Tensor& v) { return sum(solve(s, v)); })(fresh(a), b);
    };
  });
}

}  // namespace

void add_rows() {
  if (const char* threads = std::getenv("SPARSOR_BENCH_THREADS")) {
    static const ThreadLimit limit(std::stoi(threads));
  }
  add_unary_rows();
  add_dense_rows();
  add_sparse_rows();
  add_gradient_rows();
  add_solve_rows();
  row("read_mtx", [] { return [] { return load_sparse(data_path("matrix.mtx")); }; });
}

}  // namespace bench
