// Lines as spreadsheets and databases write them: with quotes, text columns and decimal commas.
#pragma once

#include <optional>

#include "io/text/fields.hpp"

namespace sparsor::detail {

/// The cells of a line, without their quotes. Blanks part them only if they are the separator.
void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells);

/// The same for a line that may not be read at all. One with an open quote has none.
std::vector<std::string_view> cells_of(std::string_view line, char separator);
/// How many there are without the empty ones at the end.
Index unpadded_width(const std::vector<std::string_view>& cells);

/// Beside semicolons, a comma may stand for the point.
bool is_number(std::string_view cell, char separator);

/// The line, less a semicolon that ends it as in MATLAB, and less any comment after that.
std::string_view without_row_end(std::string_view line);
/// True if the line has no more than blanks and a comment, or separators unless those make gaps.
bool is_no_row(std::string_view line, char separator, bool keeps_gaps);

struct Dialect {
  /// Once some columns are chosen.
  void note_first_row(const std::vector<std::string_view>& cells, Index line);

  char separator = ' ';
  /// The columns to read, in this order. If there is none, all are read.
  std::vector<int> columns{};
  /// How many cells a line must have for those to be in their places, as this line has.
  std::optional<Index> cell_count{};
  Index first_line = 0;
  /// How many of the first cells that are read stand for `gap_filler` if they are missing.
  Index gap_width = 0;
  std::string gap_filler{};
};

/// Turns such a line into one that `Fields` reads, with the same separator.
class LineRewriter {
 public:
  explicit LineRewriter(const Dialect& dialect) : dialect_(dialect) {}

  /// False if it would change none of these lines.
  bool is_needed(std::string_view lines) const;
  /// Valid until the next call.
  std::string_view plain(std::string_view line);

  /// Whether that line's numbers had these decimal marks, if its separator allows both.
  bool had_comma() const { return had_comma_; }
  bool had_point() const { return had_point_; }

 private:
  void fill_gaps();
  void append_chosen(std::string_view line);

  const Dialect& dialect_;
  std::vector<std::string_view> cells_;
  std::string plain_;
  bool had_comma_ = false;
  bool had_point_ = false;
};

}  // namespace sparsor::detail
