// A reduction over the split axis reduces each rank's part, and then those partial results.
#include <sparsor/binary.hpp>
#include <sparsor/choose.hpp>
#include <sparsor/factories.hpp>
#include <sparsor/unary.hpp>

#include "autodiff/rules/rules.hpp"
#include "dense/reduce/folds.hpp"
#include "dense/reduce/statistics.hpp"
#include "mpi/entries.hpp"
#include "mpi/local_ops.hpp"

namespace sparsor::detail {
namespace {

Shape reduced_shape(const Shape& shape, const AxisList& axes, KeepDims keep) {
  return keep == KeepDims::yes ? collapsed(shape, axes)
                               : extents_of(shape, other_axes(axes, rank_of(shape)));
}

Tensor as_dense(Tensor x) { return x; }
Tensor as_dense(const SparseTensor& x) { return to_dense(x); }

template <AnyTensor T>
T searched(Reduction op, const T& x, int axis) {
  return op == Reduction::min ? argmin(x, axis) : argmax(x, axis);
}

/// A reduction whose axes include the split one, with a dense result that keeps them.
template <AnyTensor T>
class Across {
 public:
  Across(std::string_view call, const Spread& x, AxisList axes)
      : call_(call), x_(x), axes_(std::move(axes)), part_(std::get<T>(x.own())) {
    for (int r = 0; r < x.group->size(); ++r) {
      const auto [begin, end] = range_of(x.partition, r);
      holds_rows_.push_back(end > begin ? 1 : 0);
      if (end > begin)
        shares_.push_back(static_cast<double>(end - begin) / static_cast<double>(x.shape[x.axis]));
    }
  }

  Tensor reduced(Reduction op) const {
    // Partial results are not rounded to float16.
    const T wide = astype(part_, compute_dtype(part_.dtype()));
    const Tensor result = combined(op, wide);
    const bool was_widened = wide.dtype() != part_.dtype() && result.dtype() == wide.dtype();
    return was_widened ? astype(result, part_.dtype()) : result;
  }

  /// The first position of the extreme, for one axis.
  Tensor position(Reduction op) const {
    const T part = stop_gradient(part_);
    const Tensor extremes = each(op, part);
    const Shape own_shape = with_extent(extremes.shape(), x_.axis, holds_rows_[x_.group->rank()]);
    const Tensor here = own_shape[x_.axis] == 0
                            ? zeros(own_shape, DType::int64)
                            : reshape(as_dense(searched(op, part, x_.axis)), own_shape);
    const Tensor winners = expand_dims(searched(op, extremes, x_.axis), x_.axis);
    return take_along_axis(of_all(here + x_.first()), winners, x_.axis);
  }

 private:
  Tensor combined(Reduction op, const T& part) const {
    using enum Reduction;
    switch (op) {
      case sum:
      case count_nonzero: return all_reduce(call_, x_.group, own(op, part, axes_));
      case mean: return weighted(each(mean, part));
      case min:
      case max: return extreme(op, part);
      case variance: return weighted(each(variance, part) + square(abs(offsets(part))));
      case stddev: {
        const Tensor spreads = concatenate({each(stddev, part), abs(offsets(part))}, x_.axis);
        const Tensor roots = sqrt(shares_like(spreads));
        return over_ranks(norm, spreads * concatenate({roots, roots}, x_.axis));
      }
      default: return over_ranks(op, each(op, part));
    }
  }

  template <AnyTensor U>
  static Tensor own(Reduction op, const U& part, const AxisList& axes) {
    if (std::ssize(axes) < part.rank()) return as_dense(reduce(op, part, axes, KeepDims::yes));
    return reshape(reduce(op, part), Dims(part.rank(), 1));
  }

  /// The partial results of the ranks that have rows, along the split axis.
  template <AnyTensor U>
  Tensor each(Reduction op, const U& part) const {
    const bool has_rows = holds_rows_[x_.group->rank()] == 1;
    const AxisList axes = axes_where(axes_, [&](int axis) { return has_rows || axis != x_.axis; });
    return of_all(own(op, part, axes));
  }
  Tensor of_all(const Tensor& partial) const {
    const Spread all{partial, with_extent(partial.shape(), x_.axis, std::ssize(shares_)), x_.group,
                     partition_of(holds_rows_), x_.axis};
    return std::get<Tensor>(whole(call_, all));
  }

  Tensor over_ranks(Reduction op, const Tensor& partials) const {
    return reduce(op, partials, x_.axis, KeepDims::yes);
  }

  Tensor shares_like(const Tensor& partials) const {
    const Shape along = with_extent(Dims(partials.rank(), 1), x_.axis, std::ssize(shares_));
    return astype(Tensor(shares_, along), real_dtype(partials.dtype()));
  }

  Tensor weighted(const Tensor& partials) const {
    if (!is_complex(partials.dtype()))
      return over_ranks(Reduction::sum, partials * shares_like(partials));
    return make_complex(weighted(real(partials)), weighted(imag(partials)));
  }

  /// Each rank's mean less the whole's. Taking one from all first keeps equal means exactly equal.
  Tensor offsets(const T& part) const {
    const Tensor means = each(Reduction::mean, part);
    const Tensor from_first = means - slice(means, x_.axis, {0, 1});
    return from_first - weighted(from_first);
  }

  /// Ties share the gradient equally, so a rank's share follows how many of them it has.
  Tensor extreme(Reduction op, const T& part) const {
    const Tensor partials = each(op, part);
    Tensor best = over_ranks(op, untraced(partials));
    if (!is_traced(partials)) return best;
    const T constant = stop_gradient(part);
    const T winners = logical_or(equal_to(constant, best), isnan(constant));
    const Tensor ties = astype(each(Reduction::count_nonzero, winners), best.dtype());
    const Tensor shares = ties / over_ranks(Reduction::sum, ties);
    return with_own_rule(best, {partials}, [shares](const Tensor& g, const Tensor&, const Leaves&) {
      return Leaves{where(shares, g * shares, 0)};
    });
  }

  static Tensor equal_to(const Tensor& part, const Tensor& best) { return equal(part, best); }
  static SparseTensor equal_to(const SparseTensor& part, const Tensor& best) {
    return equal(part, best.item<double>());
  }

  std::string_view call_;
  const Spread& x_;
  AxisList axes_;
  T part_;
  std::vector<Index> holds_rows_;
  std::vector<double> shares_;
};

Tensor reduced_across(Reduction op, const Spread& x, const AxisList& axes) {
  return is_sparse(x) ? Across<SparseTensor>(name(op), x, axes).reduced(op)
                      : Across<Tensor>(name(op), x, axes).reduced(op);
}

/// x split along the longest of the other axes, so that each line along these is on one rank.
Spread with_whole_lines(std::string_view call, const Spread& x, const AxisList& axes) {
  const int kept = std::ranges::max(other_axes(axes, rank_of(x.shape)), {},
                                    [&](int axis) { return x.shape[axis]; });
  return split_as(call, x.group, x, kept, partition_for(x, kept));
}

/// A sparse result over the split axis, with some axis left.
SparseTensor sparse_across(Reduction op, const Spread& x, const AxisList& axes, KeepDims keep) {
  const auto& part = std::get<SparseTensor>(x.own());
  if (op == Reduction::sum && part.fill().as<std::complex<double>>() == 0.0) {
    const SparseTensor partial =
        reduce(op, astype(part, compute_dtype(part.dtype())), axes, KeepDims::yes);
    const Partition one_each = even_partition(x.group->size(), x.group->size());
    const Spread all{partial, with_extent(partial.shape(), x.axis, x.group->size()), x.group,
                     one_each, x.axis};
    return astype(reduce(op, std::get<SparseTensor>(whole(name(op), all)), axes, keep),
                  total_dtype(part.dtype()));
  }
  // Partial results would have unequal fills.
  return std::get<SparseTensor>(
      whole(name(op), reduce_spread(op, with_whole_lines(name(op), x, axes), axes, keep)));
}

SparseTensor with_one_entry(const Tensor& number, const Shape& shape) {
  return {zeros({1, shape.size()}, DType::int64), reshape(number, {1}), shape};
}

/// `locally` of x, if its axes leave the split one alone, and otherwise what `across` gives.
template <class Locally, class Otherwise>
Spread along_axes(std::string_view call, const Spread& x, const AxisList& axes, KeepDims keep,
                  const Locally& locally, const Otherwise& across) {
  const Shape shape = reduced_shape(x.shape, axes, keep);
  if (!is_split(x) || std::ranges::count(axes, x.axis) == 0) {
    const auto dropped = std::ranges::count_if(
        axes, [&](int axis) { return keep == KeepDims::no && axis < x.axis; });
    return noting_failure(*x.group, [&] {
      return computed_locally(call, x, shape, x.axis - static_cast<int>(dropped), locally);
    });
  }
  const auto reduced = [&] {
    return x.shape[x.axis] == 0 ? of_either(whole(call, x), locally) : across(shape);
  };
  const std::string settings =
      text("reduces it along ", Shape(Dims(axes.begin(), axes.end())), " to ", shape);
  return {together(*x.group, call_on(call, {&x, 1}, settings), reduced), shape, x.group};
}

AxisList axes_in(std::string_view call, const Spread& x, const Axes& axes) {
  return noting_failure(*group_of(call, {&x, 1}),
                        [&] { return resolve_axes(call, axes, x.shape); });
}

}  // namespace

Tensor reduce_spread(Reduction op, const Spread& x) {
  const Call call = call_on(name(op), {&x, 1}, "reduces all of it");
  return together(*group_of(name(op), {&x, 1}), call, [&] {
    if (is_split(x) && x.shape[x.axis] > 0)
      return reshape(reduced_across(op, x, axis_range(0, rank_of(x.shape))), {});
    return std::visit([&](const auto& all) { return reduce(op, all); }, whole(name(op), x));
  });
}

Spread reduce_spread(Reduction op, const Spread& x, const Axes& axes, KeepDims keep) {
  const AxisList listed = axes_in(name(op), x, axes);
  const auto locally = [&](const auto& part) { return reduce(op, part, listed, keep); };
  return along_axes(name(op), x, listed, keep, locally, [&](const Shape& shape) -> AnyOperand {
    if (!is_sparse(x)) return reshape(reduced_across(op, x, listed), shape);
    if (listed.size() < x.shape.size()) return sparse_across(op, x, listed, keep);
    return with_one_entry(reduced_across(op, x, listed), shape);
  });
}

Spread search_spread(Reduction op, const Spread& x, int axis) {
  const std::string_view call = op == Reduction::min ? "argmin" : "argmax";
  const AxisList listed = axes_in(call, x, axis);
  const auto locally = [&](const auto& part) { return searched(op, part, axis); };
  return along_axes(call, x, listed, KeepDims::no, locally, [&](const Shape& shape) -> AnyOperand {
    if (!is_sparse(x)) return reshape(Across<Tensor>(call, x, listed).position(op), shape);
    if (shape.size() > 0)
      return whole(call, search_spread(op, with_whole_lines(call, x, listed), axis));
    return with_one_entry(Across<SparseTensor>(call, x, listed).position(op), shape);
  });
}

}  // namespace sparsor::detail
