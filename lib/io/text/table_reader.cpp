// The text comes in blocks, each cut at line ends into pieces that are parsed in parallel. Every
// piece keeps its entries in the narrowest arrays that hold them until all are joined.
#include <algorithm>
#include <cstring>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <sparsor/factories.hpp>

#include "dense/access.hpp"
#include "io/text/fields.hpp"
#include "io/text/table.hpp"

namespace sparsor::detail {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{1} << 17;
constexpr Index kNoLine = INT64_MAX;

DType dtype_for(ValueColumn column) {
  if (column == ValueColumn::integer) return DType::int64;
  return column == ValueColumn::complex ? DType::complex128 : DType::float64;
}

Index extent_for(const TableLayout& layout, int axis) {
  return layout.shape ? layout.shape->begin()[axis] : kExtentLimit - 2;
}

std::string outside(const TableLayout& layout, int axis, Index index) {
  return text("index ", index, " on axis ", axis, " is outside ",
              layout.shape ? text("shape ", *layout.shape) : "the range 0 to 2^62");
}

/// The entries of some whole lines, with their indices as the file spells them.
class Piece {
 public:
  explicit Piece(std::string_view text) : text_(text) {}

  Index line_count() const { return count_lines(text_); }

  /// Parses up to `most` entries. If more follow, it returns the line of the next one.
  std::optional<Index> parse(const LineReader& lines, const TableLayout& layout, Index first_line,
                             Index line_count, Index most) {
    const Index rank = layout.rank;
    // The shortest entry has a digit and a blank for each field, so blank lines reserve nothing.
    const Index least_bytes =
        std::max<Index>((2 * (rank + layout.width - 1)) - layout.dialect.gap_width, 1);
    const Index room = std::min(line_count, (std::ssize(text_) / least_bytes) + 1);
    const Array<Index> indices(room * rank);
    if (layout.values != ValueColumn::none) {
      values = allocate("load", {room * layout.width}, dtype_for(layout.values));
    }
    count = kept_ = 0;
    largest = Dims(rank, 0);
    Index line = first_line;
    const char separator = layout.dialect.separator;
    LineRewriter rewriter(layout.dialect);
    const bool is_plain = !rewriter.is_needed(text_);
    std::string_view given;
    try {
      for (std::string_view rest = text_; !rest.empty(); ++line) {
        const std::size_t length = rest.find('\n');
        given = rest.substr(0, length);
        if (std::ssize(given) > lines.limit().bytes) throw BadLine(lines.limit().complaint);
        Fields fields(is_plain ? given : rewritten(given, rewriter, line), separator);
        rest.remove_prefix(length + 1);
        if (fields.at_end() || (separator != ' ' && fields.only_padding_left())) continue;
        if (count == most) return line;
        parse_entry(fields, layout, indices.data() + (count * rank), line);
        ++count;
      }
    } catch (const MissingValue& problem) {
      // Only a field that is there can be filled.
      if (std::ssize(cells_of(without_comment(given), separator)) < rank + layout.width &&
          layout.dialect.columns.empty())
        lines.fail_at(line, problem.what(), ": ", excerpt(trimmed(given)));
      lines.fail_at(line, problem.what(), layout.gap_advice);
    } catch (const NotANumber& problem) {
      lines.fail_at(line, problem.what(), layout.number_advice);
    } catch (const BadLine& problem) {
      lines.fail_at(line, problem.what());
    }
    for (Index axis = 0; axis < rank; ++axis) {
      axes.push_back(backend::tabulate(
          count, largest[axis],
          [in = indices.data(), rank, axis](Index i) { return in[(i * rank) + axis]; }));
    }
    return std::nullopt;
  }

  Index count = 0;
  std::vector<IndexArray> axes;
  Tensor values;
  Dims largest;
  Index first_line_with_zero = kNoLine;
  Index first_place_at_extent = kNoLine;  ///< its line times `kMaxRank`, plus its axis
  Index first_line_with_comma = kNoLine;
  Index first_line_with_point = kNoLine;

 private:
  std::string_view rewritten(std::string_view given, LineRewriter& rewriter, Index line) {
    const std::string_view plain = rewriter.plain(given);
    if (rewriter.had_comma()) first_line_with_comma = std::min(first_line_with_comma, line);
    if (rewriter.had_point()) first_line_with_point = std::min(first_line_with_point, line);
    return plain;
  }

  void parse_entry(Fields& fields, const TableLayout& layout, Index* indices, Index line) {
    for (int axis = 0; axis < layout.rank; ++axis) {
      const Index index = fields.integer();
      const Index extent = extent_for(layout, axis);
      if (index <= 0 || index >= extent) check_edge(layout, axis, index, extent, line);
      largest[axis] = std::max(largest[axis], index);
      indices[axis] = index;
    }
    const bool is_zero = parse_value(fields, layout.values);
    for (Index k = 1; k < layout.width; ++k) parse_value(fields, layout.values);
    if (!fields.at_end() && !fields.only_padding_left()) {
      throw BadLine(text("the line has too many fields, from ", excerpt(fields.word()), " on",
                         layout.surplus_advice));
    }
    if (layout.zero_diagonal && indices[0] == indices[1] && !is_zero) {
      throw BadLine("a skew-symmetric matrix cannot have a value on its diagonal");
    }
  }

  void check_edge(const TableLayout& layout, int axis, Index index, Index extent, Index line) {
    if (index == 0 && layout.index_base == 1) {
      throw BadLine("index 0 in a 1-based file; if it counts from 0, set index_base to 0");
    }
    if (index < 0 || index > extent || extent == 0 || (index == extent && layout.index_base == 0)) {
      throw BadLine(outside(layout, axis, index));
    }
    if (index == 0) {
      first_line_with_zero = std::min(first_line_with_zero, line);
    } else {
      first_place_at_extent = std::min(first_place_at_extent, (line * kMaxRank) + axis);
    }
  }

  /// Returns whether the value is zero.
  bool parse_value(Fields& fields, ValueColumn column) {
    constexpr std::string_view kAdvice = "; to read it as a float, set dtype to float64";
    switch (column) {
      case ValueColumn::integer: return keep(fields.integer(kAdvice));
      case ValueColumn::real: return keep(fields.real());
      case ValueColumn::complex: return keep(std::complex<double>{fields.real(), fields.real()});
      case ValueColumn::none: break;
    }
    return false;
  }

  template <class T>
  bool keep(T value) {
    elements<T>(values)[kept_++] = value;
    return value == T{};
  }

  std::string_view text_;
  Index kept_ = 0;
};

std::vector<Piece> cut_into_pieces(std::string_view block) {
  std::vector<Piece> pieces;
  while (!block.empty()) {
    const std::size_t length = block.find('\n', std::min(kPieceBytes, block.size() - 1)) + 1;
    pieces.emplace_back(block.substr(0, length));
    block.remove_prefix(length);
  }
  return pieces;
}

std::vector<Piece> parse_pieces(LineReader& lines, const TableLayout& layout) {
  std::vector<Piece> all;
  Index total = 0;
  if (lines.share() != nullptr) lines.keep_own_share();
  for (std::string_view block = lines.take_block(); !block.empty(); block = lines.take_block()) {
    std::vector<Piece> pieces = cut_into_pieces(block);
    const std::vector<Index> offsets = chunk_offsets(
        std::ssize(pieces), 1, [&](Index p, Index) { return pieces[p].line_count(); });
    const auto parse = [&](Index p, Index most) {
      return pieces[p].parse(lines, layout, lines.number() + offsets[p],
                             offsets[p + 1] - offsets[p], most);
    };
    parallel_for(std::ssize(pieces), 1, [&](Index p, Index) { parse(p, INT64_MAX); });
    for (Index p = 0; p < std::ssize(pieces); ++p) {
      if (layout.promised && lines.share() == nullptr &&
          total + pieces[p].count > *layout.promised) {
        lines.fail_at(parse(p, *layout.promised - total).value_or(0), "more entries than the ",
                      *layout.promised, " that the header promises");
      }
      total += pieces[p].count;
      if (pieces[p].count > 0) all.push_back(std::move(pieces[p]));
    }
    lines.count_taken(offsets.back());
  }
  lines.rejoin();
  total = pooled_sum(lines.share(), total);
  if (layout.promised && total > *layout.promised) {
    lines.fail_at(lines.number() - 1, "the file has ", total, " entries, more than the ",
                  *layout.promised, " that the header promises");
  }
  if (layout.promised && total < *layout.promised) {
    lines.fail_at(lines.number() - 1, "the file ends after ", total, " of the ", *layout.promised,
                  " entries that the header promises");
  }
  return all;
}

Index earliest(const LineReader& lines, const std::vector<Piece>& pieces,
               Index Piece::* first_line) {
  Index line = kNoLine;
  for (const Piece& piece : pieces) line = std::min(line, piece.*first_line);
  return -pooled_max(lines.share(), -line);
}

void require_one_decimal_mark(const LineReader& lines, const std::vector<Piece>& pieces) {
  const Index comma_line = earliest(lines, pieces, &Piece::first_line_with_comma);
  const Index point_line = earliest(lines, pieces, &Piece::first_line_with_point);
  if (comma_line == kNoLine || point_line == kNoLine) return;
  lines.fail_at(comma_line, "this line has a decimal comma and line ", point_line,
                " a point, so either may part thousands; write the numbers with one mark");
}

int decide_base(const LineReader& lines, const TableLayout& layout,
                const std::vector<Piece>& pieces) {
  if (layout.index_base) return *layout.index_base;
  const Index zero_line = earliest(lines, pieces, &Piece::first_line_with_zero);
  const Index place = earliest(lines, pieces, &Piece::first_place_at_extent);
  if (zero_line == kNoLine) return 1;
  if (place != kNoLine) {
    const auto axis = static_cast<int>(place % kMaxRank);
    lines.fail_at(place / kMaxRank, outside(layout, axis, extent_for(layout, axis)),
                  ", since the index 0 on line ", zero_line, " makes the whole file 0-based");
  }
  return 0;
}

Shape enclosing_shape(const LineReader& lines, const std::vector<Piece>& pieces,
                      const TableLayout& layout, int base) {
  Dims extents(layout.rank, 0);
  for (const Piece& piece : pieces) {
    for (int axis = 0; axis < layout.rank; ++axis) {
      extents[axis] = std::max(extents[axis], piece.largest[axis] + 1 - base);
    }
  }
  for (Index& extent : extents) extent = pooled_max(lines.share(), extent);
  if (layout.is_square && layout.rank > 0) return Dims(layout.rank, std::ranges::max(extents));
  return extents;
}

}  // namespace

ValueColumn column_for(ValueColumn declared, const ReadOptions& options) {
  if (!options.dtype || declared == ValueColumn::none || declared == ValueColumn::complex) {
    return declared;
  }
  if (is_integer(*options.dtype)) return ValueColumn::integer;
  return is_inexact(*options.dtype) ? ValueColumn::real : declared;
}

Table read_table(LineReader& lines, const TableLayout& layout) {
  std::vector<Piece> pieces = parse_pieces(lines, layout);
  require_one_decimal_mark(lines, pieces);
  const int base = decide_base(lines, layout, pieces);
  const Shape shape = layout.shape ? *layout.shape : enclosing_shape(lines, pieces, layout, base);
  const std::vector<Index> starts =
      chunk_offsets(std::ssize(pieces), 1, [&](Index p, Index) { return pieces[p].count; });
  const bool has_values = layout.values != ValueColumn::none;
  const Shape length{starts.back() * layout.width};
  Table table{allocate_coordinates(shape, starts.back()),
              has_values ? allocate("load", length, dtype_for(layout.values)) : ones(length)};
  const Index item = item_bytes(table.values.dtype()) * layout.width;
  parallel_for(std::ssize(pieces), 1, [&](Index p, Index) {
    const Piece piece = std::move(pieces[p]);
    for (int axis = 0; axis < layout.rank; ++axis) {
      const IndexArray in = piece.axes[axis];
      table.coordinates.axes[axis].visit([&, start = starts[p]]<class I>(I* out) {
        for (Index i = 0; i < in.size(); ++i) out[start + i] = static_cast<I>(in[i] - base);
      });
    }
    if (has_values) {
      std::memcpy(bytes(table.values) + (starts[p] * item), bytes(piece.values),
                  piece.count * item);
    }
  });
#ifdef __GLIBC__
  // The pieces were small, so malloc would otherwise hold their memory all through the sort.
  if (starts.back() > 16 * kGrain) malloc_trim(0);
#endif
  return table;
}

}  // namespace sparsor::detail
