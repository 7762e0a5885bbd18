// Reductions, softmax, scans and segment reductions of dense tensors.
#include <algorithm>

#include <sparsor/binary.hpp>
#include <sparsor/unary.hpp>

#include "backend/elementwise.hpp"
#include "core/fail.hpp"
#include "dense/blocks.hpp"
#include "dense/indexing.hpp"
#include "dense/record.hpp"
#include "dense/reduce/folds.hpp"
#include "dense/reduce/statistics.hpp"
#include "dense/steps.hpp"
#include "dense/views.hpp"

namespace sparsor {

using namespace detail;

namespace {

bool has_first(const AxisList& axes) { return std::ranges::count(axes, 0) > 0; }

/// Each group is what the reduced axes span. Results keep those axes, so they broadcast back.
class DenseGroups final : public Groups {
 public:
  DenseGroups(Reduction op, const Tensor& x, const AxisList& axes)
      : Groups(x.dtype(), check_reduction(op, x.shape(), x.dtype(), axes)), x_(x), axes_(axes) {}

  Tensor fold(Fold fold, DType dtype) const override { return fold_axes(fold, x_, axes_, dtype); }

  Tensor fold(Fold fold, DType dtype, ElementMap mapped, const Tensor& centres) const override {
    const auto of_part = [&](const Tensor& part) {
      const Tensor items = mapped(astype(part, dtype), centres);
      return fold_axes(fold, items, axes_, items.dtype());
    };
    const bool splits = !is_traced(x_) && x_.is_contiguous() && has_first(axes_) &&
                        backend::rows_in_block(raw(x_)) > 0;
    if (!splits) return of_part(x_);
    // Each block leaves one row, so it takes enough rows for those to be few.
    const Index rows = std::max<Index>(backend::rows_in_block(raw(x_)), 16);
    const Tensor partials =
        joined_blocks("reduce", ceil_div(x_.shape()[0], rows), 1, [&](Index block, Index) {
          return of_part(rows_of(x_, block * rows, std::min((block + 1) * rows, x_.shape()[0])));
        });
    return fold_axes(fold, partials, {0}, partials.dtype());
  }

  // Special case: squaring within the fold is three times as fast as folding blocks of squares.
  Tensor sum_of_squares(DType dtype) const override {
    if (!is_complex(dtype)) return fold(Fold::squares, dtype);
    if (is_traced(x_) || x_.rank() == kMaxRank) return Groups::sum_of_squares(dtype);
    const Tensor parts = TensorAccess::parts(x_);
    return reshaped(
        fold_axes(Fold::squares, parts, concatenated({axes_, {x_.rank()}}), real_dtype(dtype)),
        collapsed(x_.shape(), axes_));
  }

 private:
  const Tensor& x_;
  const AxisList& axes_;
};

Tensor scan(std::string_view call, Fold fold, const Tensor& x, int axis, ScanOptions options) {
  axis = resolve_axis(call, axis, x.shape());
  const DType dtype = total_dtype(x.dtype());
  const Tensor in = contiguous(astype(x, compute_dtype(dtype)));
  Tensor out = allocate(call, x.shape(), in.dtype());
  const Scan plan{fold, options.exclusive, options.reverse};
  if (x.size() > 0) backend::scan(plan, raw(in), around_axis(x.shape(), axis), raw(out));
  if (is_traced(in)) out = record(step::ScanAxis{plan, axis}, {in}, std::move(out));
  return astype(std::move(out), dtype);
}

Tensor segment(std::string_view call, Fold fold, const Tensor& x, const Tensor& ids,
               Index segments) {
  if (x.rank() == 0 || ids.shape() != Shape{x.shape()[0]}) {
    fail<ShapeError>(call, "needs one id for each row of shape ", x.shape(), ", not shape ",
                     ids.shape());
  }
  require_valid(call, {segments});
  const bool is_total = fold == Fold::sum || fold == Fold::prod;
  if (!is_total) require_ordered(call, x.dtype());
  const IndexArray checked = read_positions(call, "segment id", ids, segments, Negative::refused);
  return fold_by_ids(fold, astype(x, is_total ? total_dtype(x.dtype()) : x.dtype()), checked,
                     segments);
}

}  // namespace

Tensor detail::reduce(Reduction op, const Tensor& x, const Axes& axes, KeepDims keep) {
  const AxisList reduced = resolve_axes(name(op), axes, x.shape());
  const auto of_rows = [&](const Tensor& rows) {
    return evaluate(op, DenseGroups(op, rows, reduced));
  };
  const bool is_chain = op == Reduction::variance || op == Reduction::logsumexp;
  Tensor result = is_chain && !has_first(reduced) ? by_rows(name(op), x, of_rows) : of_rows(x);
  if (keep == KeepDims::yes) return result;
  return reshaped(std::move(result), extents_of(x.shape(), other_axes(reduced, x.rank())));
}

Tensor detail::reduce(Reduction op, const Tensor& x) {
  return reshaped(evaluate(op, DenseGroups(op, x, axis_range(0, x.rank()))), {});
}

Tensor softmax(const Tensor& x, int axis) {
  require_ordered("softmax", x.dtype());
  const AxisList axes{resolve_axis("softmax", axis, x.shape())};
  const DType dtype = inexact_dtype(x.dtype());
  const auto over_lines = [&](Fold fold, const Tensor& values) {
    return fold_axes(fold, values, axes, compute_dtype(dtype));
  };
  const auto of_rows = [&](const Tensor& rows) {
    return astype(softmax_of(rows, over_lines), dtype);
  };
  return has_first(axes) ? of_rows(x) : by_rows("softmax", x, of_rows);
}

Tensor cumsum(const Tensor& x, int axis, ScanOptions options) {
  return scan("cumsum", Fold::sum, x, axis, options);
}

Tensor cumprod(const Tensor& x, int axis, ScanOptions options) {
  return scan("cumprod", Fold::prod, x, axis, options);
}

Tensor segment_sum(const Tensor& x, const Tensor& ids, Index segments) {
  return segment("segment_sum", Fold::sum, x, ids, segments);
}

Tensor segment_prod(const Tensor& x, const Tensor& ids, Index segments) {
  return segment("segment_prod", Fold::prod, x, ids, segments);
}

Tensor segment_min(const Tensor& x, const Tensor& ids, Index segments) {
  return segment("segment_min", Fold::min, x, ids, segments);
}

Tensor segment_max(const Tensor& x, const Tensor& ids, Index segments) {
  return segment("segment_max", Fold::max, x, ids, segments);
}

}  // namespace sparsor
