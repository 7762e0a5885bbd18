// Tensors in .npz archives, in the layouts of SciPy (COO, CSR, CSC) and of pydata/sparse (COO).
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

SparseTensor read_coo(Archive& archive, const Shape& shape) {
  Coordinates coordinates = coordinates_in(archive, shape);
  Tensor values = archive.array("data");
  if (values.shape() != Shape{coordinates.count}) {
    fail<ShapeError>("data", "shape ", values.shape(), " does not match ", coordinates.count,
                     " entries");
  }
  Scalar fill = 0;
  if (archive.has("fill_value")) fill = first_element(reshape(archive.array("fill_value"), {}));
  return assemble({std::move(coordinates)}, std::move(values), fill);
}

SparseTensor read_compressed(Archive& archive, const Shape& shape, bool by_columns) {
  if (shape.size() == 1 && !by_columns) {
    return reshape(read_compressed(archive, {1, shape[0]}, false), shape);
  }
  require_matrix("indptr", shape);
  return from_compressed({archive.array("indptr"), archive.array("indices"), archive.array("data")},
                         shape, by_columns ? 1 : 0);
}

SparseTensor read_sparse(Archive& archive) {
  std::string layout = archive.has("coords") ? "coo" : "gcxs";
  if (archive.has("format")) layout = archive.word("format");
  if (layout != "coo" && layout != "csr" && layout != "csc") {
    fail<IoError>(archive.name(), "the sparse layout ", excerpt(layout),
                  " is not read; convert it to COO before saving");
  }
  const Shape shape = shape_in(archive);
  return layout == "coo" ? read_coo(archive, shape)
                         : read_compressed(archive, shape, layout == "csc");
}

}  // namespace

bool holds_sparse(const Archive& archive) {
  return archive.has("shape") && archive.has("data") &&
         (archive.has("format") || archive.has("coords") || archive.has("compressed_axes"));
}

Loaded read_npz(Archive& archive) {
  if (!holds_sparse(archive)) {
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
