#include "io/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <atomic>
#include <cerrno>
#include <cstdio>

#include "core/fail.hpp"
#include "io/fields.hpp"

namespace sparsor::detail {

std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

OutputFile::OutputFile(const std::filesystem::path& path)
    : name_(path.string()), stream_(nullptr, &gzclose) {
  // Renaming onto a link would replace the link rather than its file.
  std::error_code unresolved;
  target_ = std::filesystem::weakly_canonical(path, unresolved);
  if (unresolved) target_ = path;

  struct stat old{};
  const bool replaces = stat(target_.c_str(), &old) == 0;
  if (replaces && !S_ISREG(old.st_mode)) fail<IoError>(name_, "cannot write: not a regular file");
  if (replaces && access(target_.c_str(), W_OK) != 0) fail_with_errno();

  if (replaces) old_mode_ = old.st_mode & 0777;

  static std::atomic<unsigned> serial = 0;
  int descriptor = -1;
  while (descriptor < 0) {
    partial_ = target_.parent_path() / text(".sparsor-", getpid(), '-', serial++, ".part");
    descriptor =
        open(partial_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);
    if (descriptor < 0 && errno != EEXIST) fail_with_errno();
  }
  close(descriptor);
}

OutputFile::~OutputFile() {
  stream_.reset();
  if (!partial_.empty()) unlink(partial_.c_str());
}

void OutputFile::fail_with_errno() const {
  fail<IoError>(name_, "cannot write: ", std::generic_category().message(errno));
}

void OutputFile::write(std::string_view bytes) {
  if (stream_ == nullptr) {
    const char* mode = extension_of(name_) == ".gz" ? "wb4e" : "wbTe";  // T writes plain bytes
    stream_.reset(gzopen(partial_.c_str(), mode));
    if (stream_ == nullptr) fail_with_errno();
  }
  if (!bytes.empty() && gzfwrite(bytes.data(), 1, bytes.size(), stream_.get()) != bytes.size()) {
    fail_with_errno();
  }
}

void OutputFile::commit() {
  if (stream_ != nullptr && gzclose(stream_.release()) != Z_OK) fail_with_errno();
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> written(std::fopen(partial_.c_str(), "re"),
                                                                &std::fclose);
  if (written == nullptr || fsync(fileno(written.get())) != 0) fail_with_errno();
  if (old_mode_) fchmod(fileno(written.get()), *old_mode_);
  if (std::rename(partial_.c_str(), target_.c_str()) != 0) fail_with_errno();
  partial_.clear();
}

}  // namespace sparsor::detail
