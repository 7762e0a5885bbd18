// Plain numbers as tensors of rank 0, and back.
#pragma once

#include <sparsor/tensor.hpp>

namespace sparsor::detail {

/// The number in this dtype; a typed error that names `call` if it does not fit.
Tensor constant(std::string_view call, const Scalar& number, DType dtype);
/// The first element, exactly, whether or not the tensor is traced.
Scalar first_element(const Tensor& x);

}  // namespace sparsor::detail
