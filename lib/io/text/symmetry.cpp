#include "io/text/symmetry.hpp"

#include <sparsor/binary.hpp>
#include <sparsor/unary.hpp>

#include "core/fail.hpp"
#include "dense/subview.hpp"
#include "dense/views.hpp"
#include "sparse/access.hpp"
#include "sparse/align.hpp"

namespace sparsor::detail {
namespace {

Tensor mirrored(Tensor values, Symmetry symmetry) {
  if (symmetry == Symmetry::symmetric) return values;
  return apply(symmetry == Symmetry::skew ? UnaryOp::neg : UnaryOp::conj, std::move(values));
}

}  // namespace

SparseTensor mirror(std::string_view file, const SparseTensor& listed, Symmetry symmetry) {
  const Scalar neutral = std::complex(-0.0, -0.0);  // adding +0 would change a listed -0
  const PatternPtr& pattern = pattern_of(listed);
  const SparseTensor image = [&] {
    const IndexArray off_diagonal = backend::positions_where(
        listed.nnz(), [&](Index e) { return pattern->axes[0][e] != pattern->axes[1][e]; });
    backend::Unsorted flipped{of_entries(on_axes(*pattern, {1, 0}), off_diagonal)};
    return assemble(std::move(flipped),
                    mirrored(gather(listed.values(), off_diagonal, Repeats::no), symmetry),
                    neutral);
  }();
  const SparseTensor both = make_sparse(pattern, listed.values(), neutral) + image;
  if (both.nnz() < listed.nnz() + image.nnz()) {
    const PatternPtr twice = align_intersection("load", pattern, pattern_of(image)).pattern;
    fail<IoError>(file, "both ", Shape{twice->axes[0][0] + 1, twice->axes[1][0] + 1},
                  " and its mirror image are listed, so the banner's symmetry would count "
                  "them twice; if the file has both triangles, the banner must say general");
  }
  return make_sparse(pattern_of(both), both.values());
}

Tensor unpack_triangle(const Tensor& packed, Index n, Symmetry symmetry) {
  const Index skipped = symmetry == Symmetry::skew ? 1 : 0;
  const Tensor both = joined({packed, mirrored(packed, symmetry)}, 0, {2 * packed.size()});
  const IndexArray places = backend::tabulate(n * n, both.size(), [&](Index element) -> Index {
    const Index row = element / n;
    const Index column = element % n;
    const Index left = std::min(row, column);
    const Index down = std::abs(row - column) - skipped;
    if (down < 0) return -1;
    return (row < column ? packed.size() : 0) + (left * (n - skipped)) - (left * (left - 1) / 2) +
           down;
  });
  return reshaped(gather(both, places, Repeats::no), {n, n});
}

}  // namespace sparsor::detail
