// A picture of a pattern. Entries are counted into a grid of bounded size, and each run of cells of
// one shade becomes one piece of a path.
#include <algorithm>
#include <cmath>
#include <locale>

#include <sparsor/io.hpp>

#include "core/fail.hpp"
#include "io/output_file.hpp"
#include "sparse/access.hpp"

namespace sparsor {

using namespace detail;

namespace {

constexpr Index kMostCells = 200;
constexpr int kShades = 6;
constexpr double kPixels = 600;

/// The text as XML character data, cut to a line. Bytes that are not UTF-8, and characters that XML
/// forbids, become the replacement character.
std::string escaped(std::string_view text) {
  constexpr int kMostCharacters = 70;
  const auto& utf8 =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const std::u8string bytes(text.begin(), text.end());
  const char8_t* next = bytes.data();
  const char8_t* const end = next + bytes.size();
  std::string xml;
  for (int count = 0; next != end && count < kMostCharacters; ++count) {
    std::mbstate_t state{};
    char32_t c = 0;
    char32_t* decoded = nullptr;
    const char8_t* first = next;
    utf8.in(state, first, end, next, &c, &c + 1, decoded);
    if (next == first) ++next;
    const bool allowed =
        decoded != &c && c >= ' ' && (c < 0xd800 || c >= 0xe000) && c != 0xfffe && c != 0xffff;
    if (allowed && c < 0x7f &&
        std::u32string_view(U"<>&\"'").find(c) == std::u32string_view::npos) {
      xml += static_cast<char>(c);
    } else {
      xml += detail::text("&#", allowed ? static_cast<unsigned>(c) : 0xfffdU, ';');
    }
  }
  return next == end ? xml : xml + "...";
}

/// One axis of the picture. A missing axis has a single cell.
struct PictureAxis {
  PictureAxis(const Pattern& pattern, int axis)
      : coordinates(axis >= 0 ? &pattern.axes[axis] : nullptr),
        extent(axis >= 0 ? std::max<Index>(pattern.shape[axis], 1) : 1),
        span(ceil_div(extent, kMostCells)),
        cells(ceil_div(extent, span)) {}

  Index cell_of(Index entry) const {
    return coordinates != nullptr ? (*coordinates)[entry] / span : 0;
  }

  const IndexArray* coordinates;
  Index extent, span, cells;
};

/// Shades follow the logarithm of the count, so that a lone entry shows beside a dense block.
std::string paths(const std::vector<Index>& counts, Index columns) {
  const double fullest = std::log(static_cast<double>(std::ranges::max(counts)));
  const auto shade_of = [&](Index cell) {
    if (counts[cell] == 0) return -1;
    const double share = fullest > 0 ? std::log(static_cast<double>(counts[cell])) / fullest : 1;
    return static_cast<int>(std::lround(share * (kShades - 1)));
  };
  std::array<std::string, kShades> outlines;
  for (Index cell = 0, length = 1; cell < std::ssize(counts); cell += length) {
    const int shade = shade_of(cell);
    length = 1;
    while ((cell + length) % columns != 0 && shade_of(cell + length) == shade) ++length;
    if (shade >= 0) {
      outlines[shade] +=
          text('M', cell % columns, ' ', cell / columns, 'h', length, "v1h-", length, 'z');
    }
  }
  std::string svg;
  for (int shade = 0; shade < kShades; ++shade) {
    if (outlines[shade].empty()) continue;
    svg += text("<path fill='hsl(215,70%,", 70 - (9 * shade), "%)' d='", outlines[shade], "'/>\n");
  }
  return svg;
}

}  // namespace

std::string spy(const SparseTensor& x, std::string_view title) {
  const FloatModeScope default_mode;
  const Pattern& pattern = *pattern_of(x);
  const int drawn = std::min(x.rank(), 2);
  const PictureAxis rows(pattern, drawn - 2);
  const PictureAxis columns(pattern, drawn - 1);
  std::vector<Index> counts(rows.cells * columns.cells);
  for (Index entry = 0; entry < x.nnz(); ++entry) {
    ++counts[(rows.cell_of(entry) * columns.cells) + columns.cell_of(entry)];
  }
  const auto pixels = [&](const PictureAxis& axis) {
    const double share = static_cast<double>(axis.extent) /
                         static_cast<double>(std::max(rows.extent, columns.extent));
    return std::lround(kPixels * std::max(share, 0.2));
  };
  const std::string frame = text("width='", pixels(columns), "' height='", pixels(rows), "'");
  return text("<svg xmlns='http://www.w3.org/2000/svg' width='", kPixels + 20, "' height='",
              pixels(rows) + 62,
              "' font-family='sans-serif' font-size='14'>\n<rect width='100%' height='100%' "
              "fill='white'/>\n"
              "<text x='10' y='20' font-weight='bold'>",
              escaped(title), "</text>\n<text x='10' y='40'>shape ", x.shape(), ", ", x.nnz(),
              " entries", x.rank() > 2 ? ", seen on axes 0 and 1" : "",
              "</text>\n<svg x='10' y='52' ", frame, " viewBox='0 0 ", columns.cells, ' ',
              rows.cells, "' preserveAspectRatio='none' shape-rendering='crispEdges'>\n",
              paths(counts, columns.cells), "</svg>\n<rect x='10' y='52' ", frame,
              " fill='none' stroke='gray'/>\n</svg>\n");
}

void save_spy(const std::filesystem::path& path, const SparseTensor& x, std::string_view title) {
  OutputFile file(path);
  file.write(spy(x, title));
  file.commit();
}

}  // namespace sparsor
