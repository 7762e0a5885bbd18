// Writing a .npz archive.
#pragma once

#include "io/numpy/npy.hpp"
#include "io/output_file.hpp"

namespace sparsor::detail {

struct Member {
  Member(std::string member_name, const Tensor& x);
  /// A string of bytes, of rank 0.
  Member(std::string member_name, std::string_view word);

  std::string name;
  std::string header;
  Tensor data;
};

/// Stores the members uncompressed, as numpy.savez does.
void write_archive(OutputFile& file, const std::vector<Member>& members);

}  // namespace sparsor::detail
