// The fields of one line of text, and the numbers that they spell. Nothing here heeds the locale.
#pragma once

#include <bit>
#include <charconv>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <sparsor/dtype.hpp>

namespace sparsor::detail {

/// What is wrong with a line. Whoever knows the file and the line number makes it an IoError.
struct BadLine : std::runtime_error {
  using runtime_error::runtime_error;
};

/// A field that is text, or a fraction where an integer belongs.
struct NotANumber : BadLine {
  using BadLine::BadLine;
};

/// A field that is empty or absent, or says that its value is lacking.
struct MissingValue : NotANumber {
  using NotANumber::NotANumber;
};

constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\f'; }
/// True if the text starts with what a spreadsheet writes for a failed cell, such as #N/A.
bool starts_failed_cell(std::string_view text);
/// True if it is empty, or marks a value that is lacking.
bool is_missing(std::string_view cell);
/// For text that is not empty.
inline bool starts_comment(std::string_view text) {
  return text[0] == '%' || (text[0] == '#' && !starts_failed_cell(text));
}
/// None starts inside quotes.
std::string_view without_comment(std::string_view line);

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);

/// Also takes a leading +, and a whole number spelled as a float, such as 3.0 or 1e3.
Index parse_integer(std::string_view field, std::string_view advice = "");
/// Also takes a leading + and Fortran's exponents: 1.5D+02, or 1.5-100 with no letter. Underflow
/// gives 0; overflow is an error.
double parse_real(std::string_view field);

/// Walks along one line. Blanks part the fields, and so does `separator`; a comment ends them.
class Fields {
 public:
  explicit Fields(std::string_view line, char separator = ' ')
      : next_(line.data()), end_(line.data() + line.size()), separator_(separator) {
    skip_blanks();
  }

  bool at_end() const { return next_ == end_ || starts_comment({next_, end_}); }
  /// True if nothing is left but empty fields, as a spreadsheet pads short rows.
  bool only_padding_left() const;

  /// The next field; it is an error if there is none.
  std::string_view word();
  /// All the fields that are left.
  std::vector<std::string_view> words();

  Index integer(std::string_view advice = "") {
    Index value = 0;
    return take_few_digits(value) || take_plain(value) ? value : parse_integer(word(), advice);
  }
  double real() {
    double value = 0;
    return take_plain(value) ? value : parse_real(word());
  }

 private:
  bool ends_field(const char* p) const { return p == end_ || is_blank(*p) || *p == separator_; }

  void skip_blanks() {
    while (next_ != end_ && is_blank(*next_)) ++next_;
  }

  void advance_past(const char* field_end) {
    next_ = field_end;
    skip_blanks();
    if (next_ != end_ && *next_ == separator_) {
      ++next_;
      skip_blanks();
    }
  }

  /// Up to seven digits, converted all at once. A loop over them would mispredict where it ends.
  bool take_few_digits(Index& value) {
    constexpr std::uint64_t kEachByte = 0x0101010101010101;
    if (std::endian::native != std::endian::little || end_ - next_ < 8) return false;
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, next_, sizeof bytes);
    bytes ^= kEachByte * '0';
    const int count =
        std::countr_zero(((bytes + (kEachByte * (0x80 - 10))) | bytes) & (kEachByte * 0x80)) / 8;
    if (count == 0 || count == 8 || !ends_field(next_ + count)) return false;
    bytes <<= 64 - (8 * count);
    bytes = ((bytes * 10) + (bytes >> 8)) & 0x00ff00ff00ff00ff;
    bytes = ((bytes * 100) + (bytes >> 16)) & 0x0000ffff0000ffff;
    value = static_cast<Index>(((bytes * 10000) + (bytes >> 32)) & 0xffffffff);
    advance_past(next_ + count);
    return true;
  }

  template <class T>
  bool take_plain(T& value) {
    const auto [stop, error] = std::from_chars(next_, end_, value);
    if (error != std::errc{} || !ends_field(stop)) return false;
    advance_past(stop);
    return true;
  }

  const char* next_;
  const char* end_;
  char separator_;
};

}  // namespace sparsor::detail
