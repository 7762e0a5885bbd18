#include "io/text/line_reader.hpp"

#include <array>
#include <utility>

#include <sparsor/detail/room.hpp>

namespace sparsor::detail {

LineReader::LineReader(InputFile& file) : file_(file) {
  const std::string_view head = file.head();
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff")) {
    fail_at(1, "the text is UTF-16; save it as UTF-8 or ASCII");
  }
  if (head.find('\0') != std::string_view::npos) {
    fail_at(1, "this is neither text nor a binary format that Sparsor reads");
  }
  std::array<char, 3> mark{};
  if (head.starts_with("\xef\xbb\xbf")) file.read(mark.data(), mark.size());
}

void LineReader::refill() {
  constexpr Index kLargestRead = Index{2} << 20;
  while (next_ == whole_ && !exhausted_) {
    const std::size_t kept = buffer_.size() - next_;
    if (kept > kMostLineBytes) fail_at(number_, kLineTooLong);
    std::char_traits<char>::move(buffer_.data(), buffer_.data() + next_, kept);
    making_room("load: out of memory", [&] { buffer_.resize(kept + read_size_); });
    const Index got = file_.read(buffer_.data() + kept, read_size_);
    buffer_.resize(kept + got);
    exhausted_ = got < read_size_;
    read_size_ = std::min(2 * read_size_, kLargestRead);
    if (exhausted_ && !buffer_.empty() && buffer_.back() != '\n') {
      ends_inside_line_ = buffer_.back() != '\r';
      buffer_ += '\n';
    }
    // A CR at the very end waits for the next read to show whether an LF follows.
    for (std::size_t at = buffer_.find('\r'); at < buffer_.size() - 1;
         at = buffer_.find('\r', at + 1)) {
      if (buffer_[at + 1] != '\n') buffer_[at] = '\n';
    }
    next_ = 0;
    whole_ = buffer_.rfind('\n') + 1;
  }
}

std::optional<std::string_view> LineReader::peek() {
  refill();
  if (next_ == whole_) return std::nullopt;
  const std::size_t length = buffer_.find('\n', next_) - next_;
  if (length > kMostLineBytes) fail_at(number_, kLineTooLong);
  return std::string_view(buffer_).substr(next_, length);
}

void LineReader::skip() {
  const std::size_t after = buffer_.find('\n', next_) + 1;
  header_bytes_ += static_cast<Index>(after - next_);
  if (header_bytes_ > kMostHeaderBytes) fail_at(number_, "the header is past the limit of 64 MiB");
  next_ = after;
  ++number_;
}

void LineReader::put_back(const std::string& lines, Index first_number) {
  buffer_.insert(next_, lines);
  whole_ += lines.size();
  number_ = first_number;
}

std::string_view LineReader::take_block() {
  refill();
  const std::size_t first = std::exchange(next_, whole_);
  return std::string_view(buffer_).substr(first, whole_ - first);
}

}  // namespace sparsor::detail
