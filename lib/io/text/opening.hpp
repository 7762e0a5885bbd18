// The first lines of a table that have fields. They are read again as entries, unless they are
// headings or a header.
#pragma once

#include "io/text/cells.hpp"
#include "io/text/line_reader.hpp"

namespace sparsor::detail {

/// What starts the header of MATLAB's Tensor Toolbox.
inline constexpr std::string_view kToolboxWord = "sptensor";

/// How many titles and lines of names may lie above a table.
inline constexpr std::size_t kMostHeadings = 20;

using Words = std::vector<std::string_view>;

/// What parts the fields of a line of numbers.
char separator_of(std::string_view line);
/// True if tabs part its fields, and nothing else could.
bool has_tabs_alone(std::string_view line);

class Opening {
 public:
  /// Only these columns must hold numbers, or all if none is named. A line of separators alone is
  /// padding, unless it keeps gaps. `above` parts the names in a line that was already taken.
  Opening(LineReader& lines, std::vector<int> columns, std::optional<char> above,
          bool keeps_gaps = false);

  /// How many lines as wide as an entry may be headings.
  enum class Names { one_line, any_lines };
  /// Drops the titles and the columns' names, but nothing that could be a damaged entry.
  void drop_headings(Names names);
  /// pandas numbers the rows in a column with no name, which would pass for one more axis.
  void refuse_row_numbers() const;
  void put_back_from(std::size_t first);

  std::size_t size() const { return rows_.size(); }
  char separator(std::size_t r) const { return rows_[r].separator; }
  Index width(std::size_t r) const {
    return parse_row(r, [](const Words& words) { return std::ssize(words); });
  }
  const std::string& line(std::size_t r) const { return rows_[r].line; }
  Index number(std::size_t r) const { return rows_[r].number; }
  std::string first_word() const {
    return parse_row(0,
                     [](const Words& words) { return std::string(words.empty() ? "" : words[0]); });
  }

  /// What `parse` makes of a row's fields, with any error laid at that row's line.
  template <class Parse>
  std::invoke_result_t<const Parse&, const Words&> parse_row(std::size_t r,
                                                             const Parse& parse) const {
    return at_row(r, [&](const Row& row) {
      const Dialect dialect{row.separator};
      LineRewriter rewriter(dialect);
      return parse(Fields(rewriter.plain(row.line), row.separator).words());
    });
  }
  /// The same for its cells, text included.
  template <class Parse>
  void parse_cells(std::size_t r, const Parse& parse) const {
    at_row(r, [&](const Row& row) {
      Words cells;
      split_cells(row.line, row.separator, cells);
      parse(cells);
    });
  }

 private:
  struct Row {
    Index number;
    std::string line;
    char separator = ' ';
    /// How many cells it has, how many should be numbers, and how many of those are.
    Index cells = 0, wanted = 0, numbers = 0;
    /// With the empty ones at its end.
    Index padded_cells = 0;
    bool starts_with_number = false;
    /// True if most cells start as a number does.
    bool is_mostly_numeric = false;
    /// In any cell; and whether it has every column that is wanted, empty or not.
    bool has_number = false, is_long_enough = false;
    /// True if each column that is wanted is a number or missing.
    bool could_be_entry = false;
    /// True if it has text, after an empty first cell.
    bool has_unnamed_first = false;
    bool has_open_quote = false;
  };

  std::string_view readable(const Row& row) const;
  /// A failed download may be one line of text too.
  void refuse_names_alone() const;
  Row surveyed(Row row, char separator) const;
  void agree_on_separator(std::optional<char> above);

  template <class Use>
  std::invoke_result_t<const Use&, const Row&> at_row(std::size_t r, const Use& use) const {
    if (r >= size()) lines_.fail_at(lines_.number() - 1, "the file ends inside its header");
    try {
      return use(rows_[r]);
    } catch (const BadLine& problem) {
      lines_.fail_at(rows_[r].number, problem.what());
    }
  }

  LineReader& lines_;
  std::vector<int> columns_;
  std::vector<Row> rows_;
};

}  // namespace sparsor::detail
