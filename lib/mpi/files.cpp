// The library's text readers and writers, for entries that no one rank holds.
#include <sparsor/mpi.hpp>

#include "io/shared_file.hpp"
#include "mpi/entries.hpp"
#include "mpi/layout.hpp"

namespace sparsor {

using namespace detail;

namespace {

constexpr std::string_view kLoad = "load_sparse";
constexpr std::string_view kSave = "save";

/// Brings each entry of a matrix to the rank that has its mirror image.
SparseTensor delivered_in_pairs(const GroupPtr& group, const SparseTensor& held) {
  const Index order = held.shape()[0];
  const Tensor places = held.indices();
  const SparseTensor keyed(concatenate({max(places, 1, KeepDims::yes), places}, 1), held.values(),
                           {order, order, order});
  const auto own = std::get<SparseTensor>(delivered(kLoad, group, keyed).part);
  return {slice(own.indices(), 1, {1}), own.values(), held.shape()};
}

/// The entries in order, as pieces of bounded size that come to the first rank.
class Pieces {
 public:
  explicit Pieces(const Spread& x)
      : x_(x),
        own_(stop_gradient(std::get<SparseTensor>(x.own()))),
        entries_(partition_of(x.group->pool({kSave}, own_.nnz()))) {}

  EntrySummary summary() const {
    const Index count = entries_->back();
    return {x_.shape, own_.dtype(), count,
            at_first_rank(own_.values(), {std::max<Index>(count - 1, 0), count})};
  }

  std::optional<SparseTensor> next() {
    constexpr Index kMostEntries = Index{1} << 18;
    if (done_ == entries_->back()) return std::nullopt;
    const Interval piece{done_, std::min(done_ + kMostEntries, entries_->back())};
    done_ = piece.end;
    std::vector<Tensor> coordinates;
    for (const IndexArray& axis : pattern_of(own_)->axes)
      coordinates.push_back(
          at_first_rank(as_tensor(axis), piece, coordinates.empty() ? x_.first() : 0));
    return SparseTensor(stack(coordinates, 1), at_first_rank(own_.values(), piece), x_.shape);
  }

 private:
  /// Some of all the ranks' items, one for each entry. Coordinates come with their offset.
  Tensor at_first_rank(const Tensor& items, Interval piece,
                       std::optional<Index> offset = {}) const {
    Tensor sent = in_range(items, 0, within(piece, range_of(entries_, x_.group->rank())));
    if (offset) sent = astype(sent, DType::int64) + *offset;
    std::vector<Index> counts(x_.group->size());
    counts[0] = sent.size();
    return exchange(kSave, x_.group, routes_for(kSave, *x_.group, partition_of(counts)), sent);
  }

  const Spread& x_;
  SparseTensor own_;
  Partition entries_;
  Index done_ = 0;
};

}  // namespace

mpi::Sharded<SparseTensor> mpi::load_sparse(const std::filesystem::path& path, MPI_Comm comm,
                                            const ReadOptions& options) {
  const GroupPtr group = Group::of(kLoad, comm);
  Partition partition;
  const auto deliver = [&](const SparseTensor& held, FileShare::Grouping grouping) {
    require_rows(kLoad, held.shape());
    group->roll_call({kLoad, held.dtype(), held.shape()});
    if (grouping == FileShare::Grouping::by_pair) return delivered_in_pairs(group, held);
    const Spread rows = delivered(kLoad, group, held);
    partition = rows.partition;
    return shifted(std::get<SparseTensor>(rows.part), 0, rows.first(), rows.shape[0]);
  };
  const FileShare share{group->rank(), group->size(),
                        [&](Index number) { return group->pool({kLoad}, number); }, deliver};
  const Call call{kLoad, {}, {}, text("reads ", path)};
  return Sharded<SparseTensor>(detail::together(*group, call, [&] {
    const SparseTensor held = load_share(path, options, share);
    const auto [begin, end] = range_of(partition, group->rank());
    return Spread{shifted(held, 0, -begin, end - begin), held.shape(), group, partition};
  }));
}

void mpi::save(const std::filesystem::path& path, const Sharded<SparseTensor>& x) {
  const Spread& spread = spread_of(x);
  const Call call = call_on(kSave, {&spread, 1}, text("writes ", path));
  group_of(kSave, {&spread, 1})->together(call, [&] {
    require_zero_fill(kSave, spread);
    Pieces pieces(spread);
    const EntrySummary summary = pieces.summary();
    if (spread.group->rank() == 0) save_in_pieces(path, summary, [&] { return pieces.next(); });
    while (pieces.next()) {
    }
  });
}

}  // namespace sparsor
