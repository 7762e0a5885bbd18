#include "io/text/symmetry.hpp"

#include "core/fail.hpp"
#include "dense/access.hpp"
#include "ops/arithmetic.hpp"
#include "sparse/access.hpp"
#include "sparse/pattern/grouping.hpp"
#include "backend/cpu/sort/merge.hpp"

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
  const Merge both(pattern, *std::exchange(flipped.pattern, nullptr));
  const IndexArray listed_at = both.places(0);
  const IndexArray image_at = both.places(1);
  const std::vector<IndexArray>& axes = both.pattern()->axes;
  const Index count = pattern.count;
  Tensor values = allocate("load", {both.pattern()->count}, listed.dtype());
  with_widest_type(listed.dtype(), [&]<class T>(T) {
    const T* in = elements<T>(listed.values());
    parallel_for(count, kGrain, [&, out = elements<T>(values)](Index begin, Index end) {
      Index own = first_where(0, count, [&](Index e) { return listed_at[e] >= image_at[begin]; });
      for (Index entry = begin; entry < end; ++entry) out[listed_at[entry]] = in[entry];
      for (Index image = begin; image < end; ++image) {
        const Index place = image_at[image];
        while (own < count && listed_at[own] < place) ++own;
        if (own == count || listed_at[own] != place) {
          out[place] = mirrored(in[flipped.order ? (*flipped.order)[image] : image], symmetry);
        } else if (axes[0][place] != axes[1][place]) {
          fail<IoError>(file, "both ", Shape{axes[0][place] + 1, axes[1][place] + 1},
                        " and its mirror image are listed, so the banner's symmetry would count "
                        "them twice; if the file has both triangles, the banner must say general");
        }
      }
    });
  });
  return make_sparse(both.pattern(), std::move(values));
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
