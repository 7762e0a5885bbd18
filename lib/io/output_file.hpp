// A file that appears whole or not at all. It has no name until it is whole, so that no
// interruption leaves a part behind; where the file system cannot do that, it has a hidden one
// beside its target.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "core/function_ref.hpp"

struct gzFile_s;

namespace sparsor::detail {

class OutputFile {
 public:
  /// Compresses if the name ends in .gz.
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Discards what was written, unless `commit` succeeded.
  ~OutputFile();

  const std::string& name() const { return name_; }
  /// For a writer that seeks, in place of `write`.
  std::FILE* seekable() const { return file_.get(); }

  void write(std::string_view bytes);
  /// Flushes to the disk and replaces the target.
  void commit();

 private:
  [[noreturn]] void fail_with_errno() const;
  int open_unnamed(unsigned mode) const;
  /// Calls `create` with hidden names until one is free. It fails as a system call does.
  int take_hidden_name(FunctionRef<int(const char*)> create);

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path hidden_;
  std::optional<unsigned> old_mode_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> stream_;
};

/// The last extension in lower case, such as ".gz".
std::string extension_of(const std::filesystem::path& path);

}  // namespace sparsor::detail
