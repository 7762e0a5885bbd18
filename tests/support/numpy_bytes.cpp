#include "numpy_bytes.hpp"

#include <zlib.h>

namespace sparsor::test {
namespace {

std::string little(std::uint64_t value, int bytes) {
  std::string digits;
  for (; bytes > 0; --bytes, value /= 256) digits += static_cast<char>(value % 256);
  return digits;
}

/// A zlib stream without its two-byte head and four-byte tail is raw deflate.
std::string deflate(const std::string& data) {
  uLongf length = compressBound(data.size());
  std::string packed(length, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &length,
           reinterpret_cast<const Bytef*>(data.data()), data.size());
  return packed.substr(2, length - 6);
}

}  // namespace

std::string npy_with_header(const std::string& dictionary, const std::string& data, int version) {
  return "\x93NUMPY" + little(version, 2) + little(dictionary.size() + 1, version == 1 ? 2 : 4) +
         dictionary + '\n' + data;
}

std::string npy(const std::string& descr, const std::string& shape, const std::string& data,
                bool fortran_order) {
  return npy_with_header("{'descr': '" + descr + "', 'fortran_order': " +
                             (fortran_order ? "True" : "False") + ", 'shape': " + shape + ", }",
                         data);
}

std::string npz(const Members& members, bool deflated) {
  std::string body;
  std::string directory;
  for (const auto& [member, data] : members) {
    const std::string name = member + ".npy";
    const std::string packed = deflated ? deflate(data) : data;
    const uLong checksum = crc32(0, reinterpret_cast<const Bytef*>(data.data()), data.size());
    const std::string fields = little(45, 2) + little(0, 2) + little(deflated ? 8 : 0, 2) +
                               little(0x210000, 4) + little(checksum, 4) + little(UINT64_MAX, 8) +
                               little(name.size(), 2) + little(20, 2);
    const std::string zip64 =
        little(1, 2) + little(16, 2) + little(data.size(), 8) + little(packed.size(), 8);
    directory.append("PK\1\2")
        .append(little(45, 2))
        .append(fields)
        .append(10, '\0')
        .append(little(body.size(), 4))
        .append(name)
        .append(zip64);
    body.append("PK\3\4").append(fields).append(name).append(zip64).append(packed);
  }
  return body + directory + "PK\5\6" + little(0, 4) + little(members.size(), 2) +
         little(members.size(), 2) + little(directory.size(), 4) + little(body.size(), 4) +
         little(0, 2);
}

}  // namespace sparsor::test
