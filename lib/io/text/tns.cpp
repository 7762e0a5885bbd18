// FROSTT .tns files, with the headers that other programs put in front of them:
//
//   rank / extents          rank count / extents          sptensor / rank / extents / count
#include <algorithm>
#include <cmath>
#include <iomanip>

#include "core/dtypes.hpp"
#include "dense/record.hpp"
#include "io/formats.hpp"
#include "io/text/fields.hpp"
#include "io/text/shape_text.hpp"
#include "io/text/table.hpp"
#include "sparse/access.hpp"

namespace sparsor::detail {
namespace {

/// A comma parts fields only if it stands between every two; otherwise it is a decimal comma.
char separator_of(std::string_view line) {
  line = line.substr(0, line.find_first_of("#%"));
  if (line.find(';') != std::string_view::npos) return ';';
  if (line.find(',') == std::string_view::npos) return ' ';
  while (true) {
    const std::size_t comma = line.find(',');
    if (std::ranges::any_of(trimmed(line.substr(0, comma)), is_blank)) return ' ';
    if (comma == std::string_view::npos) return ',';
    line.remove_prefix(comma + 1);
  }
}

struct Row {
  Index number;
  std::string line;

  std::vector<std::string_view> words() const { return Fields(line, separator_of(line)).words(); }
  Index width() const { return std::ssize(words()); }
};

/// The first lines that have fields. They are read again as entries unless they are a header.
class Opening {
 public:
  explicit Opening(LineReader& lines) : lines_(lines) {
    constexpr std::size_t kLongestHeaderAndOneEntry = 5;
    for (auto line = lines.peek(); line && rows.size() < kLongestHeaderAndOneEntry;
         lines.skip(), line = lines.peek()) {
      Row row{lines.number(), std::string(*line)};
      if (row.width() > 0) rows.push_back(std::move(row));
    }
  }

  void put_back_from(std::size_t first) {
    if (first >= rows.size()) return;
    std::string restored;
    for (std::size_t r = first; r < rows.size(); ++r) {
      const Index next = r + 1 < rows.size() ? rows[r + 1].number : lines_.number();
      restored += rows[r].line + std::string(next - rows[r].number, '\n');
    }
    lines_.put_back(restored, rows[first].number);
  }

  /// What `parse` makes of a row's fields, with any error laid at that row's line.
  template <class Parse>
  auto parse_row(std::size_t r, const Parse& parse) const {
    if (r >= rows.size()) lines_.fail_at(lines_.number() - 1, "the file ends inside its header");
    try {
      return parse(rows[r].words());
    } catch (const BadLine& problem) {
      lines_.fail_at(rows[r].number, problem.what());
    }
  }

  std::vector<Row> rows;

 private:
  LineReader& lines_;
};

using Words = std::vector<std::string_view>;

Index only_count(const Words& words) {
  const Index count = words.empty() ? -1 : parse_integer(words.back());
  if (words.size() != 1 || count < 0) throw BadLine("this header line must be one count");
  return count;
}

/// A rank line has one or two fields and is followed by as many extents as it says.
bool starts_with_rank_line(const std::vector<Row>& rows, int value_columns) {
  if (rows.size() < 2 || rows[0].width() > 2) return false;
  const Index rank = rows[1].width();
  if (rows[0].words()[0] != std::to_string(rank)) return false;
  // Lines of one width are entries, unless what follows them has the width that a header implies.
  return rows[0].width() != rank ||
         (rows.size() > 2 && value_columns == 1 && rows[2].width() == rank + 1);
}

/// Puts a header's facts into the layout, and returns how many rows it has.
std::size_t read_header(const Opening& opening, const ReadOptions& options, TableLayout& layout) {
  const std::vector<Row>& rows = opening.rows;
  const auto shape_of = [&](const Words& words) { return parse_shape(words, options); };
  if (!rows.empty() && lower_case(rows[0].words()[0]) == "sptensor") {
    const Index rank = opening.parse_row(1, only_count);
    layout.shape = opening.parse_row(2, [&](const Words& words) {
      if (std::ssize(words) != rank) throw BadLine(text("rank ", rank, " needs as many extents"));
      return shape_of(words);
    });
    layout.promised = opening.parse_row(3, only_count);
    return 4;
  }
  if (!starts_with_rank_line(rows, options.has_values ? 1 : 0)) return 0;
  layout.shape = opening.parse_row(1, shape_of);
  if (rows[0].width() == 2) {
    layout.promised =
        opening.parse_row(0, [](const Words& words) { return only_count({words[1]}); });
  }
  return 2;
}

/// Checks the first entry's width against what is known, and returns the rank.
int rank_from_entry(const Words& words, const TableLayout& layout, bool has_values) {
  const Index rank = std::ssize(words) - (has_values ? 1 : 0);
  if (layout.shape && rank != rank_of(*layout.shape)) {
    const bool lacks_value = has_values && rank + 1 == rank_of(*layout.shape);
    throw BadLine(text("an entry of shape ", *layout.shape, " cannot have ", words.size(),
                       " fields",
                       lacks_value ? "; if the file has no values, set has_values to false" : ""));
  }
  require_readable_rank(rank);
  if (rank == 0 && !layout.shape) {
    parse_real(words[0]);
    throw BadLine("one field is neither an entry nor a rank that the next line agrees with");
  }
  return static_cast<int>(rank);
}

double last_of(const Tensor& values) { return untraced(values).at<double>({-1}); }

/// Lines that were added since the file was saved do no harm, so there may be more entries.
void require_whole(const LineReader& lines, const TnsNotes& notes, const Tensor& values) {
  const auto refuse = [&](const auto&... how) {
    lines.fail_at(lines.number() - 1, "the file is cut short: it ends ", how...,
                  "; if that is meant, delete its 'sparsor entries' comment");
  };
  const Index found = values.size();
  if (found < notes.entries) refuse("after ", found, " of its ", *notes.entries, " entries");
  if (found != notes.entries || !lines.ends_inside_line()) return;
  const bool has_last_value = found > 0 && notes.last_value &&
                              (last_of(values) == notes.last_value || std::isnan(last_of(values)));
  if (!has_last_value) refuse("inside a line");
}

}  // namespace

void TnsNotes::read(std::string_view line, const ReadOptions& options) {
  const auto words = [](std::string_view value) {
    return Fields(value, separator_of(value)).words();
  };
  if (const auto value = note_in(line, "shape"); value && !shape) {
    shape = parse_shape(words(*value), options);
  }
  if (const auto value = note_in(line, "entries"); value && !entries) {
    entries = only_count(words(*value));
  }
  if (const auto value = note_in(line, "last value"); value && !last_value) {
    last_value = Fields(*value, separator_of(*value)).real();
  }
}

SparseTensor read_tns(LineReader& lines, const TnsNotes& notes, const ReadOptions& options) {
  TableLayout layout;
  layout.values = column_for(options.has_values ? ValueColumn::real : ValueColumn::none, options);
  layout.shape = notes.shape ? notes.shape : options.shape;
  layout.index_base = options.index_base;
  Opening opening(lines);
  const std::size_t header_rows = notes.shape ? 0 : read_header(opening, options, layout);
  if (header_rows < opening.rows.size()) {
    layout.separator = separator_of(opening.rows[header_rows].line);
    layout.rank = opening.parse_row(header_rows, [&](const Words& words) {
      return rank_from_entry(words, layout, options.has_values);
    });
  } else if (layout.shape) {
    layout.rank = rank_of(*layout.shape);
  } else {
    lines.fail_at(std::max<Index>(lines.number() - 1, 1),
                  "the file has no entries and no shape; the shape option can give one");
  }
  opening.put_back_from(header_rows);
  Table table = read_table(lines, layout);
  require_whole(lines, notes, table.values);
  return assemble({std::move(table.coordinates)}, std::move(table.values));
}

void write_tns(OutputFile& file, const SparseTensor& x) {
  if (is_complex(x.dtype())) fail<DTypeError>("save", ".tns cannot hold ", x.dtype(), "; use .mtx");
  require_zero_fill("save", x);
  // The count comes first, so that no part of the file passes for a whole one without a count.
  file.write(spell_note('#', "entries", text(x.nnz())));
  file.write(spell_note('#', "shape", spell_shape(x.shape())));
  if (x.nnz() > 0) {
    const FloatModeScope default_mode;
    file.write(spell_note('#', "last value", text(std::setprecision(17), last_of(x.values()))));
  }
  write_table(file, pattern_of(x)->axes, x.values());
}

void write_tns(OutputFile& file, const Tensor& x) { write_tns(file, to_sparse(x)); }

}  // namespace sparsor::detail
