// Sparse matrices from their diagonals or their blocks.
#include <algorithm>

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

SparseTensor banded(const std::vector<BandDiagonal>& band, const Tensor& values,
                    const Shape& shape) {
  const auto [rows, columns, sources] = backend::band_entries(band, shape, values.size());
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
  common_device(kCall, diagonals);
  std::vector<BandDiagonal> band;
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
  std::ranges::sort(band, {}, &BandDiagonal::offset);
  if (const auto twice = std::ranges::adjacent_find(band, {}, &BandDiagonal::offset);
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
  Placement placement(kCall);
  for (std::size_t i = 0; i < heights.size(); ++i) {
    if (blocks[i].size() != widths.size())
      fail<ShapeError>(kCall, "row ", i, " has ", blocks[i].size(), " blocks, but row 0 has ",
                       widths.size());
    for (std::size_t j = 0; j < widths.size(); ++j) {
      const std::optional<SparseTensor>& block = blocks[i][j];
      if (!block) continue;
      require_matrix(kCall, block->shape());
      placement.add(*block);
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

SparseTensor sparse_block_diag(const Tensor& blocks) {
  constexpr std::string_view kCall = "sparse_block_diag";
  if (blocks.rank() != 3)
    fail<ShapeError>(kCall, "needs a batch of matrices, not shape ", blocks.shape());
  const Index count = blocks.shape()[0];
  const Index height = blocks.shape()[1];
  const Index width = blocks.shape()[2];
  const Shape shape{element_count(kCall, {count, height}), element_count(kCall, {count, width})};
  require_valid(kCall, shape);
  const Index entries = blocks.size();
  require_room_for_entries(kCall, static_cast<double>(entries), 2);
  if (entries == 0) return make_sparse(empty_pattern(shape), reshape(blocks, {0}));
  const IndexArray row_starts =
      backend::tabulate(shape[0] + 1, entries, [=](Index row) { return row * width; });
  const IndexArray first_columns =
      backend::tabulate(shape[0], shape[1], [=](Index row) { return row / height * width; });
  return make_sparse(make_pattern({shape,
                                   entries,
                                   {backend::ids_from_starts(row_starts),
                                    backend::counting_runs(first_columns, row_starts, shape[1])}}),
                     reshape(blocks, {entries}));
}

SparseTensor sparse_block_diag(const std::vector<SparseTensor>& blocks) {
  constexpr std::string_view kCall = "sparse_block_diag";
  if (blocks.empty()) fail<ShapeError>(kCall, "needs at least one block");
  Placement placement(kCall);
  Index width = 0;
  for (const SparseTensor& block : blocks) {
    require_matrix(kCall, block.shape());
    placement.add(block);
    width += block.shape()[1];
    require_valid(kCall, {width});
  }
  std::vector<SparseTensor> rows;
  for (Index before = 0; const SparseTensor& block : blocks) {
    rows.push_back(pad(block, 1, before, width - before - block.shape()[1]));
    before += block.shape()[1];
  }
  return concatenate(rows, 0);
}

}  // namespace sparsor
