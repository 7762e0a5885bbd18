// Sparse matrices from their diagonals or their blocks.
#include <algorithm>
#include <ranges>

#include <sparsor/factories.hpp>
#include <sparsor/matrices.hpp>
#include <sparsor/structure.hpp>

#include "core/fail.hpp"
#include "dense/indexing.hpp"
#include "dense/subview.hpp"
#include "sparse/access.hpp"
#include "sparse/pattern/match.hpp"

namespace sparsor {

using namespace detail;

namespace {

struct Diagonal {
  Index offset;
  Interval rows;
  /// Where its values start among all, and 0 if its one value repeats.
  Index first_value, step;
};

/// The rows that any diagonal crosses. Those of a later diagonal start and end no later.
IndexArray rows_of(const std::vector<Diagonal>& band, Index extent) {
  std::vector<Index> firsts;
  std::vector<Index> starts{0};
  Index done = 0;
  for (const Diagonal& diagonal : std::views::reverse(band)) {
    firsts.push_back(std::max(done, diagonal.rows.begin));
    done = diagonal.rows.end;
    starts.push_back(starts.back() + done - firsts.back());
  }
  const auto listed = [&](const std::vector<Index>& numbers) {
    return backend::tabulate(std::ssize(numbers), extent, [&](Index i) { return numbers[i]; });
  };
  return backend::counting_runs(listed(firsts), listed(starts), extent);
}

/// The diagonals ascend, so each row crosses some neighbouring ones, in the order of its columns.
SparseTensor banded(const std::vector<Diagonal>& band, const Tensor& values, const Shape& shape) {
  const Index count = std::ssize(band);
  const IndexArray used = rows_of(band, shape[0]);
  const IndexArray firsts = mapped(used, count, [&](Index row) {
    return first_where(0, count, [&](Index d) { return band[d].rows.begin <= row; });
  });
  const IndexArray starts =
      backend::starts_from_lengths(backend::tabulate(used.size(), count, [&](Index i) {
        return first_where(0, count,
                           [&, row = used[i]](Index d) { return band[d].rows.end <= row; }) -
               firsts[i];
      }));
  IndexArray rows = backend::ids_from_starts(starts);
  if (used.size() < shape[0]) rows = pick(used, rows, shape[0]);
  const IndexArray which = backend::counting_runs(firsts, starts, count);
  const auto for_each_entry = [&](Index bound, auto f) {
    return backend::tabulate(rows.size(), bound,
                             [=, all = band.data()](Index e) { return f(all[which[e]], rows[e]); });
  };
  const IndexArray columns =
      for_each_entry(shape[1], [](const Diagonal& d, Index row) { return row + d.offset; });
  const IndexArray sources = for_each_entry(values.size(), [](const Diagonal& d, Index row) {
    return d.first_value + (d.step * (row - d.rows.begin));
  });
  return make_sparse(make_pattern({shape, rows.size(), {rows, columns}}),
                     gather(values, sources, Repeats::maybe));
}

/// Notes a block's extent on one axis, in which it is number `place`.
void agree(std::optional<Index>& extent, const Shape& block, int axis, std::size_t place) {
  if (extent.value_or(block[axis]) != block[axis]) {
    fail<ShapeError>("sparse_block", "a block of shape ", block, " does not fit block ",
                     axis == 0 ? "row " : "column ", place, ", whose extent is ",
                     extent.value_or(0));
  }
  extent = block[axis];
}

}  // namespace

SparseTensor sparse_diags(const std::vector<Tensor>& diagonals, const std::vector<Index>& offsets,
                          const Shape& shape) {
  constexpr std::string_view kCall = "sparse_diags";
  require_valid(kCall, shape);
  require_matrix(kCall, shape);
  if (diagonals.size() != offsets.size())
    fail<ShapeError>(kCall, diagonals.size(), " diagonals do not match ", offsets.size(),
                     " offsets");
  if (diagonals.empty()) return sparse_zeros(shape);
  std::vector<Diagonal> band;
  std::vector<Tensor> parts;
  Index listed = 0;
  double entries = 0;
  for (std::size_t k = 0; k < offsets.size(); ++k) {
    const Index offset = std::clamp(offsets[k], -shape[0], shape[1]);
    const Interval rows{std::max<Index>(-offset, 0), std::min(shape[0], shape[1] - offset)};
    const Index length = rows.end - rows.begin;
    const Tensor& given = diagonals[k];
    if (given.rank() > 1 || (given.size() != 1 && given.size() < length)) {
      fail<ShapeError>(kCall, "offset ", offsets[k], " of shape ", shape,
                       " needs a vector of 1 or ", length, " elements, not shape ", given.shape());
    }
    if (length > 0) band.push_back({offset, rows, listed, given.size() == 1 ? 0 : 1});
    parts.push_back(reshape(given, {-1}));
    listed += given.size();
    entries += static_cast<double>(length);
  }
  std::ranges::sort(band, {}, &Diagonal::offset);
  if (const auto twice = std::ranges::adjacent_find(band, {}, &Diagonal::offset);
      twice != band.end())
    fail<ValueError>(kCall, "offset ", twice->offset, " is given twice");
  require_room_for_entries(kCall, entries, 2);
  return banded(band, concatenate(parts, 0), shape);
}

SparseTensor sparse_diags(const Tensor& constants, const std::vector<Index>& offsets,
                          const Shape& shape) {
  if (offsets.size() == 1 && constants.rank() < 2)
    return sparse_diags(std::vector{constants}, offsets, shape);
  if (constants.rank() == 0 || constants.shape()[0] != std::ssize(offsets))
    fail<ShapeError>("sparse_diags", "shape ", constants.shape(), " has no item for each of ",
                     offsets.size(), " offsets");
  std::vector<Tensor> diagonals;
  diagonals.reserve(offsets.size());
  for (Index k = 0; k < std::ssize(offsets); ++k) diagonals.push_back(select(constants, 0, k));
  return sparse_diags(diagonals, offsets, shape);
}

SparseTensor sparse_block(const std::vector<std::vector<std::optional<SparseTensor>>>& blocks) {
  constexpr std::string_view kCall = "sparse_block";
  if (blocks.empty() || blocks[0].empty()) fail<ShapeError>(kCall, "needs at least one block");
  std::vector<std::optional<Index>> heights(blocks.size());
  std::vector<std::optional<Index>> widths(blocks[0].size());
  for (std::size_t i = 0; i < heights.size(); ++i) {
    if (blocks[i].size() != widths.size())
      fail<ShapeError>(kCall, "row ", i, " has ", blocks[i].size(), " blocks, but row 0 has ",
                       widths.size());
    for (std::size_t j = 0; j < widths.size(); ++j) {
      const std::optional<SparseTensor>& block = blocks[i][j];
      if (!block) continue;
      require_matrix(kCall, block->shape());
      agree(heights[i], block->shape(), 0, i);
      agree(widths[j], block->shape(), 1, j);
    }
  }
  const auto known = [&](const std::optional<Index>& extent, std::string_view line,
                         std::size_t place) {
    if (!extent)
      fail<ShapeError>(kCall, "block ", line, ' ', place,
                       " has no block to give its size; use sparse_zeros");
    return *extent;
  };
  std::vector<SparseTensor> rows;
  for (std::size_t i = 0; i < heights.size(); ++i) {
    std::vector<SparseTensor> row;
    for (std::size_t j = 0; j < widths.size(); ++j) {
      const Shape shape{known(heights[i], "row", i), known(widths[j], "column", j)};
      row.push_back(blocks[i][j].value_or(sparse_zeros(shape, DType::boolean)));
    }
    rows.push_back(concatenate(row, 1));
  }
  return concatenate(rows, 0);
}

}  // namespace sparsor
