#include "io/symmetry.hpp"

#include "core/fail.hpp"
#include "dense/access.hpp"
#include "kernels/arithmetic.hpp"
#include "sparse/access.hpp"
#include "sparse/grouping.hpp"
#include "sparse/merge.hpp"

namespace sparsor::detail {
namespace {

template <class T>
T mirrored(T value, Symmetry symmetry) {
  if constexpr (ComplexNumber<T>) {
    if (symmetry == Symmetry::hermitian) return std::conj(value);
  }
  if constexpr (Integer<T>) {
    return symmetry == Symmetry::skew ? times(value, T{-1}) : value;
  } else {
    return symmetry == Symmetry::skew ? -value : value;
  }
}

}  // namespace

SparseTensor mirror(std::string_view file, const SparseTensor& listed, Symmetry symmetry) {
  const Pattern& pattern = *pattern_of(listed);
  Grouping flipped = group(on_axes(pattern, {1, 0}));
  Merged both = merge(pattern, *std::exchange(flipped.pattern, nullptr));
  const std::vector<IndexArray>& axes = both.coordinates.axes;
  Tensor values = allocate("load", {both.coordinates.count}, listed.dtype());
  with_widest_type(listed.dtype(), [&]<class T>(T) {
    const T* in = elements<T>(listed.values());
    parallel_for(values.size(), kGrain, [&, out = elements<T>(values)](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        const Index own = both.left[i];
        const Index image = both.right[i];
        if (own >= 0 && image >= 0 && axes[0][i] != axes[1][i]) {
          fail<IoError>(file, "both ", Shape{axes[0][i] + 1, axes[1][i] + 1},
                        " and its mirror image are listed, so the banner's symmetry would count "
                        "them twice; if the file has both triangles, the banner must say general");
        }
        out[i] = own >= 0 ? in[own]
                          : mirrored(in[flipped.order ? (*flipped.order)[image] : image], symmetry);
      }
    });
  });
  return make_sparse(make_pattern(std::move(both.coordinates)), std::move(values));
}

Tensor unpack_triangle(const Tensor& packed, Index n, Symmetry symmetry) {
  Tensor matrix = allocate("load", {n, n}, packed.dtype());
  const Index skipped = symmetry == Symmetry::skew ? 1 : 0;
  with_widest_type(packed.dtype(), [&]<class T>(T) {
    const T* in = elements<T>(packed);
    T* out = elements<T>(matrix);
    for (Index column = 0; column < n; ++column) {
      out[column * (n + 1)] = T{};
      for (Index row = column + skipped; row < n; ++row, ++in) {
        out[(column * n) + row] = mirrored(*in, symmetry);
        out[(row * n) + column] = *in;
      }
    }
  });
  return matrix;
}

}  // namespace sparsor::detail
