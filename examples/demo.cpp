// Applies four unary ops to a sparse tensor from a file, and shows what they did and how fast.
#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>

#include <sparsor/sparsor.hpp>

#include "example.hpp"

namespace sp = sparsor;

namespace {

void show_values(std::string_view label, const sp::SparseTensor& x) {
  std::cout << std::left << std::setw(7) << label << std::right;
  const bool is_complex = x.dtype() == sp::DType::complex128;
  for (sp::Index i = 0; i < std::min<sp::Index>(x.nnz(), 3); ++i) {
    const auto value = x.values().at<std::complex<double>>({i});
    std::cout << std::setw(22) << (is_complex ? sp::Scalar(value) : sp::Scalar(value.real()));
  }
}

bool run(Arguments arguments) {
  const char* path = arguments[0];
  const sp::SparseTensor x = sp::load_sparse(path);
  std::cout << path << "\nshape " << x.shape() << ", " << x.nnz() << " entries, " << x.dtype()
            << "\ninstruction set: " << sp::simd_target() << "\n\n"
            << std::setprecision(4);
  show_values("before", x);
  std::cout << '\n';
  for (const sp::UnaryOp op :
       {sp::UnaryOp::tanh, sp::UnaryOp::sqrt, sp::UnaryOp::neg, sp::UnaryOp::sign}) {
    const auto start = std::chrono::steady_clock::now();
    const sp::SparseTensor y = sp::apply(op, x);
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    show_values(sp::name(op), y);
    std::cout << "   " << time.count() << " ms, " << (sp::shares_pattern(x, y) ? "same" : "new")
              << " indices\n";
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, "demo FILE", 1, run); }
