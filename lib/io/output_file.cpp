#include "io/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <atomic>
#include <cerrno>
#include <cstdio>

#include "core/fail.hpp"
#include "io/text/fields.hpp"

namespace sparsor::detail {
namespace {

constexpr std::string_view kOpenFiles = "/proc/self/fd/";

/// Renaming onto a link would replace the link rather than its file, which need not exist yet.
std::filesystem::path behind_links(std::filesystem::path path) {
  constexpr int kMostLinks = 40;
  std::error_code failed;
  path = std::filesystem::absolute(path, failed);
  for (int links = 0; links < kMostLinks; ++links) {
    const std::filesystem::path next = std::filesystem::read_symlink(path, failed);
    if (failed) break;
    path = path.parent_path() / next;
  }
  return path;
}

}  // namespace

std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

OutputFile::OutputFile(const std::filesystem::path& path)
    : name_(path.string()),
      target_(behind_links(path)),
      file_(nullptr, &std::fclose),
      stream_(nullptr, &gzclose) {
  struct stat old{};
  const bool replaces = stat(path.c_str(), &old) == 0;
  if (!replaces && errno != ENOENT) fail_with_errno();
  if (replaces && !S_ISREG(old.st_mode)) fail<IoError>(name_, "cannot write: not a regular file");
  if (replaces && access(path.c_str(), W_OK) != 0) fail_with_errno();
  if (replaces) old_mode_ = old.st_mode & 0777;

  const unsigned mode = replaces ? 0600 : 0666;
  int descriptor = open_unnamed(mode);
  if (descriptor < 0) {
    descriptor = take_hidden_name([mode](const char* hidden) {
      return open(hidden, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    });
  }
  file_.reset(fdopen(descriptor, "wb"));
  if (file_ == nullptr) {
    close(descriptor);
    unlink(hidden_.c_str());
    fail<LimitError>(name_, "out of memory");
  }
}

OutputFile::~OutputFile() {
  if (!hidden_.empty()) unlink(hidden_.c_str());
}

void OutputFile::fail_with_errno() const {
  fail<IoError>(name_, "cannot write: ", std::generic_category().message(errno));
}

int OutputFile::open_unnamed(unsigned mode) const {
  if (access(text(kOpenFiles).c_str(), X_OK) != 0) return -1;  // it could never be given a name
  return open(target_.parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
}

int OutputFile::take_hidden_name(FunctionRef<int(const char*)> create) {
  static std::atomic<unsigned> serial = 0;
  while (true) {
    std::filesystem::path hidden =
        target_.parent_path() / text(".sparsor-", getpid(), '-', serial++, ".part");
    if (const int result = create(hidden.c_str()); result >= 0) {
      hidden_ = std::move(hidden);
      return result;
    }
    if (errno != EEXIST) fail_with_errno();
  }
}

void OutputFile::write(std::string_view bytes) {
  if (stream_ == nullptr) {
    const char* mode = extension_of(name_) == ".gz" ? "wb4" : "wbT";  // T writes plain bytes
    const int own = fcntl(fileno(file_.get()), F_DUPFD_CLOEXEC, 0);   // for zlib to close
    if (own < 0) fail_with_errno();
    stream_.reset(gzdopen(own, mode));
    if (stream_ == nullptr) {
      close(own);
      fail<LimitError>(name_, "out of memory");
    }
  }
  if (!bytes.empty() && gzfwrite(bytes.data(), 1, bytes.size(), stream_.get()) != bytes.size()) {
    fail_with_errno();
  }
}

void OutputFile::commit() {
  if (stream_ != nullptr && gzclose(stream_.release()) != Z_OK) fail_with_errno();
  const int descriptor = fileno(file_.get());
  if (std::fflush(file_.get()) != 0 || fsync(descriptor) != 0) fail_with_errno();
  if (old_mode_) fchmod(descriptor, *old_mode_);
  if (hidden_.empty()) {  // a link cannot replace a file, as a rename does
    take_hidden_name([unnamed = text(kOpenFiles, descriptor)](const char* hidden) {
      return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, hidden, AT_SYMLINK_FOLLOW);
    });
  }
  if (std::rename(hidden_.c_str(), target_.c_str()) != 0) fail_with_errno();
  hidden_.clear();
}

}  // namespace sparsor::detail
