#include "io/text/opening.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace sparsor::detail {
namespace {

constexpr std::size_t kLongestHeaderAndOneEntry = 5;
/// Lines of numbers this long are no titles, and surveying many would cost more than reading the
/// file.
constexpr std::size_t kWideLineBytes = std::size_t{1} << 14;
constexpr int kMostWideLines = 3;

bool starts_as_number(std::string_view text) {
  return text.substr(0, 1).find_first_of("+-.0123456789") == 0;
}

bool holds_several_numbers(std::string_view cell) {
  return starts_as_number(cell) && std::ranges::any_of(cell, is_blank);
}

bool is_matlab_row(std::string_view line) {
  const std::string_view row = without_row_end(line);
  return row != line && row.find_first_not_of("+-.0123456789eE, \t") == std::string_view::npos;
}

}  // namespace

// A comma parts fields only if it stands between every two; otherwise it is a decimal comma. A
// semicolon does, unless it only ends a row of several numbers.
char separator_of(std::string_view line) {
  line = without_comment(line);
  if (line.find(';') != std::string_view::npos) {
    const std::string_view row = trimmed(without_row_end(line));
    if (row.find(';') != std::string_view::npos || !starts_as_number(row) || is_number(row, ';'))
      return ';';
    const char other = separator_of(row);
    return other == ' ' && row.find(',') != std::string_view::npos ? ';' : other;
  }
  if (line.find(',') == std::string_view::npos) return ' ';
  while (true) {
    const std::size_t comma = line.find(',');
    if (holds_several_numbers(trimmed(line.substr(0, comma)))) return ' ';
    if (comma == std::string_view::npos) return ',';
    line.remove_prefix(comma + 1);
  }
}

bool has_tabs_alone(std::string_view line) {
  line = without_comment(line);
  return line.find('\t') != std::string_view::npos &&
         trimmed(line).find_first_of(" ,;") == std::string_view::npos;
}

Opening::Opening(LineReader& lines, std::vector<int> columns, std::optional<char> above,
                 bool keeps_gaps)
    : lines_(lines), columns_(std::move(columns)) {
  int wide_lines = 0;
  for (auto line = lines.peek();
       line && size() < kMostHeadings + kLongestHeaderAndOneEntry && wide_lines < kMostWideLines;
       lines.skip(), line = lines.peek()) {
    if (is_no_row(*line, has_tabs_alone(*line) ? '\t' : separator_of(*line), keeps_gaps)) continue;
    Row best = surveyed({lines.number(), std::string(*line)}, separator_of(*line));
    // Text columns may hold any separator, so the one that finds the numbers wins.
    const bool is_settled = columns_.empty() || is_matlab_row(*line);
    for (const char separator : std::string_view(is_settled ? "" : " ,;\t")) {
      Row other = surveyed({best.number, best.line}, separator);
      // Tabs win all the same, since as blanks they would close up a gap.
      const bool are_tabs = separator == '\t' && other.is_long_enough;
      const Index least = are_tabs ? (has_tabs_alone(without_row_end(other.line)) ? 0 : 1)
                                   : std::max<Index>(best.numbers, 1);
      if (other.numbers >= least && other.cells > 1) best = std::move(other);
    }
    wide_lines += best.has_number && best.line.size() > kWideLineBytes ? 1 : 0;
    rows_.push_back(std::move(best));
  }
  agree_on_separator(above);
}

// One line can mislead, as `120,2;3` does. So a comma or a semicolon parts every row that it can if
// it makes more rows equally wide than any other separator does.
void Opening::agree_on_separator(std::optional<char> above) {
  struct Tally {
    char separator;
    Index width = 0, rows = 0;
  };
  std::array<Tally, 4> tallies{{{','}, {';'}, {'\t'}, {' '}}};
  for (Tally& tally : tallies) {
    std::map<Index, Index> rows_of_width;
    for (const Row& row : rows_) {
      const Index width = std::ssize(cells_of(readable(row), tally.separator));
      if (width > 1 && ++rows_of_width[width] >= tally.rows)
        tally = {tally.separator, width, rows_of_width[width]};
    }
    tally.rows += above == tally.separator ? 1 : 0;
  }
  std::ranges::sort(tallies, std::greater(), &Tally::rows);
  const auto [separator, width, rows] = tallies[0];
  if (is_blank(separator) || rows < 2 || rows == tallies[1].rows) return;
  for (Row& row : rows_) {
    if (row.separator == separator) continue;
    Row agreed = surveyed({row.number, row.line}, separator);
    if (agreed.padded_cells == width) row = std::move(agreed);
  }
}

// A text column may hold what would start a comment.
std::string_view Opening::readable(const Row& row) const {
  return columns_.empty() ? without_comment(row.line) : row.line;
}

void Opening::refuse_names_alone() const {
  if (size() != 1 || rows_[0].has_number || rows_[0].could_be_entry) return;
  lines_.fail_at(rows_[0].number, "the file has no rows below ", excerpt(trimmed(rows_[0].line)),
                 "; to read it as empty, give the columns by name");
}

void Opening::refuse_row_numbers() const {
  if (size() < 2 || !rows_[0].has_unnamed_first || rows_[0].has_number || rows_[0].cells < 3 ||
      rows_[0].cells != rows_[1].cells)
    return;
  if (cells_of(rows_[0].line, rows_[0].separator)[1].empty()) return;
  lines_.fail_at(rows_[0].number,
                 "the first column has no name, and could be an index or only number the rows; set "
                 "index_columns and value_column");
}

Opening::Row Opening::surveyed(Row row, char separator) const {
  row.separator = separator;
  Words cells;
  try {
    split_cells(readable(row), separator, cells);
  } catch (const BadLine&) {
    row.has_open_quote = true;  // it is refused if it is read
  }
  row.is_long_enough = columns_.empty() || std::ranges::max(columns_) < std::ssize(cells);
  const auto holds_number = [&](std::string_view cell) { return is_number(cell, separator); };
  const auto could_be_value = [&](std::string_view cell) {
    return is_missing(cell) || holds_number(cell);
  };
  const auto cell_at = [&](int column) { return cells[column]; };
  row.has_number = std::ranges::any_of(cells, holds_number);
  row.could_be_entry =
      columns_.empty()
          ? std::ranges::all_of(cells, could_be_value)
          : row.is_long_enough && std::ranges::all_of(columns_, could_be_value, cell_at);
  row.has_unnamed_first =
      !cells.empty() && cells[0].empty() && !std::ranges::all_of(cells, could_be_value);
  row.padded_cells = std::ssize(cells);
  row.cells = unpadded_width(cells);
  row.is_mostly_numeric = 2 * std::ranges::count_if(cells, starts_as_number) > row.cells;
  row.wanted = columns_.empty() ? row.cells : std::ssize(columns_);
  for (Index k = 0; k < row.wanted; ++k) {
    const Index column = columns_.empty() ? k : columns_[k];
    const bool counts = column < row.cells && (is_number(cells[column], separator) ||
                                               lower_case(cells[column]) == kToolboxWord);
    row.numbers += counts ? 1 : 0;
    row.starts_with_number |= counts && k == 0;
  }
  return row;
}

void Opening::drop_headings(Names names) {
  refuse_names_alone();
  auto first = std::ranges::find_if(
      rows_, [](const Row& row) { return row.numbers == std::max<Index>(row.wanted, 1); });
  if (first == rows_.end())
    first = std::ranges::find_if(rows_, [](const Row& row) { return row.numbers > 0; });
  if (first == rows_.end()) first = std::ranges::find_if(rows_, &Row::has_number);
  if (first == rows_.end()) first = std::ranges::find_if(rows_, &Row::could_be_entry);
  if (first - rows_.begin() > Index{kMostHeadings} && !rows_[0].has_number) {
    lines_.fail_at(rows_[0].number, "the text from ", excerpt(trimmed(rows_[0].line)),
                   " on is past the limit of ", kMostHeadings,
                   " lines above the numbers; start each with #, or give loadtxt skip_lines");
  }
  if (first == rows_.end() || first - rows_.begin() > Index{kMostHeadings}) return;
  const auto is_as_wide = [&](const Row& row, Index Row::* cells) {
    const Index tabs = std::ranges::count(row.line, '\t');
    return (row.*cells == (*first).*cells && row.separator == first->separator) ||
           (tabs > 0 && tabs == std::ranges::count(first->line, '\t'));
  };
  const auto is_heading = [&](const Row& row) {
    if (is_as_wide(row, &Row::cells) || row.has_open_quote) return !row.has_number;
    if (row.has_number && row.is_mostly_numeric) return false;  // perhaps two fields touch
    return !row.starts_with_number || 2 * row.numbers < row.wanted;
  };
  auto kept = std::find_if_not(rows_.begin(), first, is_heading);
  // Below the last heading, a row that only lacks values is an entry. But pandas leaves the first
  // column without a name.
  const auto is_entry = [&](auto row) {
    const bool follows_a_row = row != rows_.begin() && is_as_wide(row[-1], &Row::cells);
    return row->could_be_entry && is_as_wide(*row, &Row::padded_cells) &&
           (follows_a_row || !row->has_unnamed_first);
  };
  while (kept != rows_.begin() && is_entry(kept - 1)) --kept;
  const auto named = std::find_if(rows_.begin(), kept, [&](const Row& row) {
    return !row.could_be_entry && is_as_wide(row, &Row::padded_cells) && row.cells >= first->cells;
  });
  if (names == Names::one_line && named != kept) kept = named + 1;
  rows_.erase(rows_.begin(), kept);
}

void Opening::put_back_from(std::size_t first) {
  if (first >= size()) return;
  std::string restored;
  for (std::size_t r = first; r < size(); ++r) {
    const Index next = r + 1 < size() ? rows_[r + 1].number : lines_.number();
    restored += rows_[r].line + std::string(next - rows_[r].number, '\n');
  }
  lines_.put_back(restored, rows_[first].number);
}

}  // namespace sparsor::detail
