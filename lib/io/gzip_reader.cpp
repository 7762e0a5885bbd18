#include "io/gzip_reader.hpp"

#include "core/fail.hpp"

namespace sparsor::detail {

GzipReader::GzipReader(std::string name, std::string_view head)
    : name_(std::move(name)), input_(Index{1} << 16) {
  constexpr int kGzipOnly = 16;
  stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
  stream_.avail_in = head.copy(input_.data(), head.size());
  if (inflateInit2(&stream_, MAX_WBITS + kGzipOnly) != Z_OK) {
    fail<LimitError>(name_, "out of memory");
  }
}

GzipReader::~GzipReader() { inflateEnd(&stream_); }

bool GzipReader::has_input(Source packed) {
  if (stream_.avail_in == 0) {
    stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
    stream_.avail_in = packed(input_.data(), input_.size());
  }
  return stream_.avail_in > 0;
}

/// Skips the zeros and line ends that tapes and downloads leave after a member.
bool GzipReader::starts_member(Source packed) {
  for (; has_input(packed); ++stream_.next_in, --stream_.avail_in) {
    const Bytef next = *stream_.next_in;
    if (next != 0 && next != '\n' && next != '\r') return inflateReset(&stream_) == Z_OK;
  }
  return false;
}

Index GzipReader::read(Source packed, char* out, Index count) {
  stream_.next_out = reinterpret_cast<Bytef*>(out);
  stream_.avail_out = count;
  while (stream_.avail_out > 0) {
    is_in_member_ = is_in_member_ || starts_member(packed);
    if (!is_in_member_) break;
    has_input(packed);
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_STREAM_END) {
      is_in_member_ = false;
      ++whole_members_;
    } else if (status == Z_MEM_ERROR) {
      fail<LimitError>(name_, "out of memory");
    } else if (status != Z_OK) {
      fail<IoError>(name_, "the gzip data is ", status == Z_BUF_ERROR ? "cut short" : "damaged",
                    whole_members_ > 0
                        ? text(" after member ", whole_members_, ", or other data follows it")
                        : "");
    }
  }
  return count - stream_.avail_out;
}

}  // namespace sparsor::detail
