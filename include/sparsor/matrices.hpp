// Parts of matrices, and sparse matrices from parts.
#pragma once

#include <optional>

#include <sparsor/sparse_tensor.hpp>

#pragma GCC visibility push(default)
namespace sparsor {

// These five work on the last two axes. A diagonal with a positive offset lies above the main one.

/// x on and above a diagonal, and 0 below it.
template <AnyTensor T>
T triu(const T& x, Index offset = 0);
/// x on and below a diagonal, and 0 above it.
template <AnyTensor T>
T tril(const T& x, Index offset = 0);
/// Each matrix transposed.
template <AnyTensor T>
T matrix_transpose(const T& x);
/// One diagonal of each matrix.
template <AnyTensor T>
Tensor matrix_diagonal(const T& x, Index offset = 0);
/// The sum of each matrix's main diagonal.
template <AnyTensor T>
Tensor trace(const T& x);

/// A banded matrix, with diagonals[k] at offsets[k]. A diagonal of one element repeats, and one
/// that is too long is cut at its end.
SparseTensor sparse_diags(const std::vector<Tensor>& diagonals, const std::vector<Index>& offsets,
                          const Shape& shape);
/// The same with an element or a row for each offset:
/// `sparse_diags(Tensor{-1.0, 2.0, -1.0}, {-1, 0, 1}, {n, n})`.
SparseTensor sparse_diags(const Tensor& constants, const std::vector<Index>& offsets,
                          const Shape& shape);
/// `sparse_diags({v}, {0}, {n, n})`, which could otherwise be read as either of those.
template <std::same_as<Tensor> T>
SparseTensor sparse_diags(std::initializer_list<T> diagonals, const std::vector<Index>& offsets,
                          const Shape& shape) {
  return sparse_diags(std::vector<Tensor>(diagonals), offsets, shape);
}

/// A matrix from rows of blocks. std::nullopt is a block of zeros, sized by its row and column.
SparseTensor sparse_block(const std::vector<std::vector<std::optional<SparseTensor>>>& blocks);
/// The matrix with a batch of dense blocks, of shape (count, rows, columns), along its diagonal.
SparseTensor sparse_block_diag(const Tensor& blocks);
/// The same for sparse blocks of any shapes.
SparseTensor sparse_block_diag(const std::vector<SparseTensor>& blocks);
inline SparseTensor sparse_block_diag(std::initializer_list<SparseTensor> blocks) {
  return sparse_block_diag(std::vector(blocks));
}

}  // namespace sparsor
#pragma GCC visibility pop
