// Tables of entries: CSV files, edge lists, and FROSTT .tns files with the headers that other
// programs put in front of them:
//
//   rank / extents          rank count / extents          sptensor / rank / extents / count
#include <algorithm>

#include <sparsor/unary.hpp>

#include "core/dtypes.hpp"
#include "io/formats.hpp"
#include "io/text/opening.hpp"
#include "io/text/shape_text.hpp"
#include "io/text/table.hpp"
#include "sparse/access.hpp"

namespace sparsor::detail {
namespace {

constexpr std::string_view kColumnAdvice =
    "; if the table has other columns than indices and then a value, set index_columns and "
    "value_column, by name if the heading has a number; for a plain grid of numbers, use loadtxt";

/// A rank line has one or two fields and is followed by as many extents as it says.
bool starts_with_rank_line(Opening& opening, bool has_values) {
  if (opening.size() < 2 || opening.width(0) > 2) return false;
  const Index rank = opening.width(1);
  if (opening.first_word() != std::to_string(rank)) return false;
  // Lines of one width are entries, unless what follows them has the width that a header implies.
  return opening.width(0) != rank ||
         (opening.size() > 2 && has_values && opening.width(2) == rank + 1);
}

/// Puts a header's facts into the layout, and returns how many rows it has.
std::size_t read_header(Opening& opening, const ReadOptions& options, TableLayout& layout) {
  const auto shape_of = [&](const Words& words) { return parse_shape(words, options); };
  if (opening.size() > 0 && lower_case(opening.first_word()) == kToolboxWord) {
    const Index rank = opening.parse_row(1, parse_count);
    layout.shape = opening.parse_row(2, [&](const Words& words) {
      if (std::ssize(words) != rank) throw BadLine(text("rank ", rank, " needs as many extents"));
      return shape_of(words);
    });
    layout.promised = opening.parse_row(3, parse_count);
    return 4;
  }
  if (!starts_with_rank_line(opening, options.has_values)) return 0;
  layout.shape = opening.parse_row(1, shape_of);
  if (opening.width(0) == 2) {
    layout.promised =
        opening.parse_row(0, [](const Words& words) { return parse_count({words[1]}); });
  }
  return 2;
}

/// Checks the first entry's width against what is known, and returns the rank.
int rank_from_entry(const Words& words, const TableLayout& layout, bool has_values) {
  if (words.empty()) throw BadLine("every field is empty");
  const Index rank = std::ssize(words) - (has_values ? 1 : 0);
  if (layout.shape && rank != rank_of(*layout.shape)) {
    const bool lacks_value = has_values && rank + 1 == rank_of(*layout.shape);
    throw BadLine(text("an entry of shape ", *layout.shape, " cannot have ", words.size(),
                       " fields",
                       lacks_value ? "; if the file has no values, set has_values to false"
                       : rank > rank_of(*layout.shape) ? kColumnAdvice
                                                       : ""));
  }
  if (rank > kMaxRank && !layout.shape)
    throw BadLine(text("rank ", rank, " is past the limit of ", kMaxRank, kColumnAdvice));
  if (rank == 0 && !layout.shape) {
    parse_real(words[0]);
    throw BadLine(
        "one field is neither an entry nor a rank that the next line agrees with; for a plain "
        "column of numbers, use loadtxt");
  }
  return static_cast<int>(rank);
}

/// The columns that the options name, as far as they do so without the file.
std::vector<int> named_columns(const ReadOptions& options) {
  std::vector<int> columns = options.index_columns;
  if (!options.value_column) return columns;
  for (int column = 0; options.index_columns.empty() && column < *options.value_column; ++column)
    columns.push_back(column);
  columns.push_back(*options.value_column);
  return columns;
}

/// Completes a layout in which the options name columns, from the number of cells in the first row.
void choose_columns(Index cells, const ReadOptions& options, TableLayout& layout) {
  std::vector<int>& columns = layout.dialect.columns = named_columns(options);
  layout.rank = static_cast<int>(columns.size()) - (options.value_column ? 1 : 0);
  if (layout.shape && rank_of(*layout.shape) != layout.rank)
    throw BadLine(text("shape ", *layout.shape, " cannot have ", layout.rank, " index columns"));
  const Index spare = cells - std::ssize(columns);
  if (!options.value_column && options.has_values && spare > 0) {
    if (spare > 1)
      throw BadLine("several columns could be the value; set value_column, or has_values to false");
    if (std::ranges::max(columns) >= layout.rank)
      throw BadLine(
          "the one other column is not the last, and could be the value or an id; set "
          "value_column, or has_values to false");
    columns.push_back(layout.rank);
    layout.number_advice =
        "; only numbers are read, and the last column is taken for the value unless has_values is "
        "false";
  }
  if (std::ssize(columns) == layout.rank) layout.values = ValueColumn::none;
}

/// Two columns of integers, the first of which repeats, are more often edges than terms to sum.
void refuse_unnamed_graph(const LineReader& lines, const Tensor& listed,
                          const SparseTensor& summed) {
  const FileShare* share = lines.share();
  const Index distinct =
      (share == nullptr ? summed : share->deliver(summed, FileShare::Grouping::by_row)).nnz();
  if (pooled_sum(share, listed.size() - distinct) == 0) return;
  if (pooled_sum(share, allclose(listed, abs(floor(listed)), 0, 0) ? 0 : 1) > 0) return;
  fail<IoError>(
      lines.file().name(),
      "two columns of integers could be a graph's edges, or a vector's entries to be summed; "
      "set has_values to false for a graph, or value_column to 1 for a vector; for a plain grid of "
      "numbers, use loadtxt");
}

}  // namespace

SparseTensor read_tns(LineReader& lines, const TnsNotes& notes, const ReadOptions& options,
                      std::string_view extension, std::optional<char> names_separator) {
  const auto read_values = [&](TableLayout& layout, bool has_values) {
    layout.values = column_for(has_values ? ValueColumn::real : ValueColumn::none, options);
  };
  TableLayout layout;
  read_values(layout, options.has_values);
  layout.shape = notes.shape ? notes.shape : options.shape;
  layout.index_base = options.index_base;
  layout.is_square = options.square;
  layout.gap_advice = "; drop the line, or read the columns with loadtxt, which can fill gaps";

  Opening opening(lines, named_columns(options), names_separator);
  if (!notes.shape && !names_columns(options)) opening.refuse_row_numbers();
  if (!notes.shape) opening.drop_headings(Opening::Names::any_lines);
  const bool names_graph = extension == ".edges" || extension == ".el";
  const bool has_header = !notes.shape && !names_graph && !names_columns(options);
  const std::size_t first = has_header ? read_header(opening, options, layout) : 0;
  if (first < opening.size()) {
    layout.dialect.separator = opening.separator(first);
    if (names_columns(options)) {
      layout.number_advice = names_separator ? "; only numbers are read, so write labels as numbers"
                                             : "; only numbers are read, so write labels as "
                                               "numbers, or if the line is a heading give "
                                               "the columns by name";
      opening.parse_cells(first, [&](const Words& cells) {
        choose_columns(std::ssize(cells), options, layout);
        layout.dialect.note_first_row(cells, opening.number(first));
      });
    } else {
      if ((names_graph || options.square) && !notes.shape && opening.width(first) == 2)
        read_values(layout, false);
      layout.rank = opening.parse_row(first, [&](const Words& words) {
        return rank_from_entry(words, layout, layout.values != ValueColumn::none);
      });
      if (!layout.shape) layout.number_advice = kColumnAdvice;
    }
    layout.is_square |= names_graph && layout.rank == 2;
  } else if (layout.shape) {
    layout.rank = rank_of(*layout.shape);
  } else {
    lines.fail_at(std::max<Index>(lines.number() - 1, 1),
                  "the file has no entries and no shape; the shape option can give one");
  }
  opening.put_back_from(first);

  Table table = read_table(lines, layout);
  notes.require_whole(lines, table.values);
  const bool may_be_graph = layout.rank == 1 && layout.values != ValueColumn::none &&
                            !layout.shape && !names_columns(options) && extension != ".tns";
  const Tensor listed = may_be_graph ? table.values : Tensor();
  SparseTensor x = assemble({std::move(table.coordinates)}, std::move(table.values));
  if (may_be_graph) refuse_unnamed_graph(lines, listed, x);
  return x;
}

}  // namespace sparsor::detail
