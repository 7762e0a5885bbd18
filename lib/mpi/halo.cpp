#include "mpi/halo.hpp"

#include <sparsor/edit.hpp>
#include <sparsor/masks.hpp>

#include "dense/indexing.hpp"
#include "mpi/entries.hpp"

namespace sparsor::detail {

/// What the ranks ask of each other. It depends on the patterns of them all.
struct Halo::Requests {
  /// The group's clock when they were made. If every rank's agree, they were made together.
  Index made_at;
  Partition owners;
  /// Of this rank's own rows, those that each other rank needs.
  IndexArray lent;
  Routes routes;
  Interval own;
  /// False if no rank needs another's rows.
  bool are_any;
};

namespace {

/// What a rank can work out by itself, and so may be dropped from the cache on any rank.
struct Plan {
  std::vector<IndexArray> arrays() const { return {narrowed->axes[axis], halo}; }

  int axis;
  PatternPtr narrowed;
  IndexArray halo;
  std::shared_ptr<std::shared_ptr<const Halo::Requests>> last_requests =
      std::make_shared<std::shared_ptr<const Halo::Requests>>();
};

Plan plan_for(const Pattern& pattern, int axis, Interval own) {
  const Tensor used = as_tensor(pattern.axes[axis]);
  const IndexArray halo =
      distinct_where(used, (used < own.begin) | (used >= own.end), pattern.shape[axis]);
  const Index before = count_below(halo, own.begin);
  const Index length = own.end - own.begin;
  const auto place = [&](Index row) {
    if (row >= own.begin && row < own.end) return before + row - own.begin;
    return count_below(halo, row) + (row < own.begin ? 0 : length);
  };
  return {axis, relabelled(pattern, axis, halo.size() + length, place), halo};
}

Halo::Requests requests_for(std::string_view call, const GroupPtr& group, const IndexArray& halo,
                            const Partition& owners) {
  std::vector<Index> starts;
  for (const Index row : *owners) starts.push_back(count_below(halo, row));
  const Routes asking =
      routes_for(call, *group, std::make_shared<const std::vector<Index>>(starts));
  const auto [begin, end] = range_of(owners, group->rank());
  const auto asked =
      exchange(call, group, asking, astype(as_tensor(halo), DType::int64)).to_vector<Index>();
  const IndexArray lent = backend::tabulate(
      std::ssize(asked), end - begin, [&, first = begin](Index k) { return asked[k] - first; });
  const Index before = starts[group->rank()];
  const bool are_any = group->roll_call({call}, halo.size()).most > 0;
  return {group->clock(), owners, lent, asking.reversed(), {before, before + end - begin}, are_any};
}

}  // namespace

Halo::Halo(std::string_view call, GroupPtr group, const SparseTensor& x, int axis,
           const Partition& owners)
    : call_(call), group_(std::move(group)) {
  const Pattern& pattern = *pattern_of(x);
  const Interval own = range_of(owners, group_->rank());
  AxisList key{group_->serial(), axis};
  for (const Index bound : {own.begin, own.end}) {
    key.push_back(static_cast<int>(bound));
    key.push_back(static_cast<int>(bound >> 32));
  }
  const Plan plan = pattern.cached<Plan>(key, [&] { return plan_for(pattern, axis, own); });
  narrowed_ = make_sparse(plan.narrowed, x.values(), x.fill());
  auto& last = *plan.last_requests;
  const bool fits = last && *last->owners == *owners;
  const auto [oldest, newest] = group_->roll_call({call}, fits ? last->made_at : -1);
  if (oldest != newest || oldest == -1)
    last = std::make_shared<const Requests>(requests_for(call, group_, plan.halo, owners));
  requests_ = last;
}

Interval Halo::own() const { return requests_->own; }

Tensor Halo::fetched(const Tensor& own_rows, int axis) const {
  if (!requests_->are_any) return own_rows;
  if (axis != 0) {
    const Axes swapped = swapped_axes(own_rows.rank(), 0, axis);
    return transpose(fetched(transpose(own_rows, swapped)), swapped);
  }
  return surrounded(own_rows, received(own_rows));
}

Tensor Halo::received(const Tensor& own_rows) const {
  return exchange(call_, group_, requests_->routes, taken(own_rows, requests_->lent, 0));
}

Tensor Halo::surrounded(const Tensor& middle, const Tensor& halo) const {
  return concatenate({slice(halo, 0, {0, own().begin}), middle, slice(halo, 0, {own().begin})}, 0);
}

Tensor Halo::returned(const Tensor& rows) const {
  if (!requests_->are_any) return rows;
  const Tensor halo =
      concatenate({slice(rows, 0, {0, own().begin}), slice(rows, 0, {own().end})}, 0);
  return scatter_add(in_range(rows, 0, own()), as_tensor(requests_->lent), 0,
                     exchange(call_, group_, requests_->routes.reversed(), halo));
}

}  // namespace sparsor::detail
