// Binary ops with a sparse operand: a plan from the patterns, and then the dense op on the values.
#include "dense/elementwise.hpp"
#include "dense/record.hpp"
#include "dense/views.hpp"
#include "sparse/access.hpp"
#include "sparse/align.hpp"
#include "sparse/pattern/match.hpp"

namespace sparsor {

using namespace detail;

namespace {

/// Which operands make an op's result zero wherever they store nothing.
std::pair<bool, bool> absorbing_sides(BinaryOp op, const SparseTensor& a, const SparseTensor& b) {
  const bool is_product = op == BinaryOp::mul || op == BinaryOp::logical_and;
  return {(is_product || op == BinaryOp::div) && is_zero(a.fill()),
          is_product && is_zero(b.fill())};
}

/// Real arithmetic rounds alike everywhere.
Device rounding_of(BinaryOp op, const SparseTensor& a, DType b) {
  return op <= BinaryOp::div && !is_complex(promote(a.dtype(), b)) ? Device::cpu : a.device();
}

/// x's element at each entry, with x broadcast to the pattern's shape.
Tensor elements_at(const Tensor& repeating, const Pattern& pattern) {
  if (pattern.count == 0) return allocate("mul", {0}, repeating.dtype(), repeating.device());
  const Tensor x = unrepeated(repeating);
  if (x.size() == 1) return reshaped(x, {});
  // Reading by strides spares a copy of a view, but only a reshape carries a gradient.
  const Tensor source = is_traced(x) ? contiguous(x) : x;
  const Dims strides =
      strides_of(broadcast_view(source, padded_to_rank(x.shape(), pattern.rank())));
  AxisList moving;
  Index lowest = 0;
  Index span = 1;
  for (int axis = pattern.rank() - x.rank(); axis < pattern.rank(); ++axis) {
    const Index reach = (x.shape()[axis - pattern.rank()] - 1) * strides[axis];
    if (reach != 0) moving.push_back(axis);
    lowest += std::min<Index>(reach, 0);
    span += std::abs(reach);
  }
  const auto offset_of = [&](Index entry) {
    Index offset = -lowest;
    for (const int axis : moving) offset += pattern.axes[axis][entry] * strides[axis];
    return offset;
  };
  const IndexArray offsets = moving.size() == 1 && strides[moving[0]] == 1
                                 ? pattern.axes[moving[0]]
                                 : backend::tabulate(pattern.count, span, offset_of);
  return gather(is_traced(x) ? flattened(source) : view(source, {span}, {1}, lowest), offsets,
                Repeats::maybe);
}

bool can_merge_with_op(const SparseTensor& a, const SparseTensor& b) {
  return a.shape() == b.shape() && is_host_constant(a.values()) && is_host_constant(b.values()) &&
         !same_entries(*pattern_of(a), *pattern_of(b));
}

/// Special case: a merge that applies the op on its way is 1.5 times as fast.
std::pair<PatternPtr, Tensor> merged_with_op(BinaryOp op, const SparseTensor& a,
                                             const SparseTensor& b, backend::Keep keep) {
  const Signature& types = signature(op, promote(a.dtype(), b.dtype()));
  const auto read = [&](const Tensor& x) {
    return x.dtype() == types.inputs[0] ? x : converted_copy(name(op), x, types.inputs[0]);
  };
  const std::array parts{read(a.values()), read(b.values()), read(fill_of(a)), read(fill_of(b))};
  const backend::MergedOp merged{
      types, {raw(parts[0]), raw(parts[1])}, {raw(parts[2]), raw(parts[3])}};
  const auto [both, places, output] = backend::merge(*pattern_of(a), *pattern_of(b), keep, &merged);
  return {both.count == a.nnz() ? pattern_of(a) : make_pattern(both),
          astype(as_tensor(output, types.output, both.count), types.result)};
}

/// The op on the elements that either stores.
std::pair<PatternPtr, Tensor> on_union(BinaryOp op, const SparseTensor& a, const SparseTensor& b) {
  if (can_merge_with_op(a, b)) return merged_with_op(op, a, b, backend::Keep::all);
  Union both = unite(name(op), a, b);
  return {both.pattern, combine(op, std::move(both.left), std::move(both.right))};
}

SparseTensor on_plan(BinaryOp op, const SparseTensor& a, const SparseTensor& b,
                     const Alignment& plan) {
  return make_sparse(plan.pattern, combine(op, values_at(a, plan.left), values_at(b, plan.right)));
}

SparseTensor on_intersection(BinaryOp op, const SparseTensor& a, const SparseTensor& b) {
  if (are_rare(a.nnz(), b.nnz()) || are_rare(b.nnz(), a.nnz()) || !can_merge_with_op(a, b))
    return on_plan(op, a, b, align_intersection(name(op), pattern_of(a), pattern_of(b)));
  const auto [pattern, values] = merged_with_op(op, a, b, backend::Keep::common);
  return make_sparse(pattern, values);
}

/// `a = f(a, b)` as the compound operators mean it.
template <class B>
SparseTensor& assign(BinaryOp op, SparseTensor& a, const B& b, FunctionRef<SparseTensor()> f) {
  require_updatable(op, a.shape(), a.dtype(), b.shape(), b.dtype());
  return a = astype(f(), a.dtype());
}

template <AnyTensor A, AnyTensor B>
void require_dense_result(BinaryOp op, const A& a, const B& b) {
  const Shape shape = broadcast_shapes(name(op), a.shape(), b.shape());
  common_device(name(op), a, b);
  const DType dtype = signature(op, promote(a.dtype(), b.dtype())).result;
  require_room(name(op), shape, element_count(name(op), shape), dtype);
}

}  // namespace

Tensor detail::combine_densely(BinaryOp op, const SparseTensor& a, Argument b) {
  require_dense_result(op, a, b.tensor);
  return combine(op, to_dense(a), b);
}

Tensor detail::combine_densely(BinaryOp op, Argument a, const SparseTensor& b) {
  require_dense_result(op, a.tensor, b);
  return combine(op, a, to_dense(b));
}

SparseTensor detail::combine(BinaryOp op, const SparseTensor& a, const SparseTensor& b) {
  signature(op, promote(a.dtype(), b.dtype()));  // refuses a dtype before any plan is made
  if (a.device() != b.device()) return combine(op, beside(name(op), a, b), beside(name(op), b, a));
  const auto [left, right] = absorbing_sides(op, a, b);
  if (left && right) return on_intersection(op, a, b);
  if (left) return on_plan(op, a, b, align_left(name(op), pattern_of(a), pattern_of(b)));
  if (right) return on_plan(op, a, b, swapped(align_left(name(op), pattern_of(b), pattern_of(a))));
  const auto [pattern, values] = on_union(op, a, b);
  const Scalar fill = result_fill(*pattern, rounding_of(op, a, b.dtype()), [&](Device device) {
    return combine(op, to_device(fill_of(a), device), fill_of(b));
  });
  return make_sparse(pattern, values, fill);
}

SparseTensor detail::combine(BinaryOp op, SparseTensor a, const Scalar& b) {
  const Device rounding = rounding_of(op, a, b.dtype());
  return map_values(std::move(a), [&](Tensor x) { return combine(op, std::move(x), b); }, rounding);
}

SparseTensor detail::combine(BinaryOp op, const Scalar& a, SparseTensor b) {
  const Device rounding = rounding_of(op, b, a.dtype());
  return map_values(std::move(b), [&](Tensor x) { return combine(op, a, std::move(x)); }, rounding);
}

SparseTensor detail::scale_entries(BinaryOp op, const SparseTensor& a, const Tensor& b) {
  require_zero_fill(name(op), a);
  if (a.device() != b.device() && common_device(name(op), a, b) != a.device())
    return scale_entries(op, to_device(a, b.device()), b);
  const SparseTensor x = expanded(name(op), a, broadcast_shapes(name(op), a.shape(), b.shape()));
  const PatternPtr& pattern = pattern_of(x);
  return make_sparse(pattern, combine(op, x.values(), elements_at(b, *pattern)));
}

Tensor& detail::update(BinaryOp op, Tensor& a, const SparseTensor& b) {
  const bool changes_entries_alone = (op == BinaryOp::add || op == BinaryOp::sub) &&
                                     has_zero_fill(b) && a.shape() == b.shape() &&
                                     a.device() == b.device();
  require_updatable(op, a.shape(), a.dtype(), b.shape(), b.dtype());
  if (changes_entries_alone && is_writable(a) && !is_traced(a) && !is_traced(b.values())) {
    const IndexArray positions = flat_positions(name(op), *pattern_of(b));
    Tensor changed = gather(flattened(a), positions, Repeats::no);
    on(a.device()).scatter(placed(update(op, changed, b.values())), positions, placed(a));
    return a;
  }
  if (op != BinaryOp::mul) return update(op, a, to_dense(b));
  return a = to_dense(astype(scale_entries(op, b, a), a.dtype()));
}

SparseTensor& detail::update(BinaryOp op, SparseTensor& a, const Tensor& b) {
  return assign(op, a, b, [&] { return scale_entries(op, a, b); });
}

SparseTensor& detail::update(BinaryOp op, SparseTensor& a, const SparseTensor& b) {
  return assign(op, a, b, [&] { return combine(op, a, b); });
}

SparseTensor& detail::update(BinaryOp op, SparseTensor& a, const Scalar& b) {
  const Tensor number = number_operand(op, b, a.dtype());
  Tensor fill =
      to_device(fill_of(a), is_zero(a.fill()) ? Device::cpu : rounding_of(op, a, b.dtype()));
  update(op, fill, number);
  update(op, SparseAccess::values(a), number);
  return a = make_sparse(pattern_of(a), a.values(), first_element(fill));
}

SparseTensor make_complex(const SparseTensor& real, const SparseTensor& imag) {
  const Union both = unite("make_complex", real, imag);
  const Scalar fill = first_element(make_complex(fill_of(real), fill_of(imag)));
  return make_sparse(both.pattern, make_complex(both.left, both.right), fill);
}

SparseTensor clip(const SparseTensor& x, Scalar low, Scalar high) {
  return map_values(x, [&](const Tensor& values) { return clip(values, low, high); });
}

}  // namespace sparsor
