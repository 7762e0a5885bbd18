// .npy and .npz files built byte by byte, independently of the library's writers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sparsor::test {

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string npy_with_header(const std::string& dictionary, const std::string& data,
                            int version = 1);
std::string npy(const std::string& descr, const std::string& shape, const std::string& data,
                bool fortran_order = false);

using Members = std::vector<std::pair<std::string, std::string>>;
/// Sizes go into ZIP64 fields, as NumPy puts them.
std::string npz(const Members& members, bool deflated = false);

}  // namespace sparsor::test
