// The .tns files that Sparsor writes, and their comments, which give the shape and show whether
// the file is whole.
#include <bit>
#include <cmath>
#include <iomanip>

#include "core/dtypes.hpp"
#include "io/formats.hpp"
#include "io/text/opening.hpp"
#include "io/text/shape_text.hpp"
#include "io/text/table.hpp"
#include "sparse/access.hpp"

namespace sparsor::detail {
namespace {

/// The last value in the file, which has some.
double last_of(const Tensor& values, const FileShare* share) {
  const double own = values.size() == 0 ? 0 : values.at<double>({-1});
  if (share == nullptr) return own;
  const bool is_last = pooled_max(share, values.size() == 0 ? -1 : share->reader) == share->reader;
  return std::bit_cast<double>(pooled_sum(share, is_last ? std::bit_cast<Index>(own) : 0));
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
    entries = parse_count(words(*value));
  }
  if (const auto value = note_in(line, "last value"); value && !last_value) {
    last_value = Fields(*value, separator_of(*value)).real();
  }
}

// Lines that were added since the file was saved do no harm, so there may be more entries.
void TnsNotes::require_whole(const LineReader& lines, const Tensor& values) const {
  const auto refuse = [&](const auto&... how) {
    lines.fail_at(lines.number() - 1, "the file is cut short: it ends ", how...,
                  "; if that is meant, delete its 'sparsor entries' comment");
  };
  const Index found = pooled_sum(lines.share(), values.size());
  if (found < entries) refuse("after ", found, " of its ", *entries, " entries");
  if (found != entries || !lines.ends_inside_line()) return;
  const double last = last_of(values, lines.share());
  const bool has_last_value = found > 0 && last_value && (last == last_value || std::isnan(last));
  if (!has_last_value) refuse("inside a line");
}

void write_tns_header(OutputFile& file, const EntrySummary& x) {
  if (is_complex(x.dtype)) fail<DTypeError>("save", ".tns cannot hold ", x.dtype, "; use .mtx");
  // The count comes first, so that no part of the file passes for a whole one without a count.
  file.write(spell_note('#', "entries", text(x.count)));
  file.write(spell_note('#', "shape", spell_shape(x.shape)));
  if (x.count > 0) {
    const FloatModeScope default_mode;
    file.write(spell_note('#', "last value", text(std::setprecision(17), x.last.item<double>())));
  }
}

void write_tns_entries(OutputFile& file, const SparseTensor& x) {
  write_table(file, pattern_of(x)->axes, x.values());
}

}  // namespace sparsor::detail
