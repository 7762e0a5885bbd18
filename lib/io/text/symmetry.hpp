// Completing a matrix of which a file lists one triangle.
#pragma once

#include <sparsor/sparse_tensor.hpp>

namespace sparsor::detail {

enum class Symmetry { general, symmetric, skew, hermitian };

/// Adds each entry's mirror image. It is an IoError of `file` if that place is listed too.
SparseTensor mirror(std::string_view file, const SparseTensor& listed, Symmetry symmetry);

/// The n x n matrix whose lower triangle is packed by columns, without the diagonal if skew.
Tensor unpack_triangle(const Tensor& packed, Index n, Symmetry symmetry);

}  // namespace sparsor::detail
