// A file's bytes, decompressed if they are gzip.
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <sparsor/dtype.hpp>

#include "core/fail.hpp"
#include "io/gzip_reader.hpp"

namespace sparsor::detail {

/// Deflate cannot shrink data by more than this.
inline constexpr double kBestDeflateRatio = 1032;

class InputFile {
 public:
  InputFile(const std::filesystem::path& path, std::function<void(double)> progress);

  /// Reads `count` bytes, or fewer at the end, and returns how many.
  Index read(void* out, Index count);
  /// The first bytes, which `read` will still deliver.
  std::string_view head() const { return head_; }
  /// The most bytes that the whole content can have.
  double most_bytes() const { return most_bytes_; }
  bool is_compressed() const { return gzip_.has_value(); }
  const std::string& name() const { return name_; }

  /// How many bytes `read` has passed.
  Index position() const { return delivered_; }
  /// The size of a file that is stored as it is, in which `narrow_to` can seek; otherwise 0.
  Index seekable_bytes() const { return gzip_ ? 0 : static_cast<Index>(stored_bytes_); }
  /// From now on, the file is these bytes of it alone.
  void narrow_to(Index begin, Index end);

 private:
  Index read_stored(char* out, Index count);
  Index read_stream(char* out, Index count);

  std::string name_;
  std::function<void(double)> progress_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::optional<GzipReader> gzip_;
  Index stored_bytes_read_ = 0;
  Index stored_bytes_left_ = INT64_MAX;
  double stored_bytes_ = 0;
  double most_bytes_ = 0;
  std::string head_;
  Index delivered_ = 0;
};

/// A short, printable form of text from a file, in quotes, for a message.
std::string excerpt(std::string_view text, std::size_t most_shown = 40);

}  // namespace sparsor::detail
