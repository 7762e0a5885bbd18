#include "io/text/line_reader.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <sparsor/detail/room.hpp>

namespace sparsor::detail {
namespace {

/// Where the first line starts that does so at `position` or later.
Index line_start_from(const std::string& path, Index position, Index size) {
  InputFile file(path, {});
  file.narrow_to(position - 1, size);
  char last = 0;
  while (last != '\n' && last != '\r' && file.read(&last, 1) == 1) {
  }
  const Index after = position - 1 + file.position();
  return last == '\r' && file.read(&last, 1) == 1 && last == '\n' ? after + 1 : after;
}

}  // namespace

// Counting in bytes, a short stretch at a time, is what vectorises well.
Index count_lines(std::string_view text) {
  constexpr std::size_t kStretch = 240;
  Index lines = 0;
  for (std::size_t at = 0; at < text.size(); at += kStretch) {
    std::uint8_t ends = 0;
    for (const char c : text.substr(at, kStretch)) ends += c == '\n' ? 1 : 0;
    lines += ends;
  }
  return lines;
}

LineReader::LineReader(InputFile& file, const FileShare* share, LineLimit limit)
    : file_(file), share_(share), limit_(limit) {
  const std::string_view head = file.head();
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff")) {
    fail_at(1, "the text is UTF-16; save it as UTF-8 or ASCII");
  }
  if (head.find('\0') != std::string_view::npos) refuse_binary();
  std::array<char, 3> mark{};
  if (head.starts_with("\xef\xbb\xbf")) file.read(mark.data(), mark.size());
}

void LineReader::refuse_binary() const {
  fail<IoError>(
      file_.name(),
      "this is neither text nor a binary format that Sparsor reads; convert it to .npy or "
      ".npz, with NumPy's save or SciPy's save_npz");
}

void LineReader::refill() {
  constexpr Index kLargestRead = Index{2} << 20;
  while (next_ == whole_ && !exhausted_) {
    const auto kept = static_cast<Index>(buffer_.size() - next_);
    if (kept > limit_.bytes) fail_at(number_, limit_.complaint);
    // Doubling keeps the cost of a long line in step with its length.
    const Index wanted = std::max(read_size_, std::min(kept, limit_.bytes + 1 - kept));
    std::char_traits<char>::move(buffer_.data(), buffer_.data() + next_, kept);
    making_room("load: out of memory", [&] { buffer_.resize(kept + wanted); });
    const Index got = file_.read(buffer_.data() + kept, wanted);
    buffer_.resize(kept + got);
    // Zeros alone may be the damaged end of a text.
    if (number_ == 1 && buffer_.find('\0') != std::string::npos)
      has_binary_part_ = buffer_.find_first_of("\1\2\3\4\5\6") != std::string::npos;
    exhausted_ = got < wanted;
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
  const auto line = std::string_view(buffer_).substr(next_, buffer_.find('\n', next_) - next_);
  if (std::ssize(line) > limit_.bytes) fail_at(number_, limit_.complaint);
  return line;
}

void LineReader::skip() {
  const std::size_t after = buffer_.find('\n', next_) + 1;
  // A longer line can only belong to a wide grid.
  header_bytes_ += std::min(static_cast<Index>(after - next_), kEntryLine.bytes + 1);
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

Index LineReader::count_lines_in(Index begin, Index end) const {
  InputFile file(file_.name(), {});
  file.narrow_to(begin, end);
  LineReader lines(file);
  Index count = 0;
  for (auto block = lines.take_block(); !block.empty(); block = lines.take_block())
    count += count_lines(block);
  return count;
}

// Every reader has the same lines in its buffer, and the first keeps them.
void LineReader::keep_own_share() {
  const Index size = file_.seekable_bytes();
  const Index start =
      exhausted_ ? size : file_.position() - static_cast<Index>(buffer_.size() - whole_);
  const auto boundary = [&](int reader) {
    const Index bytes = (size - start) / share_->readers * reader;
    if (reader == share_->readers) return size;
    return bytes == 0 ? start : line_start_from(file_.name(), start + bytes, size);
  };
  const Index begin = boundary(share_->reader);
  const Index end = boundary(share_->reader + 1);
  buffer_ = share_->reader == 0 ? buffer_.substr(next_, whole_ - next_) : "";
  next_ = 0;
  whole_ = buffer_.size();
  const std::vector<Index> counts = share_->pool(count_lines(buffer_) + count_lines_in(begin, end));
  number_ = std::reduce(counts.begin(), counts.begin() + share_->reader, number_);
  file_.narrow_to(begin, end);
}

void LineReader::rejoin() {
  number_ = pooled_max(share_, number_);
  ends_inside_line_ = pooled_max(share_, ends_inside_line_ ? 1 : 0) == 1;
}

}  // namespace sparsor::detail
