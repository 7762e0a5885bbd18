// Pictures of sparsity patterns.
#pragma once

#include <filesystem>
#include <string>

#include <sparsor/sparse_tensor.hpp>

#pragma GCC visibility push(default)
namespace sparsor {

/// An SVG picture of where the entries are, along the first two axes. It stays under 700 kB.
std::string spy(const SparseTensor& x, std::string_view title = "");
/// Writes that picture to a file, as safely as `save` does.
void save_spy(const std::filesystem::path& path, const SparseTensor& x,
              std::string_view title = "");

}  // namespace sparsor
#pragma GCC visibility pop
