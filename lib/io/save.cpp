// Chooses a writer by the file's extension.
#include <sparsor/convert.hpp>

#include "io/formats.hpp"

namespace sparsor {

using namespace detail;

namespace {

SparseTensor as_sparse(const Tensor& x) { return to_sparse(x); }
SparseTensor as_sparse(const SparseTensor& x) { return x; }

template <AnyTensor T>
void save_any(const std::filesystem::path& path, const T& x) {
  const std::string extension = format_extension(path);
  if (!names_matrix_market(extension) && extension != ".tns") {
    fail<IoError>(path.string(),
                  "the extension names no format; use .mtx or .tns, with or without .gz");
  }
  OutputFile file(path);
  if (extension == ".tns") {
    write_tns(file, as_sparse(x));
  } else {
    write_matrix_market(file, x);
  }
  file.commit();
}

}  // namespace

void save(const std::filesystem::path& path, const Tensor& x) { save_any(path, x); }

void save(const std::filesystem::path& path, const SparseTensor& x) { save_any(path, x); }

}  // namespace sparsor
