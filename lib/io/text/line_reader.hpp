// A text file as lines, through a bounded buffer. LF, CRLF and CR all end a line.
#pragma once

#include <optional>
#include <vector>

#include "io/input_file.hpp"
#include "io/shared_file.hpp"

namespace sparsor::detail {

struct LineLimit {
  Index bytes;
  const char* complaint;
};
inline constexpr LineLimit kEntryLine{Index{1} << 20, "the line is past the limit of 1 MiB"};
/// A row of a grid grows with the data.
inline constexpr LineLimit kGridLine{
    Index{256} << 20,
    "the line is past the limit of 256 MiB; write one number to a line, or a .npy file"};
inline constexpr Index kMostHeaderBytes = Index{64} << 20;

/// The number of LFs.
Index count_lines(std::string_view text);

class LineReader {
 public:
  /// Skips a byte-order mark.
  explicit LineReader(InputFile& file, const FileShare* share = nullptr,
                      LineLimit limit = kEntryLine);

  /// The next line of the header, without taking it; valid until the next call.
  std::optional<std::string_view> peek();
  /// Takes the line that `peek` gave.
  void skip();
  /// Puts lines back, so that the next one has this number.
  void put_back(const std::string& lines, Index first_number);

  /// Takes many whole lines, each with its LF; nothing at the end of the file. The caller then
  /// reports how many they were.
  std::string_view take_block();
  void count_taken(Index lines) { number_ += lines; }

  /// Null, unless other processes read the file too.
  const FileShare* share() const { return share_; }
  /// Leaves this reader its own share of the lines that are left, under their numbers in the file.
  void keep_own_share();
  /// Once every reader has taken its lines, each is at the end of the whole file.
  void rejoin();

  /// The number of the next line, from 1.
  Index number() const { return number_; }
  /// Once every line is taken: true if the last one had no line end.
  bool ends_inside_line() const { return ends_inside_line_; }
  const InputFile& file() const { return file_; }
  const LineLimit& limit() const { return limit_; }

  template <class... Parts>
  [[noreturn]] void fail_at(Index line, const Parts&... parts) const {
    if (has_binary_part_) refuse_binary();
    fail<IoError>(text(file_.name(), ", line ", line), parts...);
  }

 private:
  [[noreturn]] void refuse_binary() const;
  void refill();
  Index count_lines_in(Index begin, Index end) const;

  InputFile& file_;
  const FileShare* share_;
  LineLimit limit_;
  std::string buffer_;
  std::size_t next_ = 0;   // the first byte not yet taken
  std::size_t whole_ = 0;  // the end of the last whole line
  bool exhausted_ = false;
  bool ends_inside_line_ = false;
  /// Near the start. Many binary formats open with text, and no advice about that would help.
  bool has_binary_part_ = false;
  Index read_size_ = Index{1} << 14;
  Index number_ = 1;
  Index header_bytes_ = 0;
};

}  // namespace sparsor::detail
