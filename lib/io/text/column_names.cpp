#include "io/text/column_names.hpp"

#include <algorithm>

#include "core/memory/array.hpp"
#include "io/text/opening.hpp"

namespace sparsor::detail {
namespace {

constexpr std::size_t kMostShown = 400;

std::string with_quotes_doubled(std::string_view name) {
  std::string spelling;
  for (const char c : name) spelling.append(c == '"' ? 2 : 1, c);
  return spelling;
}

/// How many cells a line has, without and with the empty ones at its end.
Interval widths_of(const Words& cells) { return {unpadded_width(cells), std::ssize(cells)}; }

/// Where a name stands. Letter case counts only if some cell matches with it.
std::vector<int> places_of(std::string_view name, const Words& cells) {
  const std::array spellings{std::string(trimmed(name)), with_quotes_doubled(trimmed(name))};
  std::vector<int> exact;
  std::vector<int> loose;
  for (int k = 0; k < std::ssize(cells); ++k) {
    if (std::ranges::count(spellings, cells[k]) > 0) exact.push_back(k);
    if (lower_case(cells[k]) == lower_case(spellings[0])) loose.push_back(k);
  }
  return exact.empty() ? loose : exact;
}

struct Heading {
  Heading(std::string_view line, Index line_number, char parted_by,
          const std::vector<std::string>& names)
      : number(line_number), separator(parted_by) {
    const Words cells = cells_of(line, separator);
    widths = widths_of(cells);
    for (const std::string& name : names) {
      const std::vector<int> places = places_of(name, cells);
      const std::size_t count = places.size();
      if (count > 0) columns.push_back(places[0]);
      if (count != 1 && fault.empty())
        fault = text(count == 0 ? "no column is named " : "several columns are named ",
                     excerpt(name), " in ", excerpt(trimmed(line), kMostShown));
    }
  }

  /// The row's own separator counts too, since NumPy's `header` is whatever text it is given.
  bool is_as_wide_as(std::string_view row) const {
    if (cells_of(row, separator).empty()) return true;  // reading it will name the stray quote
    return std::ranges::any_of(std::array{separator, separator_of(row)}, [&](char parted_by) {
      return std::ranges::any_of(std::array{row, without_comment(row)}, [&](std::string_view part) {
        const Interval below = widths_of(cells_of(part, parted_by));
        return below.begin <= widths.end && widths.begin <= below.end;
      });
    });
  }

  Index number;
  char separator;
  Interval widths{};
  std::vector<int> columns;
  /// Empty if it has each name once.
  std::string fault;
};

}  // namespace

NamedColumns find_columns(LineReader& lines, const std::vector<std::string>& names,
                          std::optional<Index> skip_lines) {
  std::vector<Heading> waiting;
  std::vector<Heading> last_comment;
  std::optional<Heading> nearest;
  const auto keep_if_nearer = [&](Heading&& heading) {
    if (!nearest || heading.columns.size() > nearest->columns.size()) nearest = std::move(heading);
  };
  for (std::size_t rows = 0; lines.peek(); lines.skip()) {
    std::string_view line = lines.peek().value_or("");
    const bool is_row = !is_no_row(line, separator_of(line), false);
    if (is_row) {
      for (Heading& heading : std::exchange(waiting, {})) {
        if (heading.is_as_wide_as(line)) return {heading.columns, heading.separator};
        heading.fault =
            text("the line has ", heading.widths.begin,
                 " names, but the next has another number of fields; give the columns by position");
        keep_if_nearer(std::move(heading));
      }
      // A comment with none of the names is the heading if it fits a row of numbers below it.
      for (Heading& heading : std::exchange(last_comment, {})) {
        const auto holds_number = [&](std::string_view cell) {
          return is_number(cell, heading.separator);
        };
        const Words cells = cells_of(line, heading.separator);
        if (cells.size() > 1 && std::ssize(cells) == heading.widths.end &&
            std::ranges::any_of(cells, holds_number))
          keep_if_nearer(std::move(heading));
      }
      if (skip_lines ? lines.number() > *skip_lines : ++rows > kMostHeadings + 1) break;
    } else if (!trimmed(line).empty() && starts_comment(trimmed(line))) {
      line = trimmed(trimmed(line).substr(1));
      last_comment.clear();
    }
    for (const char separator : std::string_view("\t;, ")) {
      Heading heading(line, lines.number(), separator, names);
      if (heading.fault.empty()) {
        waiting.push_back(std::move(heading));
      } else if (is_row || !heading.columns.empty()) {
        keep_if_nearer(std::move(heading));
      } else if (!trimmed(line).empty()) {
        last_comment.push_back(std::move(heading));
      }
    }
  }
  if (!waiting.empty()) return {waiting.front().columns};
  if (nearest) lines.fail_at(nearest->number, nearest->fault);
  lines.fail_at(1, "there is no line of names",
                skip_lines ? " among those that skip_lines skips" : "");
}

std::string line_of_names(const std::vector<std::string>& names, char separator) {
  std::string line;
  for (const std::string& name : names) {
    if (name.find_first_of("\r\n") != std::string::npos)
      fail<ValueError>("savetxt", "the name ", excerpt(name), " has a line break");
    const bool is_plain = !name.empty() && name.find_first_of(" \t\f,;\"#%") == std::string::npos;
    line += is_plain ? name : '"' + with_quotes_doubled(name) + '"';
    line += &name == &names.back() ? '\n' : separator;
  }
  return line;
}

}  // namespace sparsor::detail
