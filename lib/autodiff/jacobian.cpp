// Whole Jacobians, from their products with vectors: by rows or by columns, whichever are fewer.
#include <sparsor/edit.hpp>
#include <sparsor/factories.hpp>
#include <sparsor/jacobian.hpp>
#include <sparsor/order.hpp>
#include <sparsor/reductions.hpp>
#include <sparsor/structure.hpp>

#include "autodiff/batched.hpp"
#include "autodiff/forward.hpp"
#include "core/fail.hpp"
#include "dense/indexing.hpp"
#include "dense/record.hpp"
#include "dense/subview.hpp"
#include "dense/views.hpp"
#include "sparse/access.hpp"
#include "sparse/pattern/grouping.hpp"
#include "sparse/ranges.hpp"

namespace sparsor::detail {
namespace {

/// A function's Jacobian at a point, as an operator.
class Linearised {
 public:
  Linearised(std::string_view call, const DenseFunction& f, const Tensor& x)
      : x_(x),
        tape_(call, [&](const Leaves& at) { return Leaves{f(at[0])}; }, {x}),
        forward_(call, tape_) {
    for (const DType dtype : {x.dtype(), y().dtype()}) {
      if (kind(dtype) != Kind::real)
        fail<DTypeError>(call, "needs a function from real floats to real floats, not ", dtype,
                         kind(dtype) == Kind::complex
                             ? "; stack its real and imaginary parts, or use vjp or jvp"
                             : "; use vjp or jvp");
    }
  }

  const Tensor& y() const { return tape_.outputs()[0]; }

  /// The sum of the rows (axis 0) or columns (axis 1) of the matrix, with these weights.
  Tensor combined(int axis, const Tensor& weights) {
    return each_combined(axis, expand_dims(weights, 0))[0];
  }

  /// All the rows or all the columns, stacked along that axis.
  Tensor lines(int axis) {
    const Index count = axis == 0 ? y().size() : x_.size();
    const Tensor& side = axis == 0 ? y() : x_;
    const Tensor single = to_device(equal(arange(2 * count), count), side.device());
    const Tensor unit = view(astype(single, side.dtype()), {count, count}, {-1, 1}, count);
    std::vector<Tensor> parts;
    if (count > 2 && !tape_.has_own_rules() && !forward_.has_stages()) {
      const BatchedMap all([&](const Tensor& weights) { return combined(axis, weights); },
                           select(unit, 0, 0));
      for (Index first = 0, some = all.best_count(); some > 0 && first < count; first += some) {
        const Tensor weights = sliced(unit, 1, {first, std::min(some, count - first), 1});
        const Tensor part = fusing([&] { return all(weights); });
        parts.push_back(axis == 0 ? transpose(part) : part);
      }
      if (!parts.empty()) return concatenate(parts, axis);
    }
    constexpr Index kAtOnce = 16;
    for (Index first = 0; first < count; first += kAtOnce) {
      const Tensor weights = sliced(unit, 0, {first, std::min(kAtOnce, count - first), 1});
      std::ranges::move(each_combined(axis, weights), std::back_inserter(parts));
    }
    return stack(parts, axis);
  }

 private:
  /// `combined`, for each row of the weights.
  Leaves each_combined(int axis, const Tensor& weights) {
    std::vector<Leaves> lines;
    lines.reserve(weights.shape()[0]);
    for (Index k = 0; k < weights.shape()[0]; ++k)
      lines.push_back({reshaped(select(weights, 0, k), (axis == 0 ? y() : x_).shape())});
    if (axis == 1) lines = forward_.push(lines);
    Leaves flat;
    flat.reserve(lines.size());
    for (const Leaves& line : lines)
      flat.push_back(flattened((axis == 0 ? tape_.pull(line) : line)[0]));
    return flat;
  }

  const Tensor& x_;
  Tape tape_;
  Forward forward_;
};

/// Colours for the rows or the columns of a pattern, such that those of one colour never overlap.
struct Colouring {
  std::vector<IndexArray> arrays() const { return {colours, starts, entries, across}; }

  int axis;
  IndexArray colours;
  /// The entries of each colour, and their coordinates on the other axis.
  IndexArray starts, entries, across;
};

Index longest_run(const IndexArray& starts) {
  const Index runs = run_count(starts);
  return max(as_tensor(starts.part(1, runs)) - as_tensor(starts.first(runs))).item<Index>();
}

Colouring colouring_of(const PatternPtr& pattern) {
  const std::array sides{pattern, transposition(pattern, {1, 0}).pattern};
  const std::array starts{sides[0]->row_starts(), sides[1]->row_starts()};
  // The longest column needs as many colours for its rows, and likewise the longest row.
  const int axis = longest_run(starts[1]) <= longest_run(starts[0]) ? 0 : 1;
  const IndexArray colours = backend::colour_runs(starts[axis], sides[axis]->axes[1],
                                                  starts[1 - axis], sides[1 - axis]->axes[1]);
  const Index lines = colours.size();
  const Grouping sorted =
      group({{lines}, pattern->count, {pick(colours, pattern->axes[axis], lines)}});
  const IndexArray entries = sorted.order ? *sorted.order : counting(pattern->count);
  return {axis, colours, group_starts(sorted), entries,
          pick(pattern->axes[1 - axis], entries, pattern->shape[1 - axis])};
}

Tensor values_by_colour(Linearised& map, const PatternPtr& pattern) {
  const auto plan = pattern->cached<Colouring>({}, [&] { return colouring_of(pattern); });
  std::vector<Tensor> parts;
  for (Index colour = 0; colour < run_count(plan.starts); ++colour) {
    const Index first = plan.starts[colour];
    parts.push_back(gather(map.combined(plan.axis, equal(as_tensor(plan.colours), colour)),
                           plan.across.part(first, plan.starts[colour + 1] - first), Repeats::no));
  }
  return scatter(joined(parts, 0, {pattern->count}), plan.entries, pattern->count);
}

/// An entry outside the pattern is lost or lands on another, and either changes a random product.
/// So does rounding, where terms cancel inside the function. The worst columns are therefore tried
/// again without the rows that the pattern gives them, which leaves nothing to cancel.
void require_complete(Linearised& map, const SparseTensor& found) {
  constexpr Index kMostRetries = 8;
  const Tensor weights = 1 + random_uniform({found.shape()[0]}, 0, map.y().dtype());
  const Tensor want = untraced(map.combined(0, weights));
  const bool is_double = std::min(want.dtype(), weights.dtype()) == DType::float64;
  const Tensor allowed = (is_double ? 1e-8 : 1e-3) * matmul(weights, abs(found));
  const Tensor gap = abs(want - matmul(weights, found));
  const Tensor suspects = nonzero(gap > allowed);
  const Tensor worst =
      top_k(take(gap, suspects, 0), std::min(kMostRetries, suspects.size())).positions;
  for (const Index column : take(suspects, worst, 0).to_vector<Index>()) {
    const Tensor others = put(weights, select(found, 1, column).indices(), 0, 0);
    if (abs(select(untraced(map.combined(0, others)), 0, column)) > select(allowed, 0, column)) {
      fail<ValueError>("sparse_jacobian",
                       "the Jacobian has an entry outside the pattern, in column ", column,
                       "; add the missing entries to the pattern");
    }
  }
}

}  // namespace

Tensor jacobian_of(const DenseFunction& f, const Tensor& x) {
  Linearised map("jacobian", f, x);
  const Shape shape = spliced(x.shape(), 0, 0, map.y().shape());
  const DType dtype = promote(x.dtype(), map.y().dtype());
  const Index size = element_count("jacobian", shape);
  if (size == 0) return filled("jacobian", shape, 0, dtype, x.device());
  require_memory("jacobian", static_cast<double>(size) * static_cast<double>(item_bytes(dtype)));
  return to_device(reshaped(astype(map.lines(map.y().size() <= x.size() ? 0 : 1), dtype), shape),
                   x.device());
}

SparseTensor jacobian_of(const DenseFunction& f, const Tensor& x, const SparseTensor& pattern) {
  require_host("sparse_jacobian", x.device());
  Linearised map("sparse_jacobian", f, x);
  require_host("sparse_jacobian", map.y().device());
  if (pattern.shape() != Shape{map.y().size(), x.size()}) {
    fail<ShapeError>("sparse_jacobian", "for a result of shape ", map.y().shape(),
                     " and an argument of shape ", x.shape(), " the pattern needs shape ",
                     Shape{map.y().size(), x.size()}, ", not ", pattern.shape());
  }
  const Tensor values = pattern.nnz() > 0 ? values_by_colour(map, pattern_of(pattern)) : zeros({0});
  SparseTensor found =
      make_sparse(pattern_of(pattern), astype(values, promote(x.dtype(), map.y().dtype())));
  if (x.size() > 0) require_complete(map, stop_gradient(found));
  return found;
}

}  // namespace sparsor::detail
