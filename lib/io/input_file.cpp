#include "io/input_file.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "core/memory/limit.hpp"

namespace sparsor::detail {
namespace {

constexpr Index kHeadBytes = 16;
constexpr Index kMostAtOnce = Index{1} << 24;
/// No format spends this many bytes of file on one byte of result.
constexpr double kMostBytesPerByteOfMemory = 64;

}  // namespace

InputFile::InputFile(const std::filesystem::path& path, std::function<void(double)> progress)
    : name_(path.string()),
      progress_(std::move(progress)),
      file_(std::fopen(name_.c_str(), "rbe"), &std::fclose),
      most_bytes_(kMostBytesPerByteOfMemory * static_cast<double>(memory_limit())),
      head_(kHeadBytes, '\0') {
  if (file_ == nullptr) {
    fail<IoError>(name_, "cannot open: ", std::generic_category().message(errno));
  }
  head_.resize(read_stored(head_.data(), kHeadBytes));
  if (starts_gzip(head_)) {
    gzip_.emplace(name_, head_);
    head_.resize(kHeadBytes);
    head_.resize(read_stream(head_.data(), kHeadBytes));
  }
  std::error_code has_no_size;  // a pipe, say
  const std::uintmax_t size = std::filesystem::file_size(path, has_no_size);
  if (has_no_size || size == 0) return;
  stored_bytes_ = static_cast<double>(size);
  most_bytes_ = std::min(most_bytes_, stored_bytes_ * (gzip_ ? kBestDeflateRatio : 1));
}

Index InputFile::read_stored(char* out, Index count) {
  const auto got =
      static_cast<Index>(std::fread(out, 1, std::min(count, stored_bytes_left_), file_.get()));
  if (std::ferror(file_.get()) != 0) {
    fail<IoError>(name_, "cannot read: ", std::generic_category().message(errno));
  }
  stored_bytes_read_ += got;
  stored_bytes_left_ -= got;
  return got;
}

void InputFile::narrow_to(Index begin, Index end) {
  if (fseeko(file_.get(), begin, SEEK_SET) != 0)
    fail<IoError>(name_, "cannot read: ", std::generic_category().message(errno));
  head_.clear();
  delivered_ = stored_bytes_read_ = 0;
  stored_bytes_left_ = end - begin;
  most_bytes_ = stored_bytes_ = static_cast<double>(end - begin);
}

Index InputFile::read_stream(char* out, Index count) {
  const auto stored = [this](char* to, Index most) { return read_stored(to, most); };
  Index done = 0;
  for (Index got = 1; done < count && got > 0; done += got) {
    const Index most = std::min(count - done, kMostAtOnce);
    got = gzip_ ? gzip_->read(stored, out + done, most) : stored(out + done, most);
    if (progress_ && stored_bytes_ > 0) {
      progress_(std::min(static_cast<double>(stored_bytes_read_) / stored_bytes_, 0.99));
    }
  }
  return done;
}

Index InputFile::read(void* out, Index count) {
  auto* next = static_cast<char*>(out);
  Index done = 0;
  if (delivered_ < std::ssize(head_)) {
    done = static_cast<Index>(head_.copy(next, count, delivered_));
  }
  done += read_stream(next + done, count - done);
  delivered_ += done;
  if (static_cast<double>(delivered_) > most_bytes_) {
    fail<IoError>(name_, "the content passes its limit of ", most_bytes_, " bytes");
  }
  return done;
}

std::string excerpt(std::string_view text, std::size_t most_shown) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string shown = "'";
  for (const char c : text.substr(0, most_shown)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && byte <= '~') {
      shown += c;
    } else if (c == '\t') {
      shown += "<tab>";
    } else {
      shown += {'\\', 'x', kHex[byte / 16], kHex[byte % 16]};
    }
  }
  return shown + (text.size() > most_shown ? "...'" : "'");
}

}  // namespace sparsor::detail
