// PyTorch called from C++, for the row where Python's own overhead would hide the library's.
#include <ATen/ops/add.h>
#include <ATen/ops/tensor.h>

#include "harness.hpp"

void bench::add_rows() {
  add_row("add_small", "libtorch", [] {
    const std::vector<double> values = read<double>("small");
    return Timed{
        [a = at::tensor(values), b = at::tensor(values)] { keep(at::add(a, b).data_ptr()); }};
  });
}
