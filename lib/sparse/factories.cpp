// Sparse tensors with a regular or a random pattern.
#include <sparsor/factories.hpp>
#include <sparsor/structure.hpp>

#include "core/fail.hpp"
#include "core/memory/limit.hpp"
#include "ops/random_bits.hpp"
#include "backend/cpu/sort/radix_sort.hpp"
#include "sparse/access.hpp"
#include "sparse/pattern/grouping.hpp"
#include "backend/cpu/sort/merge.hpp"

namespace sparsor {

using namespace detail;

namespace {

constexpr std::uint64_t kFirstPositionStream = 16;  // clear of the streams that values use

/// For a well-filled shape: the first `nnz` positions of a random shuffle.
PatternPtr shuffled_pattern(const Shape& shape, Index size, Index nnz, std::uint64_t seed) {
  const RandomBits bits(seed, kFirstPositionStream);
  const Array<Key> keys(size);
  parallel_for(size, kGrain, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) keys[i] = bits(i);
  });
  const auto order = sort_keys(keys).order;
  const IndexArray chosen = order ? pick(*order, counting(nnz), size) : counting(nnz);
  return group(unflatten(chosen, shape)).pattern;
}

/// Draws coordinates, and draws again for those that collided.
PatternPtr drawn_pattern(const Shape& shape, Index nnz, std::uint64_t seed) {
  PatternPtr pattern = empty_pattern(shape);
  for (std::uint64_t stream = kFirstPositionStream; pattern->count < nnz;) {
    Coordinates drawn{shape, nnz - pattern->count, {}};
    for (const Index extent : shape) {
      drawn.axes.push_back(IndexArray::generate(
          drawn.count, extent,
          [bits = RandomBits(seed, stream++), extent](Index i) { return bits.below(i, extent); }));
    }
    pattern = Merge(*pattern, *group(std::move(drawn)).pattern).pattern();
  }
  return pattern;
}

}  // namespace

SparseTensor sparse_zeros(const Shape& shape, DType dtype) {
  require_valid("sparse_zeros", shape);
  return make_sparse(empty_pattern(shape), zeros({0}, dtype));
}

SparseTensor sparse_diag(const Tensor& values) {
  if (values.rank() != 1) {
    fail<ShapeError>("sparse_diag", "needs a vector, not shape ", values.shape());
  }
  const Index n = values.size();
  const IndexArray places = counting(n);
  return make_sparse(make_pattern({{n, n}, n, {places, places}}), values);
}

SparseTensor sparse_eye(Index n, DType dtype) {
  require_valid("sparse_eye", {n, n});
  require_memory("sparse_eye", static_cast<double>(n) * static_cast<double>(4 + item_bytes(dtype)));
  return sparse_diag(ones({n}, dtype));
}

SparseTensor random_sparse(const Shape& shape, Index nnz, std::uint64_t seed, DType dtype) {
  require_valid("random_sparse", shape);
  const Index size = try_element_count(shape).value_or(INT64_MAX);
  if (nnz < 0 || nnz > size) {
    fail<ValueError>("random_sparse", "shape ", shape, " cannot hold ", nnz, " entries");
  }
  Tensor values = random_uniform({nnz}, seed, dtype);
  return make_sparse(
      nnz > size / 4 ? shuffled_pattern(shape, size, nnz, seed) : drawn_pattern(shape, nnz, seed),
      std::move(values));
}

}  // namespace sparsor
