#include "mpi/layout.hpp"

#include "mpi/entries.hpp"

namespace sparsor::detail {
namespace {

template <AnyTensor T>
T swapped_with_first(const T& x, int axis) {
  return axis == 0 ? x : transpose(x, swapped_axes(x.rank(), 0, axis));
}

SparseTensor in_whole_shape(const Spread& x) {
  return shifted(std::get<SparseTensor>(x.own()), x.axis, x.first(), x.shape[x.axis]);
}

/// Each rank sends each other the block where its old range meets their new one.
Tensor dense_split_as(std::string_view call, const Spread& x, int axis,
                      const Partition& partition) {
  const auto block = [&](int from, int to) {
    const Interval wanted = range_of(partition, to);
    return axis == x.axis ? within(wanted, range_of(x.partition, from)) : wanted;
  };
  const int own = x.group->rank();
  std::vector<Tensor> blocks;
  std::vector<Index> sizes;
  for (int to = 0; to < x.group->size(); ++to) {
    const Tensor sent = in_range(std::get<Tensor>(x.own()), axis, block(own, to));
    blocks.push_back(reshape(sent, {sent.size()}));
    sizes.push_back(sent.size());
  }
  const Routes routes = routes_for(call, *x.group, partition_of(sizes));
  const Tensor taken = exchange(call, x.group, routes, concatenate(blocks, 0));
  for (int from = 0; from < x.group->size(); ++from) {
    const Interval rows = range_of(x.partition, from);
    const Interval part = block(from, own);
    const Shape shape = with_extent(with_extent(x.shape, x.axis, rows.end - rows.begin), axis,
                                    part.end - part.begin);
    blocks[from] = reshape(in_range(taken, 0, range_of(routes.in, from)), shape);
  }
  return concatenate(blocks, x.axis);
}

}  // namespace

GroupPtr group_of(std::string_view call, std::span<const Spread> operands) {
  GroupPtr group;
  for (const Spread& x : operands) {
    if (group && x.group && x.group != group)
      fail<ValueError>(call, "the operands are sharded over different communicators");
    if (x.group) group = x.group;
  }
  if (!group) fail<ValueError>(call, "the sharded tensor was moved from");
  return group;
}

Call call_on(std::string_view name, std::span<const Spread> operands, std::string settings) {
  Call call{name, {}, {}, std::move(settings)};
  for (const Spread& x : operands) {
    call.shapes.push_back(x.shape);
    call.dtypes.push_back(x.dtype());
  }
  return call;
}

void require_zero_fill(std::string_view call, const Spread& x) {
  const auto* part = std::get_if<SparseTensor>(&x.part);
  if (part == nullptr) return;
  try {
    require_zero_fill(call, *part);
  } catch (const ValueError&) {
    require_zero_fill(call, all_fill(x.shape, part->fill(), part->dtype()));
  }
}

void require_rows(std::string_view call, const Shape& shape) {
  if (shape.size() == 0) fail<ShapeError>(call, "a tensor of shape () has no rows to shard");
}

Partition even_partition(Index extent, int ranks) {
  std::vector<Index> lengths(ranks, extent / ranks);
  for (int r = 0; r < extent % ranks; ++r) ++lengths[r];
  return partition_of(lengths);
}

Partition partition_for(const Spread& x, int axis) {
  if (x.shape[axis] == x.shape[x.axis]) return x.partition;
  return even_partition(x.shape[axis], x.group->size());
}

AnyOperand whole(std::string_view call, const Spread& x) {
  if (!is_split(x)) return x.own();
  if (!is_sparse(x)) {
    const Tensor rows = swapped_with_first(std::get<Tensor>(x.own()), x.axis);
    return swapped_with_first(all_gather(call, x.group, x.partition, rows), x.axis);
  }
  const SparseTensor held = in_whole_shape(x);
  const Partition entries = partition_of(x.group->pool({call}, held.nnz()));
  const Tensor indices = all_gather(call, x.group, entries, held.indices());
  return SparseTensor(indices, all_gather(call, x.group, entries, held.values()), x.shape,
                      held.fill());
}

AnyOperand for_own_use(const GroupPtr& group, const AnyOperand& x) {
  if (const auto* dense = std::get_if<Tensor>(&x)) return for_own_use(group, *dense);
  const auto& sparse = std::get<SparseTensor>(x);
  return sparse.with_values(for_own_use(group, sparse.values()));
}

Spread split_as(std::string_view call, const GroupPtr& group, const Spread& x, int axis,
                const Partition& partition) {
  if (is_split_as(x, axis, partition)) return x;
  Spread result{{}, x.shape, group, partition, axis};
  if (!is_split(x)) {
    const Interval own = range_of(partition, group->rank());
    result.part = of_either(for_own_use(group, x.own()),
                            [&](const auto& all) { return in_range(all, axis, own); });
  } else if (is_sparse(x)) {
    const SparseTensor held = swapped_with_first(in_whole_shape(x), axis);
    result.part = swapped_with_first(delivered(call, group, held, partition), axis);
  } else {
    result.part = dense_split_as(call, x, axis, partition);
  }
  return result;
}

}  // namespace sparsor::detail
