#include "io/text/cells.hpp"

#include <algorithm>

#include "io/input_file.hpp"

namespace sparsor::detail {
namespace {

/// For text that starts with a quote. Inside, two stand for one.
std::size_t closing_quote(std::string_view rest) {
  std::size_t at = rest.find('"', 1);
  while (at != std::string_view::npos && rest.substr(at).starts_with("\"\""))
    at = rest.find('"', at + 2);
  if (at == std::string_view::npos)
    throw BadLine("a quote is not closed; a field cannot span lines");
  return at;
}

}  // namespace

void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  const auto parts = [separator](char c) {
    return separator == ' ' ? is_blank(c) : c == separator;
  };
  cells.clear();
  if (separator != ';') line = without_row_end(line);
  if (separator == ' ') line = trimmed(line);
  for (bool has_more = true; has_more;) {
    while (!line.empty() && is_blank(line[0]) && (separator == ' ' || !parts(line[0])))
      line.remove_prefix(1);
    std::size_t end = line.starts_with('"') ? closing_quote(line) : 0;
    const std::size_t quoted = end;
    while (end < line.size() && !parts(line[end])) ++end;
    const std::string_view cell = trimmed(line.substr(0, end));
    cells.push_back(quoted > 0 && cell.size() == quoted + 1 ? trimmed(cell.substr(1, quoted - 1))
                                                            : cell);
    has_more = end < line.size();
    line.remove_prefix(has_more ? end + 1 : end);
  }
}

std::vector<std::string_view> cells_of(std::string_view line, char separator) try {
  std::vector<std::string_view> cells;
  split_cells(line, separator, cells);
  return cells;
} catch (const BadLine&) {
  return {};
}

Index unpadded_width(const std::vector<std::string_view>& cells) {
  return cells.rend() - std::find_if(cells.rbegin(), cells.rend(),
                                     [](std::string_view cell) { return !cell.empty(); });
}

bool is_number(std::string_view cell, char separator) {
  std::string spelling(cell);
  if (separator == ';') std::ranges::replace(spelling, ',', '.');
  try {
    parse_real(spelling);
  } catch (const NotANumber&) {
    return false;
  } catch (const BadLine&) {  // NOLINT(bugprone-empty-catch): a number, though too large
  }
  return true;
}

std::string_view without_row_end(std::string_view line) {
  const std::string_view fields = without_comment(line);
  const std::size_t end = fields.find(';');
  const bool is_last = end != std::string_view::npos && trimmed(fields.substr(end + 1)).empty();
  return is_last && std::ranges::count(fields, '"') % 2 == 0 ? fields.substr(0, end) : line;
}

bool is_no_row(std::string_view line, char separator, bool keeps_gaps) {
  const Fields fields(line, separator);
  if (!keeps_gaps) return fields.only_padding_left();
  return fields.at_end() &&
         (separator != '\t' || !trimmed(line).empty() || line.find('\t') == std::string_view::npos);
}

void Dialect::note_first_row(const std::vector<std::string_view>& cells, Index line) {
  // Text after the last column that is read may hold separators, which move nothing.
  const bool skips_only_the_end = std::ranges::max(columns) < std::ssize(columns);
  const auto holds_number = [&](std::string_view cell) { return is_number(cell, separator); };
  if (!skips_only_the_end || std::ranges::all_of(cells, holds_number))
    cell_count = std::ssize(cells);
  first_line = line;
}

bool LineRewriter::is_needed(std::string_view lines) const {
  return !dialect_.columns.empty() || dialect_.gap_width > 0 || dialect_.separator == ';' ||
         dialect_.separator == '\t' || lines.find('"') != std::string_view::npos ||
         lines.find(';') != std::string_view::npos;
}

void LineRewriter::fill_gaps() {
  for (Index k = 0; k < dialect_.gap_width; ++k) {
    const Index column = dialect_.columns.empty() ? k : dialect_.columns[k];
    if (column < std::ssize(cells_) && is_missing(cells_[column]))
      cells_[column] = dialect_.gap_filler;
  }
}

void LineRewriter::append_chosen(std::string_view line) {
  const Index count = std::ssize(cells_);
  const Index wanted = dialect_.cell_count.value_or(count);
  if (count != wanted &&
      std::ssize(cells_of(without_comment(line), dialect_.separator)) != wanted) {
    throw BadLine(text(excerpt(trimmed(line)), " has ", count,
                       " fields, but the first row, on line ", dialect_.first_line, ", has ",
                       wanted,
                       count > wanted ? "; text that holds the separator needs quotes" : ""));
  }
  const auto would_cut = [&](char c) {
    return is_blank(c) || c == '%' || c == '#' || c == dialect_.separator;
  };
  for (const int column : dialect_.columns) {
    if (column >= count)
      throw BadLine(text(excerpt(trimmed(line)), " has no column ", column, " (from 0)"));
    if (cells_[column].empty()) throw MissingValue(text("column ", column, " (from 0) is empty"));
    if (std::ranges::any_of(cells_[column], would_cut))
      parse_real(cells_[column]);  // which refuses it
    plain_.append(cells_[column]).push_back(dialect_.separator);
  }
}

std::string_view LineRewriter::plain(std::string_view line) {
  plain_.clear();
  had_comma_ = had_point_ = false;
  if (is_no_row(line, dialect_.separator, dialect_.gap_width > 0)) return plain_;
  // A text column may hold what would start a comment.
  const std::size_t end = dialect_.columns.empty() ? without_comment(line).size() : line.size();
  split_cells(line.substr(0, end), dialect_.separator, cells_);
  fill_gaps();
  if (std::ranges::all_of(cells_, &std::string_view::empty)) return plain_;
  if (dialect_.columns.empty()) {
    while (dialect_.separator == '\t' && cells_.back().empty()) cells_.pop_back();
    for (const std::string_view cell : cells_) {
      if (cell.empty() && is_blank(dialect_.separator)) throw MissingValue("a field is empty");
      if (std::ranges::any_of(
              cell, [&](char c) { return c == dialect_.separator || c == '#' || c == '%'; }))
        parse_real(cell);  // which refuses it
      plain_.append(cell).push_back(dialect_.separator);
    }
  } else {
    append_chosen(line);
  }
  plain_.pop_back();
  if (dialect_.separator == ';') {
    const auto filled =
        std::ranges::count(cells_, dialect_.gap_filler.data(), &std::string_view::data);
    had_comma_ = plain_.find(',') != std::string::npos;
    had_point_ =
        std::ranges::count(plain_, '.') > filled * std::ranges::count(dialect_.gap_filler, '.');
    std::ranges::replace(plain_, ',', '.');
  }
  if (end < line.size()) plain_.append(is_blank(line[end - 1]) ? " " : "").append(line.substr(end));
  return plain_;
}

}  // namespace sparsor::detail
