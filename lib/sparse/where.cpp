// `where` on sparse tensors. The condition's fill chooses the usual branch, whose fill the result
// has.
#include <sparsor/choose.hpp>
#include <sparsor/factories.hpp>

#include "core/scalar.hpp"
#include "dense/views.hpp"
#include "sparse/access.hpp"
#include "sparse/align.hpp"
#include "sparse/rearrange.hpp"

namespace sparsor {

using namespace detail;

namespace {

SparseTensor branch(const Scalar& number, DType beside) {
  const DType dtype = promote(beside, number);
  return all_fill({}, fitted("where", number, dtype), dtype);
}

/// The elements that either stores, once both are broadcast to the shape.
PatternPtr either(const PatternPtr& a, const PatternPtr& b, const Shape& shape) {
  const auto whole = [&](const PatternPtr& pattern) {
    if (pattern->shape == shape) return pattern;
    return pattern_of(
        expanded("where", make_sparse(pattern, zeros({pattern->count}, DType::boolean)), shape));
  };
  PatternPtr left = whole(a);
  PatternPtr right = whole(b);
  if (right->count == 0 || same_entries(*left, *right)) return left;
  if (left->count == 0) return right;
  const Coordinates both = backend::merge(*left, *right, backend::Keep::all).both;
  return both.count == left->count ? left : make_pattern(both);
}

}  // namespace

SparseTensor where(const SparseTensor& condition, const SparseTensor& if_true,
                   const SparseTensor& if_false) {
  const Shape shape = broadcast_shapes(
      "where", condition.shape(), broadcast_shapes("where", if_true.shape(), if_false.shape()));
  const DType dtype = promote(if_true.dtype(), if_false.dtype());
  const Device device = common_device("where", condition, if_true, if_false);
  const SparseTensor a = astype(if_true, dtype);
  const SparseTensor b = astype(if_false, dtype);
  const SparseTensor& usual = is_zero(condition.fill()) ? b : a;
  const SparseTensor& other = is_zero(condition.fill()) ? a : b;
  PatternPtr chosen = pattern_of(condition);
  // With equal fills, a condition matters only at entries, and so is never broadcast in full.
  if (same_fill(a, b) && chosen->is_full() && other.shape() == shape) {
    chosen = pattern_of(other);
  } else if (same_fill(a, b)) {
    chosen = other.nnz() == 0 ? empty_pattern(shape)
                              : align_intersection("where", pattern_of(other), chosen).pattern;
  }
  const PatternPtr pattern = either(pattern_of(usual), chosen, shape);
  const auto on_pattern = [&](const SparseTensor& x) {
    return x.nnz() == 0
               ? fill_of(x)
               : values_at(to_device(x, device), align_left("where", pattern, pattern_of(x)).right);
  };
  const Tensor values = where(on_pattern(condition), on_pattern(a), on_pattern(b));
  return make_sparse(pattern, broadcasted(to_device(values, device), {pattern->count}),
                     usual.fill());
}

SparseTensor where(const SparseTensor& condition, const SparseTensor& if_true, Scalar if_false) {
  return where(condition, if_true, branch(if_false, if_true.dtype()));
}

SparseTensor where(const SparseTensor& condition, Scalar if_true, const SparseTensor& if_false) {
  return where(condition, branch(if_true, if_false.dtype()), if_false);
}

SparseTensor where(const SparseTensor& condition, Scalar if_true, Scalar if_false) {
  return where(condition, branch(if_true, if_true.dtype()), if_false);
}

SparseTensor where(const Tensor& condition, const SparseTensor& if_true,
                   const SparseTensor& if_false) {
  return where(all_stored(condition), if_true, if_false);
}

SparseTensor where(const Tensor& condition, const SparseTensor& if_true, Scalar if_false) {
  return where(all_stored(condition), if_true, if_false);
}

SparseTensor where(const Tensor& condition, Scalar if_true, const SparseTensor& if_false) {
  return where(all_stored(condition), if_true, if_false);
}

}  // namespace sparsor
