#include "mpi/local_ops.hpp"

#include <sparsor/factories.hpp>

#include "dense/fusion/window.hpp"
#include "mpi/halo.hpp"

namespace sparsor::detail {
namespace {

/// The axis of x that broadcasting lays along an axis of the shape, unless x is repeated there.
std::optional<int> axis_along(const Spread& x, const Shape& shape, int axis) {
  const int own = axis - rank_of(shape) + rank_of(x.shape);
  return own >= 0 && x.shape[own] == shape[axis] ? std::optional(own) : std::nullopt;
}

int axis_in(const Shape& shape, const Spread& x) {
  return x.axis + rank_of(shape) - rank_of(x.shape);
}

/// The operand whose layout the result takes: a split one that is not repeated along that axis. One
/// of full size goes before a smaller one, and then a sparse one, which costs more to move.
const Spread* leader_of(std::span<const Spread> operands, const Shape& shape) {
  const auto claim = [&](const Spread& x) {
    const bool can_lead = is_split(x) && axis_along(x, shape, axis_in(shape, x));
    return std::tuple(can_lead, x.shape == shape, axis_in(shape, x) == 0, is_sparse(x));
  };
  const Spread& best = *std::ranges::max_element(operands, {}, claim);
  return std::get<0>(claim(best)) ? &best : nullptr;
}

struct PartKind {
  DType dtype;
  std::optional<Scalar> fill;
};

AnyOperand without_elements(const Spread& x, const PartKind& kind, const Spread& result) {
  Dims extents = dims_of(x.shape);
  for (Index& extent : extents) extent = std::min<Index>(extent, 1);
  if (const auto axis = is_split(x) ? x.axis : axis_along(x, result.shape, result.axis))
    extents[*axis] = 0;
  if (kind.fill) return all_fill(extents, *kind.fill, kind.dtype);
  return ones(extents, kind.dtype);
}

/// A sparse tensor's entries times or over a dense tensor that is split along another of its axes.
Spread scaled_entries(std::string_view call, std::vector<Spread>& operands, const LocalOp& op,
                      Spread result) {
  const std::size_t leading = is_sparse(operands[0]) ? 0 : 1;
  const Spread& dense = operands[1 - leading];
  result.part = together(call, operands, [&] {
    const auto& sparse = std::get<SparseTensor>(operands[leading].own());
    const Halo halo(call, result.group, sparse, axis_in(result.shape, dense), dense.partition);
    std::array<AnyOperand, 2> parts;
    parts.at(leading) = halo.narrowed();
    parts.at(1 - leading) = halo.fetched(std::get<Tensor>(dense.own()), dense.axis);
    const auto scaled = std::get<SparseTensor>(op(parts));
    return make_sparse(pattern_of(sparse), scaled.values(), scaled.fill());
  });
  return result;
}

Spread mapped(std::string_view call, std::vector<Spread>& operands, const LocalOp& op,
              Keeps keeps) {
  Spread result{{}, operands[0].shape, group_of(call, operands)};
  for (const Spread& x : operands) result.shape = broadcast_shapes(call, result.shape, x.shape);
  if (keeps == Keeps::first_shape && result.shape != operands[0].shape)
    fail<ShapeError>(call, "shape ", operands[0].shape, " cannot hold a result of shape ",
                     result.shape);
  const Spread* leader = leader_of(operands, result.shape);
  if (leader != nullptr) {
    result.partition = leader->partition;
    result.axis = axis_in(result.shape, *leader);
  }
  for (Spread& x : operands) {
    if (!is_split(x)) continue;
    const auto axis = leader != nullptr ? axis_along(x, result.shape, result.axis) : std::nullopt;
    if (axis && is_split_as(x, *axis, result.partition)) continue;
    if (!axis && keeps == Keeps::sparse_pattern && leader != nullptr && is_sparse(*leader) &&
        leader->shape == result.shape && axis_along(x, result.shape, axis_in(result.shape, x)))
      return scaled_entries(call, operands, op, std::move(result));
    x = together(call, {&x, 1}, [&] {
      return axis ? split_as(call, result.group, x, *axis, result.partition)
                  : Spread{whole(call, x), x.shape};
    });
  }
  return computed_locally(call, operands, op, std::move(result));
}

}  // namespace

Spread computed_locally(std::string_view call, std::span<Spread> operands, const LocalOp& op,
                        Spread result) {
  std::vector<PartKind> kinds;
  std::vector<AnyOperand> parts;
  for (const Spread& x : operands) {
    kinds.push_back({x.dtype(), {}});
    if (is_sparse(x)) kinds.back().fill = std::get<SparseTensor>(x.part).fill();
  }
  try {
    for (Spread& x : operands) {
      x.own();
      if (is_split(x) || !is_split(result)) {
        parts.push_back(std::move(x.part));
      } else if (const auto axis = axis_along(x, result.shape, result.axis)) {
        parts.push_back(split_as(call, result.group, x, *axis, result.partition).part);
      } else {
        parts.push_back(for_own_use(result.group, x.part));
      }
    }
    result.part = op(parts);
  } catch (...) {
    if (!is_split(result)) throw;
    result.failure = std::current_exception();
    parts.clear();
    for (std::size_t k = 0; k < operands.size(); ++k)
      parts.push_back(without_elements(operands[k], kinds[k], result));
    result.part = op(parts);
  }
  leave_failures_in_results();
  return result;
}

Spread map_spread(std::string_view call, std::vector<Spread> operands, const LocalOp& op,
                  Keeps keeps) {
  return noting_failure(*group_of(call, operands),
                        [&] { return mapped(call, operands, op, keeps); });
}

Spread transpose_spread(const Spread& x, const std::optional<Axes>& axes) {
  constexpr std::string_view kCall = "transpose";
  return noting_failure(*group_of(kCall, {&x, 1}), [&] {
    const AxisList order =
        axes ? resolve_axes(kCall, *axes, x.shape) : reversed_axes(rank_of(x.shape));
    if (order.size() != x.shape.size())
      fail<ShapeError>(kCall, "shape ", x.shape, " needs ", x.shape.size(), " axes, not ",
                       order.size());
    const auto axis = static_cast<int>(std::ranges::find(order, x.axis) - order.begin());
    return computed_locally(kCall, x, extents_of(x.shape, order), axis,
                            [&](const auto& part) { return transpose(part, order); });
  });
}

Spread expand_spread(const Spread& x, int axis) {
  constexpr std::string_view kCall = "expand_dims";
  return noting_failure(*group_of(kCall, {&x, 1}), [&] {
    const auto expand = [axis](const auto& part) { return expand_dims(part, axis); };
    const Shape shape = expand(sparse_zeros(x.shape)).shape();
    const bool is_before = (axis < 0 ? axis + rank_of(shape) : axis) <= x.axis;
    return computed_locally(kCall, x, shape, x.axis + (is_before ? 1 : 0), expand);
  });
}

}  // namespace sparsor::detail
