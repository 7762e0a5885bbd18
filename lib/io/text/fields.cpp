#include "io/text/fields.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/input_file.hpp"

namespace sparsor::detail {
namespace {

std::string_view without_plus(std::string_view field) {
  return field.starts_with('+') && !field.starts_with("+-") ? field.substr(1) : field;
}

template <class T>
std::errc parse_whole_field(std::string_view field, T& value) {
  const auto [stop, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  return stop == field.data() + field.size() ? error : std::errc::invalid_argument;
}

/// For a well-formed number outside double's range: true if it is too small, not too large.
bool underflows(std::string_view number) {
  const std::size_t mark = std::min(number.find('e'), number.size());
  double exponent = 0;
  if (mark < number.size()) {
    const std::string_view digits = without_plus(number.substr(mark + 1));
    if (parse_whole_field(digits, exponent) != std::errc{}) return digits.starts_with('-');
  }
  const auto point = static_cast<double>(std::min(number.find('.'), mark));
  return exponent + point - static_cast<double>(number.find_first_of("123456789")) < 0;
}

/// Fortran drops the letter to make room for an exponent of three digits.
bool lacks_exponent_letter(std::string_view number) {
  if (number.size() < 6 || number.find('e') != std::string_view::npos) return false;
  const std::size_t sign = number.size() - 4;
  return number.find('.') < sign && (number[sign] == '-' || number[sign] == '+');
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

double parse_real(std::string_view field) {
  std::string spelling = lower_case(without_plus(field));
  std::ranges::replace(spelling, 'd', 'e');
  if (lacks_exponent_letter(spelling)) spelling.insert(spelling.end() - 4, 'e');
  double value = 0;
  const std::errc error = parse_whole_field(spelling, value);
  if (error == std::errc{}) return value;
  if (error == std::errc::result_out_of_range) {
    if (underflows(spelling)) return spelling.starts_with('-') ? -0.0 : 0.0;
    throw BadLine(excerpt(field) + " is too large for float64");
  }
  if (field.find(',') != std::string_view::npos && field.find_first_of("+-,.0123456789") == 0) {
    throw NotANumber(excerpt(field) +
                     " is not a number; remove a comma that parts thousands, and write a decimal "
                     "comma as a point, unless semicolons part the fields");
  }
  if (is_missing(field)) throw MissingValue(excerpt(field) + " is not a number");
  throw NotANumber(excerpt(field) + " is not a number");
}

Index parse_integer(std::string_view field, std::string_view advice) {
  std::string_view digits = without_plus(field);
  const std::size_t point = digits.find('.');
  if (point != std::string_view::npos && digits.find_last_not_of('0') == point) {
    digits = digits.substr(0, point);
  }
  Index value = 0;
  const std::errc error = parse_whole_field(digits, value);
  if (error == std::errc{}) return value;
  if (error == std::errc::result_out_of_range) {
    throw BadLine(text(excerpt(field), " does not fit in int64", advice));
  }
  const double real = parse_real(field);
  if (real != std::trunc(real) || std::abs(real) >= 0x1p53) {
    throw NotANumber(text(excerpt(field), " is not an exact integer", advice));
  }
  return static_cast<Index>(real);
}

bool starts_failed_cell(std::string_view text) {
  constexpr std::array<std::string_view, 7> kErrors{"#N/A",  "#DIV/0!", "#VALUE!", "#NUM!",
                                                    "#REF!", "#NAME?",  "#NULL!"};
  return std::ranges::any_of(kErrors,
                             [&](std::string_view error) { return text.starts_with(error); });
}

bool is_missing(std::string_view cell) {
  if (cell.empty() || starts_failed_cell(cell)) return true;
  if (cell[0] != 'n' && cell[0] != 'N') return false;
  const std::string word = lower_case(cell);
  return word == "na" || word == "n/a" || word == "null";
}

std::string_view without_comment(std::string_view line) {
  // find_first_of would call memchr for each character.
  const auto next_mark = [line](std::size_t from) {
    while (from < line.size() && line[from] != '#' && line[from] != '%' && line[from] != '"')
      ++from;
    return from;
  };
  std::size_t at = next_mark(0);
  while (at < line.size() && !starts_comment(line.substr(at))) {
    const std::size_t closing = line[at] == '"' ? line.find('"', at + 1) : std::string_view::npos;
    at = next_mark((closing < line.size() ? closing : at) + 1);
  }
  return line.substr(0, at);
}

bool Fields::only_padding_left() const {
  Fields rest = *this;
  while (!rest.at_end() && *rest.next_ == separator_) rest.advance_past(rest.next_);
  return rest.at_end();
}

std::string_view Fields::word() {
  if (only_padding_left()) throw MissingValue("the line has too few fields");
  const char* stop = next_;
  while (!ends_field(stop) && !starts_comment({stop, end_})) ++stop;
  const std::string_view field(next_, stop - next_);
  if (field.empty()) throw MissingValue("a field is empty");
  // 12% is not 12.
  if (stop != end_ && *stop == '%') {
    throw BadLine(excerpt({next_, field.size() + 1}) + " is not a number");
  }
  advance_past(stop);
  return field;
}

std::vector<std::string_view> Fields::words() {
  std::vector<std::string_view> all;
  while (!only_padding_left()) all.push_back(word());
  return all;
}

}  // namespace sparsor::detail
