// Decompression of gzip members that follow one another. zlib's own gzread stops without a word at
// bytes that start no member, which loses the rest of a damaged file.
#pragma once

#include <zlib.h>

#include <string>

#include "core/function_ref.hpp"
#include "core/memory/array.hpp"

namespace sparsor::detail {

inline bool starts_gzip(std::string_view head) { return head.starts_with("\x1f\x8b"); }

class GzipReader {
 public:
  /// Reads `count` bytes, or fewer at the end, and returns how many.
  using Source = FunctionRef<Index(char* out, Index count)>;

  /// `head` is what has been read from the file already.
  GzipReader(std::string name, std::string_view head);
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;
  ~GzipReader();

  /// Reads as a Source does. `count` is below 2^32.
  Index read(Source packed, char* out, Index count);

 private:
  bool has_input(Source packed);
  bool starts_member(Source packed);

  std::string name_;
  Array<char> input_;
  z_stream stream_{};
  bool is_in_member_ = true;
  Index whole_members_ = 0;
};

}  // namespace sparsor::detail
