// Plain grids of numbers, as spreadsheets and numpy.savetxt write them.
#include <iomanip>

#include "core/fail.hpp"
#include "dense/views.hpp"
#include "io/formats.hpp"
#include "io/text/column_names.hpp"
#include "io/text/opening.hpp"
#include "io/text/table.hpp"
#include "sparse/access.hpp"

namespace sparsor::detail {

namespace {

/// The first row's cells, less those at its end that are padding in the rows after it too.
Index width_of_grid(const Opening& opening, char separator, bool keeps_gaps) {
  Index first = 0;
  Index most_filled = 1;
  Words cells;
  for (std::size_t r = opening.size(); r-- > 0;) {
    opening.parse_cells(
        r, [&](const Words&) { split_cells(without_comment(opening.line(r)), separator, cells); });
    first = std::ssize(cells);
    most_filled = std::max(most_filled, unpadded_width(cells));
  }
  return keeps_gaps ? first : std::min(first, most_filled);
}

/// Writes any names for so many columns, and returns the separator.
char begin_grid(OutputFile& file, const Shape& shape, DType dtype, Index width,
                const std::vector<std::string>& names, std::string_view extension) {
  if (is_complex(dtype)) fail<DTypeError>("savetxt", "a grid cannot hold ", dtype, "; use save");
  if (!names.empty() && std::ssize(names) != width)
    fail<ShapeError>("savetxt", "shape ", shape, " makes ", width,
                     " columns, and so needs as many names, not ", names.size());
  const char blank = extension == ".tsv" ? '\t' : ' ';
  const char separator = extension == ".csv" ? ',' : blank;
  file.write(line_of_names(names, separator));
  return separator;
}

}  // namespace

Tensor read_grid(LineReader& lines, const GridOptions& options) {
  const bool is_named = !options.columns.names.empty();
  const NamedColumns found = is_named
                                 ? find_columns(lines, options.columns.names, options.skip_lines)
                                 : NamedColumns{options.columns};
  const std::vector<int>& columns = found.positions;
  TableLayout layout;
  layout.values = column_for(ValueColumn::real, {.dtype = options.dtype});
  layout.dialect.columns = columns;
  layout.width = std::ssize(columns);
  layout.number_advice = columns.empty()
                             ? "; set columns for text beside the numbers and skip_lines for text "
                               "above them, and delete any below"
                             : "; only numbers are read, so write labels, flags and dates as "
                               "numbers, or set skip_lines if the line is a heading";
  const bool keeps_gaps = options.missing.has_value();
  if (keeps_gaps) {
    layout.number_advice =
        "; missing stands only for an empty field, NA, N/A, NULL or a spreadsheet's error, so "
        "write this as one of those or as a number, or leave it out with columns or skip_lines";
  } else {
    layout.gap_advice = "; to read on, set missing to NAN or another number";
  }
  layout.surplus_advice = "; each line needs as many as the first";
  while (lines.number() <= options.skip_lines.value_or(0) && lines.peek()) lines.skip();
  Opening opening(lines, columns, found.separator, keeps_gaps);
  // A second line of text could be units, or a row of results such as "<0.5".
  if (!options.skip_lines && !is_named) opening.drop_headings(Opening::Names::one_line);
  if (opening.size() == 0 && is_named) return allocate("loadtxt", {0, layout.width}, options.dtype);
  if (opening.size() == 0)
    lines.fail_at(std::max<Index>(lines.number() - 1, 1), "the file has no numbers");
  // As blanks, tabs would close up an empty cell.
  layout.dialect.separator = has_tabs_alone(opening.line(0)) ? '\t' : opening.separator(0);
  if (columns.empty()) {
    layout.width = width_of_grid(opening, layout.dialect.separator, keeps_gaps);
  } else {
    opening.parse_cells(0, [&](const Words& cells) {
      if (std::ranges::max(columns) >= std::ssize(cells))
        throw BadLine(
            text("the line has ", cells.size(), " fields, and so no column ",
                 std::ranges::max(columns), "; columns count from 0",
                 options.skip_lines || is_named ? "" : ", and a heading needs skip_lines"));
      layout.dialect.note_first_row(cells, opening.number(0));
    });
  }
  layout.dialect.gap_width = keeps_gaps ? layout.width : 0;
  layout.dialect.gap_filler = text(std::setprecision(19), options.missing.value_or(0));
  opening.put_back_from(0);
  const Table table = read_table(lines, layout);
  return reshaped(table.values, {table.coordinates.count, layout.width});
}

void write_grid(OutputFile& file, const Tensor& x, const std::vector<std::string>& names,
                std::string_view extension) {
  if (x.rank() != 1 && x.rank() != 2)
    fail<ShapeError>("savetxt", "needs a vector or a matrix, not shape ", x.shape(),
                     "; save writes any");
  const Index width = x.rank() == 1 ? 1 : x.shape()[1];
  write_table(file, {}, x, width, begin_grid(file, x.shape(), x.dtype(), width, names, extension));
}

void write_grid(OutputFile& file, const SparseTensor& x, const std::vector<std::string>& names,
                std::string_view extension) {
  require_zero_fill("savetxt", x);
  write_table(file, pattern_of(x)->axes, x.values(), 1,
              begin_grid(file, x.shape(), x.dtype(), x.rank() + 1, names, extension));
}

}  // namespace sparsor::detail
