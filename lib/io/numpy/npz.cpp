// Tensors in .npz archives, in the layouts of SciPy (COO, CSR, CSC, BSR, DIA) and of
// pydata/sparse (COO, GCXS).
#include <sparsor/factories.hpp>
#include <sparsor/masks.hpp>
#include <sparsor/order.hpp>
#include <sparsor/structure.hpp>

#include "dense/access.hpp"
#include "dense/indexing.hpp"
#include "io/formats.hpp"
#include "sparse/access.hpp"

namespace sparsor::detail {
namespace {

Shape shape_in(Archive& archive) {
  const Tensor extents = archive.array("shape");
  if (extents.rank() != 1 || extents.size() > kMaxRank ||
      (extents.size() > 0 && !is_integer(extents.dtype()))) {
    fail<ShapeError>("shape", "must be up to ", kMaxRank, " integers");
  }
  Shape shape = extents.to_vector<Index>();
  require_valid("shape", shape);
  return shape;
}

Coordinates coordinates_in(Archive& archive, const Shape& shape) {
  if (archive.has("coords")) {
    return read_coordinates("coords", transpose(archive.array("coords")), shape);
  }
  require_matrix("row and col", shape);
  Coordinates coordinates{shape, 0, {}};
  for (const char* member : {"row", "col"}) {
    const Index extent = shape[static_cast<int>(coordinates.axes.size())];
    coordinates.axes.push_back(
        read_positions(member, "index", archive.array(member), extent, Negative::refused));
  }
  coordinates.count = coordinates.axes[0].size();
  if (coordinates.axes[1].size() != coordinates.count) {
    fail<ShapeError>("row and col", "their lengths differ");
  }
  return coordinates;
}

Scalar fill_in(Archive& archive) {
  return archive.has("fill_value") ? first_element(reshape(archive.array("fill_value"), {})) : 0;
}

SparseTensor read_coo(Archive& archive, const Shape& shape) {
  Coordinates coordinates = coordinates_in(archive, shape);
  Tensor values = archive.array("data");
  if (values.shape() != Shape{coordinates.count}) {
    fail<ShapeError>("data", "shape ", values.shape(), " does not match ", coordinates.count,
                     " entries");
  }
  return assemble({std::move(coordinates)}, std::move(values), fill_in(archive));
}

SparseTensor read_compressed(Archive& archive, const Shape& shape, bool by_columns) {
  if (shape.size() == 1 && !by_columns) {
    return reshape(read_compressed(archive, {1, shape[0]}, false), shape);
  }
  require_matrix("indptr", shape);
  return from_compressed({archive.array("indptr"), archive.array("indices"), archive.array("data")},
                         shape, by_columns ? 1 : 0);
}

/// CSR whose entries are dense blocks.
SparseTensor read_blocks(Archive& archive, const Shape& shape) {
  require_matrix("bsr", shape);
  const Tensor blocks = archive.array("data");
  if (blocks.rank() != 3 || blocks.shape()[1] == 0 || blocks.shape()[2] == 0 ||
      shape[0] % blocks.shape()[1] != 0 || shape[1] % blocks.shape()[2] != 0) {
    fail<ShapeError>("data", "shape ", blocks.shape(), " is no list of blocks that tile shape ",
                     shape);
  }
  const Index count = blocks.shape()[0];
  const Index height = blocks.shape()[1];
  const Index width = blocks.shape()[2];
  const Tensor starts = archive.array("indptr");
  const Tensor across = archive.array("indices");
  // This checks them. Its entries would be sorted, and so are not the blocks' order.
  from_csr({starts, across, zeros({count}, DType::boolean)}, {shape[0] / height, shape[1] / width});
  if (count == 0) return sparse_zeros(shape, blocks.dtype());
  const Tensor down = searchsorted(starts, arange(1, count + 1)) - 1;
  const auto spread = [&](const Tensor& corners, const Tensor& within) {
    return reshape(broadcast_to(reshape(corners, {count, 1, 1}) + within, blocks.shape()), {-1});
  };
  const Tensor rows = spread(down * height, expand_dims(arange(height), 1));
  const Tensor columns = spread(astype(across, DType::int64) * width, arange(width));
  return {stack({rows, columns}, 1), reshape(blocks, {-1}), shape};
}

/// Row k holds diagonal k by its columns. As SciPy does, this takes its zeros for padding.
SparseTensor read_diagonals(Archive& archive, const Shape& shape) {
  require_matrix("dia", shape);
  const Tensor data = archive.array("data");
  const Tensor offsets = archive.array("offsets");
  require_integers("dia", "offsets", offsets);
  if (data.rank() != 2 || offsets.shape() != Shape{data.shape()[0]})
    fail<ShapeError>("data", "shape ", data.shape(), " does not match offsets of shape ",
                     offsets.shape());
  const SparseTensor listed = to_sparse(data);
  const Tensor columns = as_tensor(pattern_of(listed)->axes[1]);
  const Tensor rows =
      columns - gather(astype(offsets, DType::int64), pattern_of(listed)->axes[0], Repeats::maybe);
  const Tensor is_inside = (rows >= 0) & (rows < shape[0]) & (columns < shape[1]);
  return {compress(stack({rows, columns}, 1), is_inside, 0),
          compress(listed.values(), is_inside, 0), shape};
}

/// CSR of the matrix whose rows are the compressed axes, and whose columns are the others.
SparseTensor read_generalised(Archive& archive, const Shape& shape) {
  if (shape.size() < 2) {
    const Tensor values = archive.array("data");
    return {reshape(archive.array("indices"), {values.size(), shape.size()}), values, shape,
            fill_in(archive)};
  }
  const Tensor listed = archive.array("compressed_axes");
  require_integers("gcxs", "compressed_axes", listed);
  const AxisList compressed = resolve_axes("compressed_axes", listed.to_vector<int>(), shape);
  const AxisList order = led_by(compressed, rank_of(shape));
  const auto size_of = [&](const AxisList& axes) {
    return element_count("gcxs", extents_of(shape, axes));
  };
  const SparseTensor matrix = read_compressed(
      archive, {size_of(compressed), size_of(other_axes(compressed, rank_of(shape)))}, false);
  const SparseTensor filled = make_sparse(pattern_of(matrix), matrix.values(), fill_in(archive));
  return transpose(reshape(filled, extents_of(shape, order)),
                   axes_of(axis_range(0, rank_of(shape)), order));
}

SparseTensor read_sparse(Archive& archive) {
  std::string layout = archive.has("coords") ? "coo" : "gcxs";
  if (archive.has("format")) layout = archive.word("format");
  const Shape shape = shape_in(archive);
  if (layout == "coo") return read_coo(archive, shape);
  if (layout == "csr" || layout == "csc") return read_compressed(archive, shape, layout == "csc");
  if (layout == "bsr") return read_blocks(archive, shape);
  if (layout == "dia") return read_diagonals(archive, shape);
  if (layout == "gcxs") return read_generalised(archive, shape);
  fail<IoError>(archive.name(), "the sparse layout ", excerpt(layout),
                " is not read; convert it to COO before saving");
}

}  // namespace

bool holds_sparse(const Archive& archive) {
  return archive.has("shape") && archive.has("data") &&
         (archive.has("format") || archive.has("coords") || archive.has("compressed_axes"));
}

Loaded read_npz(Archive& archive) {
  if (!holds_sparse(archive)) {
    archive.require_arrays();
    if (archive.members().size() == 1) return archive.array(archive.members().begin()->first);
    fail<IoError>(archive.name(), "the archive holds ", archive.members().size(),
                  " arrays, not one tensor; load_arrays reads them all");
  }
  try {
    return read_sparse(archive);
  } catch (const IoError&) {
    throw;
  } catch (const Error& error) {
    fail<IoError>(archive.name(), "the members do not make a sparse tensor: ", error.what());
  }
}

void write_npz(OutputFile& file, const Tensor& x) { write_archive(file, {{"arr_0", x}}); }

// One archive serves both libraries. SciPy knows no fill, so its members are left out where there
// is one, and it refuses the file rather than misread it.
void write_npz(OutputFile& file, const SparseTensor& x) {
  std::vector<Tensor> axes;
  for (const IndexArray& axis : pattern_of(x)->axes) axes.push_back(as_tensor(axis));
  std::vector<Member> members{
      {"shape", Tensor(std::vector<Index>(x.shape().begin(), x.shape().end()))},
      {"coords", x.rank() == 0 ? transpose(x.indices()) : stack(axes, 0)},
      {"data", x.values()},
      {"fill_value", fill_of(x)}};
  if (has_zero_fill(x)) {
    members.emplace_back("format", "coo");
    members.emplace_back("_is_array", constant("save", true, DType::boolean));
    if (x.rank() == 2) {  // for releases of SciPy that predate "coords"
      members.emplace_back("row", axes[0]);
      members.emplace_back("col", axes[1]);
    }
  }
  write_archive(file, members);
}

}  // namespace sparsor::detail
