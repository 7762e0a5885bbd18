// A contraction is split along one label: that of its leading operand's split axis. Each rank
// gets what its range needs of the other operands, and runs the ordinary op. If the label is summed
// over, the ranks' results are then added.
#include "einsum/subscripts.hpp"
#include "mpi/halo_product.hpp"
#include "mpi/local_ops.hpp"

namespace sparsor::detail {
namespace {

class Contraction {
 public:
  Contraction(std::string_view call, const Subscripts& subscripts, std::span<const Spread> operands)
      : call_(call),
        subscripts_(subscripts),
        operands_(operands),
        result_{{}, {}, group_of(call, operands_)} {
    Dims extents;
    for (const int label : subscripts.output) extents.push_back(subscripts.extents[label]);
    result_.shape = extents;
    for (std::size_t k = 0; k < operands_.size(); ++k) {
      if (claim(k) > claim(leader_)) leader_ = k;
    }
  }

  Spread run(const LocalOp& op) && {
    can_lead(leader_) ? run_split(op) : run_whole(op);
    return std::move(result_);
  }

 private:
  int split_label(std::size_t k) const { return subscripts_.inputs[k][operands_[k].axis]; }
  bool is_kept(int label) const { return std::ranges::count(subscripts_.output, label) > 0; }
  bool spans(std::size_t k, int axis) const {
    return operands_[k].shape[axis] == subscripts_.extents[subscripts_.inputs[k][axis]];
  }
  /// The axes of an operand that have this label, and are not broadcast.
  AxisList axes_with(std::size_t k, int label) const {
    return axes_where(axis_range(0, rank_of(operands_[k].shape)), [&](int axis) {
      return subscripts_.inputs[k][axis] == label && spans(k, axis);
    });
  }
  Index uses(int label) const {
    Index count = 0;
    for (std::size_t k = 0; k < operands_.size(); ++k) count += std::ssize(axes_with(k, label));
    return count;
  }

  bool can_lead(std::size_t k) const {
    return is_split(operands_[k]) && spans(k, operands_[k].axis);
  }
  /// A sparse operand stays where it is. Otherwise the longest range is shared out.
  std::tuple<bool, bool, Index, bool> claim(std::size_t k) const {
    if (!can_lead(k)) return {};
    return {true, is_sparse(operands_[k]), subscripts_.extents[split_label(k)],
            is_kept(split_label(k))};
  }

  void run_whole(const LocalOp& op) {
    std::vector<AnyOperand> parts;
    parts.reserve(operands_.size());
    for (const Spread& x : operands_) parts.push_back(whole(call_, x));
    result_.part = op(parts);
  }

  void run_split(const LocalOp& op) {
    const Spread& leader = operands_[leader_];
    const int label = split_label(leader_);
    std::vector<AnyOperand> parts(operands_.size());
    parts[leader_] = in_own_range(leader_);
    for (std::size_t k = 0; k < operands_.size(); ++k) {
      if (k != leader_) parts[k] = part_of(k, parts[leader_]);
    }
    if (is_kept(label)) {
      result_.part = op(parts);
      result_.partition = leader.partition;
      result_.axis = static_cast<int>(std::ranges::find(subscripts_.output, label) -
                                      subscripts_.output.begin());
    } else if (keeps_transposed_rows()) {
      result_.partition = partition_for(leader, 0);
      const Halo halo(call_, result_.group, std::get<SparseTensor>(parts[leader_]), 0,
                      result_.partition);
      parts[leader_] = halo.narrowed();
      result_.part = halo.returned(std::get<Tensor>(op(parts)));
    } else {
      result_.part = all_reduce(call_, result_.group, std::get<Tensor>(op(parts)));
    }
  }

  /// True if the result's rows are those of a transposed sparse tensor, and so go to their owners.
  bool keeps_transposed_rows() const {
    const int first = subscripts_.inputs[leader_][0];
    return is_sparse(operands_[leader_]) && !subscripts_.output.empty() &&
           subscripts_.output[0] == first && spans(leader_, 0) && uses(first) == 1;
  }

  /// An operand that has the split label, in this rank's range of it.
  AnyOperand in_own_range(std::size_t k) const {
    const Spread& x = operands_[k];
    const Partition& partition = operands_[leader_].partition;
    const AxisList axes = axes_with(k, split_label(leader_));
    const int moved = is_split(x) && std::ranges::count(axes, x.axis) > 0 ? x.axis : axes[0];
    AnyOperand part = split_as(call_, result_.group, x, moved, partition).own();
    const Interval own = range_of(partition, result_.group->rank());
    for (const int axis : axes) {
      if (axis != moved)
        part = of_either(part, [&](const auto& y) { return in_range(y, axis, own); });
    }
    return part;
  }

  /// What this rank needs of another operand. That may narrow the leader's part.
  AnyOperand part_of(std::size_t k, AnyOperand& leading) const {
    const Spread& x = operands_[k];
    if (!axes_with(k, split_label(leader_)).empty()) return in_own_range(k);
    if (can_lead(k) && is_sparse(operands_[leader_])) {
      const int label = split_label(k);
      const AxisList axes = axes_with(leader_, label);
      if (axes.size() == 1 && uses(label) == 2 && !is_kept(label)) {
        const Halo halo(call_, result_.group, std::get<SparseTensor>(leading), axes[0],
                        x.partition);
        leading = halo.narrowed();
        return halo.fetched(std::get<Tensor>(x.own()), x.axis);
      }
    }
    return for_own_use(result_.group, whole(call_, x));
  }

  std::string_view call_;
  const Subscripts& subscripts_;
  std::span<const Spread> operands_;
  Spread result_;
  std::size_t leader_ = 0;
};

bool is_split_by_rows(const Spread& x) { return is_split(x) && x.axis == 0; }

/// A sparse matrix times a vector or a matrix, both split by rows.
Spread product_by_rows(const Spread& a, const Spread& b) {
  const Halo halo("matmul", a.group, std::get<SparseTensor>(a.own()), 1, b.partition);
  return {halo_product(halo, halo.narrowed(), std::get<Tensor>(b.own())),
          with_extent(b.shape, 0, a.shape[0]), a.group, a.partition};
}

}  // namespace

Spread matmul_spread(Spread a, Spread b) {
  const std::array operands{std::move(a), std::move(b)};
  return together("matmul", operands, [&] {
    const auto& [left, right] = operands;
    const Subscripts subscripts = matmul_subscripts(left.shape, right.shape);
    for (const Spread& x : operands) require_zero_fill("matmul", x);
    if (is_sparse(left) && !is_sparse(right) && left.shape.size() == 2 && right.shape.size() <= 2 &&
        is_split_by_rows(left) && is_split_by_rows(right))
      return product_by_rows(left, right);
    const auto multiply = [](std::span<AnyOperand> parts) {
      return std::visit([](const auto& x, const auto& y) -> AnyOperand { return matmul(x, y); },
                        parts[0], parts[1]);
    };
    return Contraction("matmul", subscripts, operands).run(multiply);
  });
}

Spread einsum_spread(std::string_view subscripts, std::vector<Spread> operands) {
  const Call call = call_on("einsum", operands, text("has subscripts ", subscripts));
  return together(*group_of(call.name, operands), call, [&] {
    const Subscripts parsed = parse_subscripts(subscripts, call.shapes);
    for (const Spread& x : operands) require_zero_fill(call.name, x);
    return Contraction(call.name, parsed, operands).run([&](std::span<AnyOperand> parts) {
      return dense_einsum(subscripts, {parts.begin(), parts.end()});
    });
  });
}

Tensor dot_spread(std::string_view call, std::vector<Spread> operands, const LocalOp& op) {
  return together(call, operands, [&] {
    const Shape& shape = operands[0].shape;
    if (shape != operands[1].shape) {
      fail<ShapeError>(call, "shapes ", shape, " and ", operands[1].shape,
                       " differ; for a matrix product, use matmul");
    }
    Subscripts subscripts{std::vector<Labels>(2, axis_range(0, rank_of(shape))), {}};
    std::ranges::copy(shape, subscripts.extents.begin());
    return std::get<Tensor>(Contraction(call, subscripts, operands).run(op).part);
  });
}

}  // namespace sparsor::detail
