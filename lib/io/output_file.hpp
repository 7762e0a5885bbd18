// A file that appears whole or not at all: it is written beside its target, then renamed.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

struct gzFile_s;

namespace sparsor::detail {

class OutputFile {
 public:
  /// Compresses if the name ends in .gz.
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Removes the partial file, unless `commit` succeeded.
  ~OutputFile();

  const std::string& name() const { return name_; }
  /// For a library that writes by name, in place of `write`.
  const std::filesystem::path& partial_path() const { return partial_; }

  void write(std::string_view bytes);
  /// Flushes to the disk and replaces the target.
  void commit();

 private:
  [[noreturn]] void fail_with_errno() const;

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path partial_;
  std::optional<unsigned> old_mode_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> stream_;
};

/// The last extension in lower case, such as ".gz".
std::string extension_of(const std::filesystem::path& path);

}  // namespace sparsor::detail
