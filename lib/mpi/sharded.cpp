// Making sharded tensors, and taking them apart.
#include <iomanip>

#include <sparsor/mpi.hpp>

#include "mpi/entries.hpp"
#include "mpi/layout.hpp"

namespace sparsor {
namespace detail {
namespace {

/// A call that first splits x, and so also compares what later calls take for granted.
Call splitting(std::string_view call, const Spread& x) {
  const auto* sparse = std::get_if<SparseTensor>(&x.part);
  if (sparse == nullptr) return call_on(call, {&x, 1}, "has a dense tensor");
  const auto fill = sparse->fill().as<std::complex<double>>() + std::complex<double>();  // no -0
  return call_on(call, {&x, 1},
                 text("has fill ", std::setprecision(17),
                      fill.imag() == 0 ? Scalar(fill.real()) : Scalar(fill)));
}

void require_splittable(std::string_view call, const Spread& x) {
  require_rows(call, x.shape);
  std::visit([&](const auto& part) { require_host(call, part.device()); }, x.own());
}

Spread split_evenly(std::string_view call, const GroupPtr& group, const Spread& x) {
  require_splittable(call, x);
  if (!is_sparse(x)) return split_as(call, group, x, 0, even_partition(x.shape[0], group->size()));
  const auto agreed_counts = [&](const std::vector<Index>& rows) {
    const Tensor counts(entries_before(std::get<SparseTensor>(x.own()), rows));
    const bool agrees = allclose(all_reduce(call, group, counts), counts * group->size(), 0, 0);
    if (!agrees)
      fail<ValueError>(call, "the ranks have different entries; to join them, use mpi::assemble");
    return counts.to_vector<Index>();
  };
  return split_as(call, group, x, 0, balanced(x.shape[0], group->size(), agreed_counts));
}

/// A view would keep the whole alive.
Spread owning_part(Spread x) {
  if (auto* dense = std::get_if<Tensor>(&x.part)) *dense = copy(*dense);
  if (auto* sparse = std::get_if<SparseTensor>(&x.part))
    *sparse =
        SparseTensor(sparse->indices(), copy(sparse->values()), sparse->shape(), sparse->fill());
  return x;
}

}  // namespace

const AnyOperand& Spread::own() const {
  if (failure) std::rethrow_exception(failure);
  return part;
}

DType Spread::dtype() const {
  return std::visit([](const auto& x) { return x.dtype(); }, part);
}

Index Spread::first() const { return partition ? (*partition)[group->rank()] : 0; }

Spread joined_rows(AnyOperand rows, MPI_Comm comm) {
  constexpr std::string_view kCall = "Sharded";
  const GroupPtr group = Group::of(kCall, comm);
  const Spread own = std::visit([](auto& x) { return spread_of(std::move(x)); }, rows);
  Call call = splitting(kCall, own);
  call.shapes = {extents_of(own.shape, other_axes({0}, rank_of(own.shape)))};
  call.shapes_are = "rows of shape";
  return together(*group, call, [&] {
    require_splittable(kCall, own);
    const std::vector<Index> lengths = group->pool({kCall}, own.shape[0]);
    for (Index total = 0; const Index length : lengths) require_valid(kCall, {total += length});
    const Partition partition = partition_of(lengths);
    return Spread{own.part, with_extent(own.shape, 0, partition->back()), group, partition};
  });
}

Spread sharded(const Spread& whole, MPI_Comm comm) {
  const GroupPtr group = Group::of("shard", comm);
  return together(*group, splitting("shard", whole),
                  [&] { return owning_part(split_evenly("shard", group, whole)); });
}

Spread sharded_like(const Spread& whole, const Spread& model) {
  constexpr std::string_view kCall = "shard_like";
  const GroupPtr group = group_of(kCall, std::array{whole, model});
  return together(*group, splitting(kCall, whole), [&] {
    require_splittable(kCall, whole);
    if (!is_split(model)) fail<ValueError>(kCall, "the sharded tensor was moved from");
    if (whole.shape[0] != model.shape[0])
      fail<ShapeError>(kCall, "shape ", whole.shape, " has ", whole.shape[0], " rows, not the ",
                       model.shape[0], " of shape ", model.shape);
    const Spread split = split_as(kCall, group, whole, 0, model.partition);
    return is_split(whole) ? split : owning_part(split);
  });
}

Spread assembled(const Tensor& indices, const Tensor& values, const Shape& shape, MPI_Comm comm) {
  constexpr std::string_view kCall = "assemble";
  const GroupPtr group = Group::of(kCall, comm);
  return together(*group, {kCall, {shape}, {values.dtype()}}, [&] {
    require_rows(kCall, shape);
    require_host(kCall, values.device());
    return delivered(kCall, group, SparseTensor(indices, values, shape));
  });
}

Spread split_by_rows(Spread x) {
  constexpr std::string_view kCall = "Sharded";
  if (is_split(x) && x.axis == 0) return x;
  const GroupPtr group = group_of(kCall, {&x, 1});
  return together(*group, splitting(kCall, x), [&] {
    return is_split(x) ? split_as(kCall, group, x, 0, partition_for(x, 0))
                       : split_evenly(kCall, group, x);
  });
}

AnyOperand gathered(const Spread& x) {
  return together("gather", {&x, 1}, [&] { return whole("gather", x); });
}

Index count_entries(const Spread& x) {
  return together("nnz", {&x, 1}, [&] {
    return partition_of(x.group->pool({"nnz"}, std::get<SparseTensor>(x.own()).nnz()))->back();
  });
}

const AnyOperand& whole_of(const Spread& x) {
  if (is_split(x)) {
    fail<ShapeError>("MaybeSharded", "this result of shape ", x.shape, " is split along axis ",
                     x.axis, "; keep it as a Sharded, or use mpi::gather");
  }
  return x.own();
}

AnyOperand part_like(std::string_view call, const Spread& model, const Spread& x) {
  if (&model == &x) return x.part;
  const GroupPtr group = group_of(call, std::array{model, x});
  return together(call, {&model, 1}, [&] {
    if (model.shape != x.shape)
      fail<ShapeError>(call, "needs a tensor of shape ", model.shape, ", not ", x.shape);
    model.own();
    return is_split(model) ? split_as(call, group, x, model.axis, model.partition).own()
                           : whole(call, x);
  });
}

void require_on_pattern(const Spread& x, const Spread& tangent) {
  if (!is_sparse(x)) return;
  const auto part = std::get<SparseTensor>(part_like("jvp", x, tangent));
  x.group->together([&] { require_on_pattern(std::get<SparseTensor>(x.own()), part); });
}

}  // namespace detail

void mpi::together(MPI_Comm comm, const std::function<void()>& work) {
  detail::Group::of("together", comm)->together(work);
}

}  // namespace sparsor
